#include "models/textures.h"

void spx_paint_spot(spx_draft *draft, int tile, spx_uv at, double radius, spx_tint tint) {
    spx_canvas_dab(&draft->canvas, tile, &(spx_dab){at, at, {radius, radius, radius}, tint, tint});
}

void spx_paint_leaf(spx_draft *draft, int tile, spx_uv from, double turns, double length,
                    double radius, spx_tint tint) {
    spx_xyz along = spx_xyz_around(turns, length, 0);
    spx_uv to = {from.u + along.x, from.v + along.z};
    spx_canvas_dab(&draft->canvas, tile,
                   &(spx_dab){from, to, {radius * 0.3, radius, radius * 0.1}, tint, tint});
}

void spx_paint_bark(spx_draft *draft, int tile, spx_tint tint) {
    enum { STREAKS = 90, STOCKING_STRIPS = 40 };
    spx_dice *dice = &draft->dice;
    spx_canvas_wash(&draft->canvas, tile, spx_tint_lit(tint, 0.05), spx_tint_lit(tint, -0.1), true);
    for (int i = 0; i < STREAKS; i++) {
        spx_uv from = {(i + 0.5) / STREAKS, spx_roll(dice, -0.2, 0.9)};
        double length = spx_roll(dice, 0.12, 0.4), light = spx_roll(dice, -0.4, 0.2);
        spx_paint_leaf(draft, tile, from, 0.25, length, 0.018, spx_tint_lit(tint, light));
    }
    spx_tint rough = spx_tint_mix(tint, spx_tint_of(0x4a3c32), 0.55);
    for (int i = 0; i < STOCKING_STRIPS; i++) {
        spx_uv from = {(i + 0.5) / STOCKING_STRIPS, 1.05};
        double length = spx_roll(dice, 0.24, 0.42), light = spx_roll(dice, -0.3, 0.15);
        spx_paint_leaf(draft, tile, from, 0.75, length, 0.025, spx_tint_lit(rough, light));
    }
}

void spx_paint_mottle(spx_draft *draft, int tile, spx_tint tint, double contrast) {
    enum { BLOTCHES = 260, SPECKS = 120 };
    spx_dice *dice = &draft->dice;
    spx_tint rim = spx_tint_lit(tint, -contrast);
    spx_canvas_wash(&draft->canvas, tile, rim, rim, true);
    for (int i = 0; i < BLOTCHES + SPECKS; i++) {
        bool is_speck = i >= BLOTCHES;
        double out = sqrt(spx_roll(dice, 0, 1)), turns = spx_roll(dice, 0, 1);
        double grain = spx_roll(dice, -1, 1) * (is_speck ? 0.9 : 0.25);
        double radius = spx_roll(dice, 0.5, 1) * (is_speck ? 0.014 : 0.08);
        spx_paint_spot(draft, tile, spx_tile_around(turns, out), radius,
                       spx_tint_lit(tint, contrast * (0.6 - 1.6 * out * out + grain)));
    }
}

void spx_paint_spray(spx_draft *draft, int tile, spx_tint tint, const spx_leaf *leaf) {
    spx_dice *dice = &draft->dice;
    spx_tint shade = spx_tint_lit(tint, -0.1);
    spx_canvas_wash(&draft->canvas, tile, shade, shade, false);
    double widest = 0.84 - 2 * leaf->length; /* so that no leaf meets the edge of a hexagon */
    for (int i = leaf->sprigs; i > 0; i--) {
        double out = sqrt((i - 0.7) / leaf->sprigs);
        double turns = i * SPX_GOLDEN_TURN + spx_roll(dice, -0.05, 0.05);
        spx_uv at = spx_tile_around(turns, out * widest * spx_roll(dice, 0.8, 1.05));
        double light = 0.22 - 0.42 * out + spx_roll(dice, -0.14, 0.14);
        for (int k = 0; k < leaf->leaves_a_sprig; k++) {
            double bearing = turns + leaf->scatter * spx_roll(dice, -1, 1);
            double length = leaf->length * spx_roll(dice, 0.7, 1);
            spx_tint own = spx_tint_lit(tint, light + spx_roll(dice, -0.08, 0.08));
            spx_paint_leaf(draft, tile, at, bearing, length, leaf->radius, own);
        }
    }
}

/* Fills the corners beside a fan's triangle. They are never drawn, but keep it from fading out of
 * the smallest mipmaps. */
static void weight_corners(spx_draft *draft, int tile, spx_tint tint) {
    for (int edge = 0; edge < 2; edge++) {
        spx_dab dab = {{edge ? 1.1 : -0.1, 0.35}, {edge, 1}, {0.15, 0.25, 0.33}, tint, tint};
        spx_canvas_dab(&draft->canvas, tile, &dab);
    }
}

void spx_paint_blades(spx_draft *draft, int tile, spx_tint root, spx_tint tip, int count,
                      double radius) {
    spx_dice *dice = &draft->dice;
    spx_canvas_wash(&draft->canvas, tile, tip, root, false);
    weight_corners(draft, tile, spx_tint_mix(root, tip, 0.6));
    for (int i = 0; i < count; i++) {
        double side = (i + spx_roll(dice, 0.1, 0.9)) / count - 0.5;
        double length = (i % 2 ? spx_roll(dice, 0.6, 0.85) : spx_roll(dice, 0.88, 1.04));
        length *= 0.96 - 0.7 * side * side;
        double light = spx_roll(dice, -0.16, 0.16);
        spx_dab blade = {.from = {0.5, 1},
                         .to = {0.5 + side * length * 0.96, 1 - length},
                         .radii = {radius, radius, radius * 0.25},
                         .from_tint = spx_tint_lit(root, light),
                         .to_tint = spx_tint_lit(tip, light)};
        spx_canvas_dab(&draft->canvas, tile, &blade);
    }
}

void spx_paint_frond(spx_draft *draft, int tile, spx_tint tint) {
    enum { PAIRS = 17 };
    spx_canvas_wash(&draft->canvas, tile, tint, tint, false);
    for (int i = 0; i < 2 * PAIRS; i++) {
        double t = (i >> 1) / (PAIRS - 1.0);
        double length = 0.5 * spx_sin_turns(spx_mix(0.07, 0.45, t));
        double light = spx_mix(-0.3, 0.3, t) + spx_roll(&draft->dice, -0.1, 0.1);
        spx_paint_leaf(draft, tile, (spx_uv){0.5, spx_mix(0.86, 0.06, t)}, i % 2 ? 0.55 : 0.95,
                       length, 0.018, spx_tint_lit(tint, light));
    }
    spx_dab rib = {{0.5, 1}, {0.5, 0.02}, {0.04, 0.03, 0.02}, tint, spx_tint_lit(tint, 0.5)};
    spx_canvas_dab(&draft->canvas, tile, &rib);
}
