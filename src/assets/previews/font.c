#include "assets/previews/font.h"

#include "core/base/memory.h"

/* A glyph is a run of points, each two hex digits: x, then y upward. The baseline is at 3, small
 * letters reach a, and capitals d. A line joins each point to the last, unless '|' lifts the pen.
 * A point after '~' is the corner that a curve rounds on its way to the next. */
#define BOWL "07~0a 3a~6a 67 66~63 33~03 06 07"
#define RING "09~0d 4d~8d 89 87~83 43~03 07 09"

/* clang-format off */
static const char *const glyphs[] = {
    /*   */ "13", "0d 06|03 03", "0d 0a|3d 3a", "3d 13|6d 43|0a 7a|06 76",
    /* $ */ "6b~5c 3c~0c 0a~08 38~68 66~64 34~14 05|3e 32",
    /* % */ "13 8d|0b~0d 2d~3d 3b~39 29~09 0b|65~67 77~97 95~93 73~63 65",
    /* & */ "83 29~1a 1b~1d 3d~5d 5b~5a 38~07 05~03 33~63 78", "0d 0a",
    /* ( */ "3e~0b 08 07~04 31", "0e~3b 38 37~34 01", "2d 28|0c 49|09 4c", "07 67|3a 34",
    /* , */ "14 01", "07 37", "03 03", "02 4d",
    /* 0 */ "09~0d 3d~6d 69 67~63 33~03 07 09", "0b 3d 33", "0b~1d 3d~6d 6a~68 46 03 63",
    /* 3 */ "0c~1d 3d~6d 6b~68 28|28~68 66~63 33~13 04", "53 5d 06 76",
    /* 5 */ "6d 1d 08~19 39~69 66~63 33~13 04", "5d 4d~0d 08 06~03 33~63 66~69 39~09 06",
    /* 7 */ "0d 6d 23", "38~08 0b~0d 3d~6d 6b~68 38~08 05~03 33~63 65~68 38",
    /* 9 */ "13 23~63 68 6a~6d 3d~0d 0a~07 37~67 6a", "09 09|03 03", "19 19|14 01", "6a 07 64",
    /* = */ "09 69|05 65", "0a 67 04", "0c~1d 3d~5d 5b~5a 49~28 26|23 23",
    /* @ */ "7a 76~74 94~a5 a8~ad 5d~0d 07~02 52 72|78~7a 5a~3a 37~35 55~75 78",
    /* A */ "03 4d 83|16 76", "03 0d 3d~6d 6b~68 38 08|38~78 76~73 33 03",
    /* C */ "8b~7d 4d~0d 09 07~03 43~73 85", "03 0d 3d~8d 88~83 33 03", "6d 0d 03 63|08 58",
    /* F */ "6d 0d 03|08 58", "8b~7d 4d~0d 09 07~03 43~83 86 88 58", "0d 03|7d 73|08 78", "0d 03",
    /* J */ "4d 46~43 23~03 05", "0d 03|6d 07|29 73", "0d 03 63", "03 0d 44 8d 83", "03 0d 73 7d",
    /* O */ RING, "03 0d 3d~6d 6a~67 37 07", (RING "|56 82"), "03 0d 3d~6d 6a~67 37 07|37 63",
    /* S */ "6c~5d 3d~0d 0b~09 38~67 65~63 33~13 04", "0d 8d|4d 43", "0d 07~03 33 43~73 77 7d",
    /* V */ "0d 43 8d", "0d 33 6d 93 cd", "0d 73|7d 03", "0d 47 8d|47 43", "0d 7d 03 73",
    /* [ */ "2e 0e 01 21", "0d 42", "0e 2e 21 01", "09 3d 69", "01 61", "0d 2b",
    /* a */ "19~1a 3a~5a 58 53|57 37~07 05~03 23~43 55", ("0d 03|" BOWL),
    /* c */ "59~4a 3a~0a 07 06~03 33~43 54", ("6d 63|" BOWL), "07 67~6a 3a~0a 07 06~03 33~53 64",
    /* f */ "4d 3d~1d 1b 13|0a 4a", ("6a 63~60 30~10 11|" BOWL), "0d 03|07~0a 3a~5a 58 53",
    /* i */ "0a 03|0d 0d", "2a 22~20 00|2d 2d", "0d 03|5a 06|27 53", "0d 04~03 13",
    /* m */ "0a 03|08~0a 2a~4a 48 43|48~4a 6a~8a 88 83", "0a 03|07~0a 3a~5a 58 53", BOWL,
    /* p */ ("0a 00|" BOWL), ("6a 60|" BOWL), "0a 03|07~0a 3a",
    /* s */ "59~4a 2a~0a 08~07 27~56 55~53 33~13 04", "1c 15~13 33 43|0a 4a",
    /* u */ "0a 05~03 23~53 56|5a 53", "0a 33 6a", "0a 23 4a 63 8a", "0a 53|5a 03",
    /* y */ "0a 33|6a 33~20 00", "0a 5a 03 53", "3e~1e 1c 19 08 17 13~11 31", "0e 01",
    /* } */ "0e~2e 2c 29 38 27 23~21 01", "07~19 38~56 68",
};
/* clang-format on */

_Static_assert(SPX_COUNT(glyphs) == '~' - ' ' + 1, "a glyph for each printable character");

enum { BASELINE = 3, TOP = 15, GAP = 2, CURVE_STEPS = 5, MAX_LINES = 64 };

typedef struct dot {
    float x, y;
} dot;

typedef struct glyph {
    dot from[MAX_LINES], to[MAX_LINES];
    int count;
    int32_t advance;
} glyph;

static int digit_of(char hex) {
    return hex <= '9' ? hex - '0' : hex - 'a' + 10;
}

static void add_line(glyph *g, dot from, dot to) {
    g->from[g->count] = from;
    g->to[g->count++] = to;
}

/* The corner's weight makes a quarter turn nearly circular. */
static void add_curve(glyph *g, dot from, dot corner, dot to) {
    dot last = from;
    for (int step = 1; step <= CURVE_STEPS; step++) {
        float t = (float)step / CURVE_STEPS;
        float a = (1 - t) * (1 - t), b = 1.6f * t * (1 - t), c = t * t;
        dot next = {(a * from.x + b * corner.x + c * to.x) / (a + b + c),
                    (a * from.y + b * corner.y + c * to.y) / (a + b + c)};
        add_line(g, last, next);
        last = next;
    }
}

static bool is_printable(char character) {
    return character >= ' ' && character <= '~';
}

static glyph glyph_of(char character) {
    glyph g = {.advance = GAP + 1};
    dot last = {0}, corner = {0};
    char before = '|', mark = '|';
    for (const char *at = glyphs[(is_printable(character) ? character : '?') - ' ']; *at;) {
        dot next = {(float)digit_of(at[0]), (float)(digit_of(at[1]) - BASELINE)};
        g.advance = SPX_MAX(g.advance, digit_of(at[0]) + GAP + 1);
        if (mark == '~') {
            corner = next;
        } else {
            if (before == '~') {
                add_curve(&g, last, corner, next);
            } else if (mark != '|') {
                add_line(&g, last, next);
            }
            last = next;
        }
        before = mark;
        mark = at[2];
        at += mark ? 3 : 2;
    }
    return g;
}

static float distance_to(const glyph *g, dot at) {
    float least2 = 1e9f;
    for (int i = 0; i < g->count; i++) {
        float ex = g->to[i].x - g->from[i].x, ey = g->to[i].y - g->from[i].y;
        float px = at.x - g->from[i].x, py = at.y - g->from[i].y;
        float t = spx_saturate((px * ex + py * ey) / (ex * ex + ey * ey + 1e-9f));
        float distance2 = (px - t * ex) * (px - t * ex) + (py - t * ey) * (py - t * ey);
        least2 = SPX_MIN(least2, distance2);
    }
    return sqrtf(least2);
}

bool spx_font_has(const char *text) {
    while (is_printable(*text)) {
        text++;
    }
    return *text == '\0';
}

int32_t spx_font_width(spx_text_style style, const char *text) {
    int32_t width = 0;
    for (; *text; text++) {
        width += glyph_of(*text).advance * style.unit;
    }
    return width;
}

int32_t spx_font_draw(const spx_picture *picture, spx_text_style style, int32_t x, int32_t baseline,
                      const char *text) {
    float unit = (float)style.unit, slant = style.is_italic ? 0.18f : 0;
    for (; *text; text++) {
        glyph g = glyph_of(*text);
        for (int32_t up = -(BASELINE + 1) * style.unit; up < (TOP - BASELINE) * style.unit; up++) {
            for (int32_t right = -2 * style.unit; right < (g.advance + 2) * style.unit; right++) {
                dot at = {((float)right - slant * (float)up) / unit, (float)up / unit};
                float alpha = spx_saturate((0.62f - distance_to(&g, at)) * unit + 0.5f);
                spx_picture_blend(picture, x + right, baseline - up, spx_color_of(style.color),
                                  alpha);
            }
        }
        x += g.advance * style.unit;
    }
    return x;
}
