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
static double place_of(const spx_canvas *canvas, int texel) {
    return ((texel + 0.5) * 2 / canvas->side - MARGIN) / (1 - 2 * MARGIN);
}

/* The column or row of a tile's texels that is nearest to a place. */
static int texel_of(const spx_canvas *canvas, double place) {
    int side = canvas->side / 2;
    return (int)spx_clamp(spx_mix(MARGIN, 1 - MARGIN, place) * side, 0, side - 1);
}

static uint8_t *texel_at(spx_canvas *canvas, int tile, int x, int y) {
    int side = canvas->side / 2;
    return &canvas->texels[4 * (((tile >> 1) * side + y) * canvas->side + (tile & 1) * side + x)];
}

static void set_texel(uint8_t *texel, spx_tint tint, bool is_opaque) {
    texel[0] = (uint8_t)spx_clamp(tint.red, 0, UINT8_MAX);
    texel[1] = (uint8_t)spx_clamp(tint.green, 0, UINT8_MAX);
    texel[2] = (uint8_t)spx_clamp(tint.blue, 0, UINT8_MAX);
    texel[3] = is_opaque ? UINT8_MAX : 0;
}

void spx_canvas_wash(spx_canvas *canvas, int tile, spx_tint top, spx_tint bottom, bool is_opaque) {
    for (int y = 0; y < canvas->side / 2; y++) {
        spx_tint tint = spx_tint_mix(top, bottom, place_of(canvas, y));
        for (int x = 0; x < canvas->side / 2; x++) {
            set_texel(texel_at(canvas, tile, x, y), tint, is_opaque);
        }
    }
}

/* Clear texels within `bleed` of the dab take its colour, so that filtering leaves no fringe. */
static void dab_texel(uint8_t *texel, spx_uv at, const spx_dab *dab, double bleed) {
    double du = dab->to.u - dab->from.u, dv = dab->to.v - dab->from.v;
    double u = at.u - dab->from.u, v = at.v - dab->from.v;
    double t = spx_clamp((u * du + v * dv) / (du * du + dv * dv + 1e-12), 0, 1);
    double away = spx_xyz_radius((spx_xyz){u - du * t, 0, v - dv * t});
    double radius = spx_mix(dab->radii[1], dab->radii[t < 0.5 ? 0 : 2], (2 * t - 1) * (2 * t - 1));
    if (away <= radius || (away <= radius + bleed && !texel[3])) {
        set_texel(texel, spx_tint_mix(dab->from_tint, dab->to_tint, t), away <= radius);
    }
}

void spx_canvas_dab(spx_canvas *canvas, int tile, const spx_dab *dab) {
    double bleed = 3.0 / canvas->side;
    double reach = bleed + SPX_MAX(dab->radii[1], SPX_MAX(dab->radii[0], dab->radii[2]));
    int x0 = texel_of(canvas, SPX_MIN(dab->from.u, dab->to.u) - reach);
    int x1 = texel_of(canvas, SPX_MAX(dab->from.u, dab->to.u) + reach);
    int y0 = texel_of(canvas, SPX_MIN(dab->from.v, dab->to.v) - reach);
    int y1 = texel_of(canvas, SPX_MAX(dab->from.v, dab->to.v) + reach);
    for (int y = y0; y <= y1; y++) {
        for (int x = x0; x <= x1; x++) {
            spx_uv at = {place_of(canvas, x), place_of(canvas, y)};
            dab_texel(texel_at(canvas, tile, x, y), at, dab, bleed);
        }
    }
}
