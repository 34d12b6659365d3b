#include "assets/previews/legend.h"

#include <stdio.h>

#include "assets/previews/font.h"
#include "assets/previews/forms.h"

#define PAPER 0xf6f1e7
#define INK 0x2b2622
#define FAINT_INK 0x766c60

/* Lengths are in units of the font. */
enum { LEAST_WIDTH = 320, MARGIN = 12, ROW = 24, SWATCH = 20, LONGEST_BAR = 110, RAMP = 256 };
enum { SPACE = 4, INDENT = SWATCH + 2 * SPACE };
enum { MAX_ENTRIES = 48, MAX_LABEL = 72, RAMP_STOPS = 5 };

spx_color spx_legend_ramp(spx_preview_view view, float value) {
    static const uint32_t stops[][RAMP_STOPS] = {
        [SPX_PREVIEW_DENSITY] = {0xe4dcc8, 0xc2c67e, 0x7fa559, 0x3d7d4c, 0x17503f},
        [SPX_PREVIEW_ROOTS] = {0xe4dcc8, 0xe6b26f, 0xd0744b, 0x9a3d4e, 0x4f2247},
        [SPX_PREVIEW_SOIL] = {0xe4dcc8, 0xcbb083, 0xa37e50, 0x704e31, 0x3b291e},
    };
    float place = spx_saturate(value) * (RAMP_STOPS - 1);
    int stop = SPX_MIN((int)place, RAMP_STOPS - 2);
    return spx_color_mix(spx_color_of(stops[view][stop]), spx_color_of(stops[view][stop + 1]),
                         place - (float)stop);
}

/* A name, with any part in brackets at its end set apart: "Mulga (Acacia aneura)". */
typedef struct species_label {
    const spx_kind *kind;
    char name[MAX_LABEL + 1], aside[MAX_LABEL + 1];
    int32_t width; /* with its swatch */
} species_label;

typedef struct layout {
    const spx_legend *legend;
    spx_picture page;
    spx_text_style plain, faint, italic;
    int32_t unit, map_width;
    species_label labels[MAX_ENTRIES];
    int32_t entry_count, left_out;
    int32_t rows;
} layout;

static species_label entry_of(const layout *l, const spx_kind *kind) {
    const spx_species *species = kind->species;
    species_label e = {.kind = kind};
    const char *name =
        *species->name && spx_font_has(species->name) ? species->name : species->id.text;
    snprintf(e.name, sizeof e.name, "%s", name);
    char *open = strstr(e.name, " ("), *last = e.name + strlen(e.name) - 1;
    if (open && *last == ')') {
        *open = *last = '\0';
        memcpy(e.aside, open + 2, (size_t)(last - open - 1));
    }
    e.width = (INDENT + SPACE) * l->unit + spx_font_width(l->plain, e.name) +
              spx_font_width(l->italic, e.aside);
    return e;
}

/* Two layers of one biome need only one set of labels. */
static bool is_listed(const layout *l, const spx_species *species) {
    for (int32_t i = 0; i < l->entry_count; i++) {
        const spx_species *other = l->labels[i].kind->species;
        if (other->color == species->color && other->form == species->form &&
            strcmp(other->name, species->name) == 0) {
            return true;
        }
    }
    return false;
}

static void list_entries(layout *l) {
    static const spx_stratum order[] = {SPX_STRATUM_CANOPY, SPX_STRATUM_SHRUB, SPX_STRATUM_GROUND,
                                        SPX_STRATUM_GRASS, SPX_STRATUM_DEBRIS};
    const spx_plan *plan = l->legend->plan;
    for (size_t place = 0; place < SPX_COUNT(order); place++) {
        for (size_t i = 0; i < plan->kind_count; i++) {
            const spx_kind *kind = &plan->kinds[i];
            if (kind->species->stratum != order[place] || !atomic_load(&l->legend->is_shown[i]) ||
                is_listed(l, kind->species)) {
                continue;
            }
            if (l->entry_count < MAX_ENTRIES) {
                l->labels[l->entry_count++] = entry_of(l, kind);
            } else {
                l->left_out++;
            }
        }
    }
}

/* Of the column that starts at this label, with the gap after it. */
static int32_t column_width(const layout *l, int32_t first) {
    int32_t widest = 0;
    for (int32_t i = first; i < SPX_MIN(first + l->rows, l->entry_count); i++) {
        widest = SPX_MAX(widest, l->labels[i].width);
    }
    return widest + 2 * MARGIN * l->unit;
}

/* Arranges them in the fewest rows whose columns fit across the page. */
static void arrange_labels(layout *l) {
    for (l->rows = 1; l->rows < l->entry_count; l->rows++) {
        int32_t width = 0;
        for (int32_t first = 0; first < l->entry_count; first += l->rows) {
            width += column_width(l, first);
        }
        if (width <= l->page.width) {
            break;
        }
    }
}

static void fill(const layout *l, spx_box box, spx_color color) {
    for (int32_t y = box.z0; y < box.z1; y++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            spx_picture_blend(&l->page, x, y, color, 1);
        }
    }
}

/* One instance on its biome's ground, drawn as the map draws it. */
static bool draw_swatch(const layout *l, const spx_kind *kind, int32_t left, int32_t top) {
    int32_t side = SWATCH * l->unit;
    spx_canvas canvas;
    bool done = spx_canvas_open(&canvas, (spx_box){left, top, left + side, top + side});
    if (done) {
        spx_species squat = *kind->species; /* so that its shadow stays in the swatch */
        squat.crown_m = SPX_MAX(squat.crown_m, 0.01);
        squat.height_m = SPX_MIN(squat.height_m, squat.crown_m);
        squat.sink_m = 0;
        spx_figure_draw(&canvas, &(spx_figure){&squat, (float)left + 0.47f * (float)side,
                                               (float)top + 0.47f * (float)side,
                                               (float)(0.4 * side / squat.crown_m), 1, 0.1f, 0.9f,
                                               spx_hash_text(0, squat.id.text)});
    }
    spx_color ground = spx_color_of(l->legend->plan->layers[kind->layer].biome->ground_color);
    for (int32_t y = top; y < top + side && done; y++) {
        for (int32_t x = left; x < left + side; x++) {
            spx_picture_blend(&l->page, x, y, spx_canvas_resolve(&canvas, x, y, ground), 1);
        }
    }
    spx_canvas_close(&canvas);
    return done;
}

static bool draw_entries(const layout *l, int32_t top) {
    int32_t unit = l->unit, left = MARGIN * unit, drop = (SWATCH / 2 + 4) * unit;
    for (int32_t i = 0; i < l->entry_count; i++) {
        const species_label *e = &l->labels[i];
        int32_t y = top + i % l->rows * ROW * unit;
        left += i > 0 && i % l->rows == 0 ? column_width(l, i - l->rows) : 0;
        if (!draw_swatch(l, e->kind, left, y)) {
            return false;
        }
        int32_t x = spx_font_draw(&l->page, l->plain, left + INDENT * unit, y + drop, e->name);
        if (left + e->width <= l->page.width) {
            spx_font_draw(&l->page, l->italic, x + SPACE * unit, y + drop, e->aside);
        }
    }
    if (l->left_out) {
        char more[32];
        snprintf(more, sizeof more, "and %d more", l->left_out);
        spx_font_draw(&l->page, l->faint, MARGIN * unit, top + l->rows * ROW * unit + drop, more);
    }
    return true;
}

static void draw_ramp(const layout *l, int32_t top) {
    int32_t unit = l->unit, length = RAMP * unit, baseline = top + 12 * unit;
    int32_t left = spx_font_draw(&l->page, l->plain, MARGIN * unit, baseline, "0") + SPACE * unit;
    for (int32_t i = 0; i < length; i++) {
        fill(l, (spx_box){left + i, top, left + i + 1, top + 15 * unit},
             spx_legend_ramp(l->legend->def->view, (float)i / (float)(length - 1)));
    }
    spx_font_draw(&l->page, l->plain, left + length + 6 * unit, baseline, "1");
}

/* The greatest of 1, 2 or 5 times a power of ten that is no more than `most`. */
static double round_length_m(double most_m) {
    double power = 1e-3;
    while (power * 10 <= most_m) {
        power *= 10;
    }
    return power * (power * 5 <= most_m ? 5 : power * 2 <= most_m ? 2 : 1);
}

/* At the right margin. Returns where it starts. */
static int32_t draw_scale_bar(const layout *l, int32_t baseline) {
    spx_rect rect = l->legend->def->rect;
    int32_t unit = l->unit, right = l->page.width - MARGIN * unit;
    double step_m = (rect.x1 - rect.x0) / l->map_width;
    double length_m = round_length_m(LONGEST_BAR * unit * step_m);
    int32_t left = right - spx_round(length_m / step_m), bottom = baseline + 1;
    spx_color ink = spx_color_of(INK);
    fill(l, (spx_box){left, bottom - 3 * unit, right, bottom}, ink);
    fill(l, (spx_box){left, bottom - 9 * unit, left + unit, bottom}, ink);
    fill(l, (spx_box){right - unit, bottom - 9 * unit, right, bottom}, ink);
    char label[32];
    snprintf(label, sizeof label, length_m < 999 ? "%g m" : "%g km",
             length_m < 999 ? length_m : length_m / 1000);
    left -= spx_font_width(l->plain, label) + SPACE * unit;
    spx_font_draw(&l->page, l->plain, left, baseline, label);
    return left;
}

static const char *title_of(const spx_preview_def *def) {
    static const char *const of_sets[] = {"Average cover", "Plants", "Grass", "Plants and grass"};
    static const char *const of_views[] = {NULL, "Density of ", "Root density", "Gathered soil",
                                           "Ground"};
    return def->view == SPX_PREVIEW_PLANTS ? of_sets[def->sets] : of_views[def->view];
}

/* Draws as much of the caption as fits before `right`. */
static void draw_caption(const layout *l, int32_t right, int32_t baseline) {
    const spx_preview_def *def = l->legend->def;
    char text[160];
    snprintf(text, sizeof text, "%s%s", title_of(def),
             def->view == SPX_PREVIEW_DENSITY ? l->legend->plan->layers[def->layer].name.text : "");
    int32_t x = MARGIN * l->unit;
    for (size_t end = strlen(text); end && x + spx_font_width(l->plain, text) > right;) {
        text[--end] = '\0';
    }
    x = spx_font_draw(&l->page, l->plain, x, baseline, text) + MARGIN * l->unit;
    snprintf(text, sizeof text, "x %.8g to %.8g,  z %.8g to %.8g", def->rect.x0, def->rect.x1,
             def->rect.z0, def->rect.z1);
    if (x + spx_font_width(l->faint, text) <= right) {
        spx_font_draw(&l->page, l->faint, x, baseline, text);
    }
}

static bool draw_page(layout *l, const spx_picture *map) {
    int32_t unit = l->unit, baseline = map->height + (MARGIN + 10) * unit;
    int32_t top = baseline + MARGIN * unit;
    l->page.height = top + ((l->rows + (l->left_out > 0)) * ROW + MARGIN / 2) * unit;
    l->page.rgb = spx_alloc((size_t)l->page.width * (size_t)l->page.height, 3);
    if (!l->page.rgb) {
        return false;
    }
    fill(l, (spx_box){map->width, 0, l->page.width, map->height}, spx_color_of(PAPER));
    fill(l, (spx_box){0, map->height, l->page.width, l->page.height}, spx_color_of(PAPER));
    for (size_t y = 0; y < (size_t)map->height; y++) {
        memcpy(l->page.rgb + 3 * y * (size_t)l->page.width, map->rgb + 3 * y * (size_t)map->width,
               3 * (size_t)map->width);
    }
    draw_caption(l, draw_scale_bar(l, baseline) - MARGIN * unit, baseline);
    if (l->legend->def->view != SPX_PREVIEW_PLANTS && l->legend->def->view != SPX_PREVIEW_GROUND) {
        draw_ramp(l, top);
    }
    return draw_entries(l, top);
}

bool spx_legend_add(const spx_legend *legend, spx_picture *picture) {
    int32_t unit = 1 + picture->width / 1600;
    layout l = {
        .legend = legend,
        .page = {.width = SPX_MAX(picture->width, LEAST_WIDTH)},
        .plain = {unit, INK, false},
        .faint = {unit, FAINT_INK, false},
        .italic = {unit, FAINT_INK, true},
        .unit = unit,
        .map_width = picture->width,
    };
    list_entries(&l);
    arrange_labels(&l);
    if (!draw_page(&l, picture)) {
        spx_free(l.page.rgb);
        return false;
    }
    spx_free(picture->rgb);
    *picture = l.page;
    return true;
}
