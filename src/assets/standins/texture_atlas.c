#include "assets/standins/texture_atlas.h"

/* The share of a tile's side that is left around its places. */
#define MARGIN 0.03125

spx_tint spx_tint_of(uint32_t color) {
    return (spx_tint){color >> 16 & 0xff, color >> 8 & 0xff, color & 0xff};
}

spx_tint spx_tint_mix(spx_tint a, spx_tint b, double t) {
    return (spx_tint){spx_mix(a.red, b.red, t), spx_mix(a.green, b.green, t),
                      spx_mix(a.blue, b.blue, t)};
}

spx_tint spx_tint_lit(spx_tint tint, double light) {
    return (spx_tint){tint.red * (1 + 0.56 * light), tint.green * (1 + 0.52 * light),
                      tint.blue * (1 + (light > 0 ? 0.3 : 0.46) * light)};
}

spx_uv spx_tile_uv(int tile, spx_uv place) {
    return (spx_uv){((tile & 1) + spx_mix(MARGIN, 1 - MARGIN, place.u)) / 2,
                    ((tile >> 1) + spx_mix(MARGIN, 1 - MARGIN, place.v)) / 2};
}

spx_uv spx_tile_around(double turns, double radius) {
    spx_xyz at = spx_xyz_around(turns, radius / 2, 0);
    return (spx_uv){0.5 + at.x, 0.5 + at.z};
}

/* The place of a column or row of a tile's texels. */
static double place_of(const spx_atlas *atlas, int texel) {
    return ((texel + 0.5) * 2 / atlas->side - MARGIN) / (1 - 2 * MARGIN);
}

/* The column or row of a tile's texels that is nearest to a place. */
static int texel_of(const spx_atlas *atlas, double place) {
    int side = atlas->side / 2;
    return (int)spx_clamp(spx_mix(MARGIN, 1 - MARGIN, place) * side, 0, side - 1);
}

static uint8_t *texel_at(spx_atlas *atlas, int tile, int x, int y) {
    int side = atlas->side / 2;
    return &atlas->texels[4 * (((tile >> 1) * side + y) * atlas->side + (tile & 1) * side + x)];
}

static void set_texel(uint8_t *texel, spx_tint tint, bool is_opaque) {
    texel[0] = (uint8_t)spx_clamp(tint.red, 0, UINT8_MAX);
    texel[1] = (uint8_t)spx_clamp(tint.green, 0, UINT8_MAX);
    texel[2] = (uint8_t)spx_clamp(tint.blue, 0, UINT8_MAX);
    texel[3] = is_opaque ? UINT8_MAX : 0;
}

void spx_atlas_fill(spx_atlas *atlas, int tile, spx_tint top, spx_tint bottom, bool is_opaque) {
    for (int y = 0; y < atlas->side / 2; y++) {
        spx_tint tint = spx_tint_mix(top, bottom, place_of(atlas, y));
        for (int x = 0; x < atlas->side / 2; x++) {
            set_texel(texel_at(atlas, tile, x, y), tint, is_opaque);
        }
    }
}

/* Clear texels within `bleed` of the line take its colour, so that filtering leaves no fringe. */
static void stroke_texel(uint8_t *texel, spx_uv at, const spx_atlas_line *line, double bleed) {
    double du = line->to.u - line->from.u, dv = line->to.v - line->from.v;
    double u = at.u - line->from.u, v = at.v - line->from.v;
    double t = spx_clamp((u * du + v * dv) / (du * du + dv * dv + 1e-12), 0, 1);
    double away = spx_xyz_radius((spx_xyz){u - du * t, 0, v - dv * t});
    double radius =
        spx_mix(line->radii[1], line->radii[t < 0.5 ? 0 : 2], (2 * t - 1) * (2 * t - 1));
    if (away <= radius || (away <= radius + bleed && !texel[3])) {
        set_texel(texel, spx_tint_mix(line->from_tint, line->to_tint, t), away <= radius);
    }
}

void spx_atlas_stroke(spx_atlas *atlas, int tile, const spx_atlas_line *line) {
    double bleed = 3.0 / atlas->side;
    double reach = bleed + SPX_MAX(line->radii[1], SPX_MAX(line->radii[0], line->radii[2]));
    int x0 = texel_of(atlas, SPX_MIN(line->from.u, line->to.u) - reach);
    int x1 = texel_of(atlas, SPX_MAX(line->from.u, line->to.u) + reach);
    int y0 = texel_of(atlas, SPX_MIN(line->from.v, line->to.v) - reach);
    int y1 = texel_of(atlas, SPX_MAX(line->from.v, line->to.v) + reach);
    for (int y = y0; y <= y1; y++) {
        for (int x = x0; x <= x1; x++) {
            spx_uv at = {place_of(atlas, x), place_of(atlas, y)};
            stroke_texel(texel_at(atlas, tile, x, y), at, line, bleed);
        }
    }
}
