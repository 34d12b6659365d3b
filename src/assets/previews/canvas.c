#include "assets/previews/canvas.h"

#include "core/base/hash.h"
#include "core/base/memory.h"
#include "core/maps/noise.h"

enum { KEPT = 4, STONE_FACES = 9 };

/* A whole pixel's cover in the sums. A blade of grass in a pixel of a kilometre still counts. */
#define WHOLE 0x1p30f

/* A disc smaller than this is shared between the four nearest pixels. */
#define SPECK_RADIUS 0.8f

/* The light that is left in full shade. */
#define SKYLIGHT ((spx_color){0.47f, 0.50f, 0.57f})

/* From the top bit down: 24 of height, 8 of tier, 8 of alpha and 24 of colour, so that the higher
 * of two fragments is the greater. 0 is none. */
typedef uint64_t fragment;

/* Sums weighted by cover. */
typedef struct haze {
    int64_t cover, r, g, b;
} haze;

struct spx_canvas_pixel {
    fragment kept[KEPT]; /* the highest first */
    int64_t shade[SPX_TIER_COUNT];
    haze hazes[SPX_TIER_COUNT];
};

typedef struct spx_canvas_pixel pixel;

bool spx_canvas_open(spx_canvas *canvas, spx_box box) {
    *canvas = (spx_canvas){box, spx_alloc(spx_box_area(box), sizeof(pixel))};
    return canvas->pixels != NULL;
}

void spx_canvas_close(spx_canvas *canvas) {
    spx_free(canvas->pixels);
}

static spx_tier tier_of(fragment piece) {
    return (spx_tier)(piece >> 32 & 255);
}

static float alpha_of(fragment piece) {
    return (float)(piece >> 24 & 255) * (1.0f / 255);
}

/* Sums of cover become opacity by this curve, which allows for overlaps. */
static float opacity_of(int64_t cover) {
    float sum = (float)cover * (1 / WHOLE);
    return cover ? sum / sqrtf(1 + sum * sum) : 0;
}

/* Roughly the inverse of opacity_of, so that one opaque thing is nearly opaque. */
static int64_t cover_of(float alpha) {
    return (int64_t)(alpha * (1 + 2.5f * alpha * alpha * alpha) * WHOLE + 0.5f);
}

static void add_haze(haze *to, int64_t cover, uint32_t rgb) {
    to->cover += cover;
    to->r += cover * (rgb >> 16 & 255);
    to->g += cover * (rgb >> 8 & 255);
    to->b += cover * (rgb & 255);
}

static inline void put(const spx_painter *painter, int32_t x, int32_t z, float y, float alpha,
                       uint32_t rgb) {
    pixel *to = &painter->canvas->pixels[spx_box_index(painter->canvas->box, x, z)];
    if (painter->is_shadow) {
        to->shade[painter->tier] += cover_of(alpha * (1 - painter->translucency));
        return;
    }
    if (spx_color_byte(alpha * 255) == 0) { /* it would show nothing, and displace what does */
        return;
    }
    fragment piece = (fragment)(spx_float_bits(SPX_MAX(y, 1e-9f)) >> 7) << 40 |
                     (fragment)painter->tier << 32 | (fragment)spx_color_byte(alpha * 255) << 24 |
                     rgb;
    for (int i = 0; i < KEPT; i++) {
        fragment held = to->kept[i];
        to->kept[i] = SPX_MAX(held, piece);
        piece = SPX_MIN(held, piece);
    }
    if (piece) {
        add_haze(&to->hazes[tier_of(piece)], cover_of(alpha_of(piece)), (uint32_t)piece);
    }
}

/* A pixel's colour so far, as its fragments are blended from the top down. */
typedef struct composite {
    spx_color sum;
    float clear;
} composite;

static void composite_fragment(composite *s, spx_color color, float alpha, int64_t shade) {
    spx_color light = spx_color_mix((spx_color){1, 1, 1}, SKYLIGHT, opacity_of(shade));
    float share = alpha * s->clear;
    s->sum.r += color.r * light.r * share;
    s->sum.g += color.g * light.g * share;
    s->sum.b += color.b * light.b * share;
    s->clear -= share;
}

static void composite_haze(composite *s, const haze *mist, int64_t shade) {
    if (mist->cover) {
        float per = 1 / (float)mist->cover;
        composite_fragment(
            s, (spx_color){(float)mist->r * per, (float)mist->g * per, (float)mist->b * per},
            opacity_of(mist->cover), shade);
    }
}

spx_color spx_canvas_resolve(const spx_canvas *canvas, int32_t x, int32_t z, spx_color ground) {
    const pixel *from = &canvas->pixels[spx_box_index(canvas->box, x, z)];
    int64_t shade_on[SPX_TIER_COUNT], shade = 0;
    for (int tier = SPX_TIER_COUNT - 1; tier >= 0; tier--) {
        shade_on[tier] = shade;
        shade += from->shade[tier];
    }
    /* A tier's haze lies under its own fragments and over those of lower tiers. */
    composite s = {.clear = 1};
    int unseen = SPX_TIER_COUNT - 1;
    for (int i = 0; i < KEPT && from->kept[i]; i++) {
        fragment piece = from->kept[i];
        for (; unseen > (int)tier_of(piece); unseen--) {
            composite_haze(&s, &from->hazes[unseen], shade_on[unseen]);
        }
        composite_fragment(&s, spx_color_of((uint32_t)piece), alpha_of(piece),
                           shade_on[tier_of(piece)]);
    }
    for (; unseen >= 0; unseen--) {
        composite_haze(&s, &from->hazes[unseen], shade_on[unseen]);
    }
    composite_fragment(&s, ground, 1, shade);
    return s.sum;
}

static spx_canvas_point projected(const spx_painter *painter, spx_canvas_point at) {
    float shift = painter->is_shadow ? at.y * SPX_SHADOW_SLANT : 0;
    return (spx_canvas_point){at.x + shift, at.z + shift, at.y};
}

/* The canvas's pixels whose centres lie within `margin` of the box between two points. */
static inline spx_box pixels_near(const spx_painter *painter, spx_canvas_point a,
                                  spx_canvas_point b, float margin) {
    spx_box box = {spx_round(SPX_MIN(a.x, b.x) - margin), spx_round(SPX_MIN(a.z, b.z) - margin),
                   spx_round(SPX_MAX(a.x, b.x) + margin), spx_round(SPX_MAX(a.z, b.z) + margin)};
    return spx_box_clip(box, painter->canvas->box);
}

bool spx_painter_reaches(const spx_painter *painter, spx_canvas_point at, float radius) {
    at = projected(painter, at);
    float margin = radius * (painter->is_shadow ? 1 + SPX_SHADOW_SLANT : 1) + 2 * painter->blur;
    return !spx_box_is_empty(pixels_near(painter, at, at, margin));
}

static void speck(const spx_painter *painter, spx_canvas_point at, float area, uint32_t rgb) {
    int32_t left = spx_floor(at.x - 0.5f), top = spx_floor(at.z - 0.5f);
    float u = at.x - 0.5f - (float)left, v = at.z - 0.5f - (float)top;
    for (int corner = 0; corner < 4; corner++) {
        int32_t x = left + corner % 2, z = top + corner / 2;
        if (spx_box_has(painter->canvas->box, x, z)) {
            float share = (corner % 2 ? u : 1 - u) * (corner / 2 ? v : 1 - v);
            int64_t cover = cover_of(SPX_MIN(area * share, 1.0f) * (1 - painter->translucency));
            pixel *to = &painter->canvas->pixels[spx_box_index(painter->canvas->box, x, z)];
            if (painter->is_shadow) {
                to->shade[painter->tier] += cover;
            } else {
                add_haze(&to->hazes[painter->tier], cover, rgb);
            }
        }
    }
}

void spx_painter_disc(const spx_painter *painter, spx_canvas_point at, float radius,
                      spx_color color) {
    at = projected(painter, at);
    uint32_t rgb = spx_color_pack(color);
    if (radius < SPECK_RADIUS) {
        speck(painter, at, (float)SPX_PI * radius * radius, rgb);
        return;
    }
    /* A soft edge adds to a disc's area, so the disc is drawn that much smaller. */
    float blur = SPX_MIN(painter->blur, 2 * radius), sharpness = 1 / blur;
    float outer = sqrtf(radius * radius - blur * blur / 12) + blur / 2;
    spx_box box = pixels_near(painter, at, at, outer);
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            float dx = (float)x + 0.5f - at.x, dz = (float)z + 0.5f - at.z;
            float alpha = (outer - sqrtf(dx * dx + dz * dz)) * sharpness;
            if (alpha > 0) {
                put(painter, x, z, at.y, SPX_MIN(alpha, 1.0f), rgb);
            }
        }
    }
}

void spx_painter_blotch(const spx_painter *painter, spx_canvas_point at, float radius,
                        spx_color color, float alpha, float bulge, uint64_t bits) {
    at = projected(painter, at);
    if (radius < 2 * SPECK_RADIUS) {
        speck(painter, at, (float)SPX_PI * radius * radius * alpha / 3, spx_color_pack(color));
        return;
    }
    spx_box box = pixels_near(painter, at, at, radius);
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            float u = ((float)x + 0.5f - at.x) / radius, v = ((float)z + 0.5f - at.z) / radius;
            float rest = 1 - u * u - v * v;
            if (rest > 0 && radius > 4) {
                rest = spx_saturate(rest * (1 + 0.2f * spx_noise(bits, 3 * u, 3 * v)));
            }
            if (rest > 0) {
                put(painter, x, z, at.y, alpha * rest * rest,
                    spx_color_pack(spx_color_lit(color, -bulge * (u + v))));
            }
        }
    }
}

void spx_painter_line(const spx_painter *painter, spx_line_end from, spx_line_end to) {
    spx_canvas_point a = projected(painter, from.at), b = projected(painter, to.at);
    float ex = b.x - a.x, ez = b.z - a.z, per_length2 = 1 / (ex * ex + ez * ez + 1e-9f);
    float sharpness = 1 / painter->blur,
          furthest = SPX_MAX(from.radius, to.radius) + painter->blur / 2;
    spx_box box = pixels_near(painter, a, b, furthest);
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            float px = (float)x + 0.5f - a.x, pz = (float)z + 0.5f - a.z;
            float t = spx_saturate((px * ex + pz * ez) * per_length2);
            float dx = px - t * ex, dz = pz - t * ez;
            if (dx * dx + dz * dz >= furthest * furthest) {
                continue;
            }
            float off = sqrtf(dx * dx + dz * dz);
            float radius = from.radius + (to.radius - from.radius) * t;
            /* What a line of this width covers of a pixel, even when it is much the thinner. */
            float alpha = spx_saturate((radius - off) * sharpness + 0.5f) -
                          spx_saturate(0.5f - (radius + off) * sharpness);
            if (alpha > 0) {
                spx_color color = spx_color_lit(spx_color_mix(from.color, to.color, t),
                                                -0.24f * (dx + dz) / (radius + 1.5f));
                put(painter, x, z, a.y + (b.y - a.y) * t, alpha, spx_color_pack(color));
            }
        }
    }
}

/* A side of a stone: the way it faces, and one over its distance from the middle. */
typedef struct face {
    float x, z, nearness;
} face;

static void choose_faces(uint64_t bits, float radius, face out[static STONE_FACES]) {
    double first = spx_hash_fraction(bits);
    for (int i = 0; i < STONE_FACES; i++) {
        uint64_t own = spx_hash_with(bits, (uint64_t)i);
        double turns = (i + 0.8 * spx_hash_fraction(own)) / STONE_FACES;
        float length = 0.8f + 0.13f * (float)spx_cos_turns(2 * turns);
        out[i] = (face){(float)spx_cos_turns(first + turns), (float)spx_sin_turns(first + turns),
                        1 / (radius * length * (0.85f + 0.3f * spx_hash_fraction(own >> 16)))};
    }
}

/* 1 on the stone's edge, with the way that the side faces there. A high power of each face's
 * share, in place of the greatest, rounds the corners. */
static float stone_distance(const face faces[static STONE_FACES], float dx, float dz,
                            float *slant) {
    float sum = 1e-20f, facing = 0;
    for (int i = 0; i < STONE_FACES; i++) {
        float share = SPX_MAX((dx * faces[i].x + dz * faces[i].z) * faces[i].nearness, 0.1f);
        float fourth = share * share * share * share, weight = fourth * fourth * fourth * fourth;
        sum += weight;
        facing += weight * (faces[i].x + faces[i].z);
    }
    *slant = facing / sum;
    return sqrtf(sqrtf(sqrtf(sqrtf(sum))));
}

void spx_painter_stone(const spx_painter *painter, spx_canvas_point top, float radius,
                       spx_color color, uint64_t bits) {
    face faces[STONE_FACES];
    choose_faces(bits, radius, faces);
    float tallness = SPX_MIN(top.y / radius, 1.0f), grain = spx_saturate(radius / 12 - 0.3f);
    for (int layer = 0; layer < (painter->is_shadow ? 2 : 1); layer++) {
        spx_canvas_point at =
            projected(painter, (spx_canvas_point){top.x, top.z, top.y * (layer ? 0.35f : 0.8f)});
        spx_box box = pixels_near(painter, at, at, 1.3f * radius + painter->blur);
        for (int32_t z = box.z0; z < box.z1; z++) {
            for (int32_t x = box.x0; x < box.x1; x++) {
                float dx = (float)x + 0.5f - at.x, dz = (float)z + 0.5f - at.z, slant;
                float level = stone_distance(faces, dx, dz, &slant);
                float alpha = spx_saturate((1 - level) * 0.8f * radius / painter->blur + 0.5f);
                if (alpha == 0) {
                    continue;
                }
                float side = spx_smoothstep(level * 1.5f - 0.9f + 0.6f * tallness);
                float light = 0.08f - side * (0.26f * slant + 0.16f * level * level);
                if (grain > 0 && !painter->is_shadow) {
                    light += grain * (0.04f * spx_noise(bits, 2 * dx / radius, 2 * dz / radius) +
                                      0.03f * spx_noise(~bits, dx / 4, dz / 4));
                }
                put(painter, x, z, top.y * (1 - 0.6f * level * level), alpha,
                    spx_color_pack(spx_color_lit(color, light)));
            }
        }
    }
}
