#include "core/maps/brush.h"

#include <string.h>

#include "core/maps/map.h"

/* Cells are asked one by one in squares of 8 x 8, or of 2 x 2 where many edges are still near. */
enum { PATCH_BITS = 3, LEAST_BITS = 1, FEW_EDGES = 16 };
#define HARD_EDGE_M 1e-9

static void read_stroke(spx_json json, spx_brush *out) {
    spx_json_object(json, "points radius id");
    double radius_m =
        spx_json_positive(spx_json_within(spx_json_need(&json, "radius"), SPX_LIMIT_BRUSH_RADIUS_M),
                          SPX_MAX_BRUSH_RADIUS_M, 1);
    out->stroke_id = spx_json_string(spx_json_at(&json, "id"), SPX_STROKE_ID_BYTES, NULL);
    out->soft_edge_m = radius_m / 2;
    out->blur_m = radius_m / 4;
    spx_shape_read_stroke(spx_json_need(&json, "points"), radius_m, &out->shape);
}

static void read_fill(spx_json json, spx_rect scene_rect, spx_brush *out) {
    spx_json_object(json, SPX_SHAPE_FIELDS);
    int index;
    spx_json member = spx_json_one_of(&json, SPX_SHAPE_FIELDS, false, &index);
    out->blur_m = 2;
    if (index < 0) {
        spx_shape_of_rect(scene_rect, &out->shape, json.problem);
    } else {
        spx_shape_read(member, &out->shape);
    }
}

spx_err spx_brush_read(spx_json json, spx_rect scene_rect, spx_brush *out) {
    *out = (spx_brush){0};
    spx_json_object(json, "layer stroke fill fill_rule mode value strength soft_edge blur pattern");
    out->layer = spx_json_name(spx_json_need(&json, "layer"));
    int index;
    spx_json area = spx_json_one_of(&json, "stroke fill", true, &index);
    SPX_TRY(spx_json_status(json));
    if (index == 0) {
        read_stroke(area, out);
    } else {
        read_fill(area, scene_rect, out);
    }
    out->is_nonzero = spx_json_choice(spx_json_at(&json, "fill_rule"), "evenodd nonzero", 0) == 1;
    out->mode = (spx_paint_mode)spx_json_choice(spx_json_at(&json, "mode"), SPX_PAINT_MODES, 0);
    out->value = spx_json_number(spx_json_at(&json, "value"), 0, 1, 1);
    out->strength = spx_json_number(spx_json_at(&json, "strength"), 0, 1, 1);
    out->soft_edge_m =
        spx_json_number(spx_json_at(&json, "soft_edge"), 0, SPX_MAX_SCENE_SIDE_M, out->soft_edge_m);
    out->blur_m = spx_json_positive(spx_json_within(spx_json_at(&json, "blur"), SPX_LIMIT_RADIUS_M),
                                    SPX_MAX_RADIUS_M, out->blur_m);
    return spx_pattern_read(spx_json_at(&json, "pattern"), &out->pattern);
}

void spx_brush_free(spx_brush *brush) {
    spx_shape_free(&brush->shape);
    spx_grid_free(&brush->only_on[0]);
    spx_grid_free(&brush->only_on[1]);
}

spx_digest spx_brush_settings(const spx_brush *brush) {
    spx_digest digest = {0};
    spx_digest_add_text(&digest, brush->layer.text);
    spx_digest_add_integer(&digest, brush->mode);
    spx_digest_add_number(&digest, brush->value);
    spx_digest_add_number(&digest, brush->mode == SPX_PAINT_SMOOTH ? brush->blur_m : 0);
    spx_pattern_digest(&brush->pattern, &digest);
    return digest;
}

/* A descent through ever smaller squares of cells, which leaves out those that the shape misses. */
typedef struct sweep {
    const spx_brush *brush;
    double cell_m;
    spx_box cells;
    spx_problem *problem;

    spx_brush_visitor visit; /* NULL when only weighing */
    void *user;
    spx_brush_cost cost, enough; /* whose cells are those of whole tiles */

    spx_box tile, covered;
    uint16_t coverage[SPX_TILE_CELLS];
} sweep;

static uint16_t coverage_at_depth(const spx_brush *brush, double depth_m) {
    if (depth_m <= 0) {
        return 0;
    }
    double t = depth_m < brush->soft_edge_m ? depth_m / brush->soft_edge_m : 1;
    /* Rounding a little off the half keeps round inputs away from ties. */
    return (uint16_t)(t * t * (3 - 2 * t) * brush->strength * SPX_FULL + 0.5001);
}

static void cover_cells(sweep *s, const spx_outline *outline, spx_box cells) {
    uint16_t even = coverage_at_depth(s->brush, outline->even_m);
    double centres_m[SPX_TILE_SIDE], depths_m[SPX_TILE_SIDE];
    for (int32_t x = cells.x0; x < cells.x1; x++) {
        centres_m[x - cells.x0] = (x + 0.5) * s->cell_m;
    }
    for (int32_t z = cells.z0; z < cells.z1; z++) {
        uint16_t *row = &s->coverage[spx_box_index(s->tile, cells.x0, z)];
        if (outline->is_even) {
            for (int32_t i = 0; i < cells.x1 - cells.x0; i++) {
                row[i] = even;
            }
            continue;
        }
        spx_outline_row(outline, centres_m, (z + 0.5) * s->cell_m, (size_t)(cells.x1 - cells.x0),
                        depths_m);
        for (int32_t x = cells.x0; x < cells.x1; x++, row++) {
            *row = coverage_at_depth(s->brush, depths_m[x - cells.x0]);
            if (*row) {
                s->covered = spx_box_join(s->covered, (spx_box){x, z, x + 1, z + 1});
            }
        }
    }
    if (outline->is_even && even) {
        s->covered = spx_box_join(s->covered, cells);
    }
}

static spx_err descend(sweep *s, const spx_outline *wide, int32_t x, int32_t z, int bits);

static spx_err descend_into_quarters(sweep *s, const spx_outline *outline, int32_t x, int32_t z,
                                     int bits) {
    for (int quarter = 0; quarter < 4; quarter++) {
        SPX_TRY(descend(s, outline, 2 * x + quarter % 2, 2 * z + quarter / 2, bits - 1));
    }
    return SPX_OK;
}

static double edges_of(const spx_outline *outline) {
    return outline->is_even ? 0 : (double)(outline->near_count + outline->crossed_count);
}

static bool is_simple(const spx_outline *outline, int bits) {
    return outline->is_even || bits == LEAST_BITS ||
           (bits <= PATCH_BITS && edges_of(outline) <= FEW_EDGES);
}

/* Follows only the quarter with the most edges, and takes the other uneven ones to be like it. A
 * tile with few edges costs little more than its cells do. */
static spx_err weigh_edges(sweep *s, spx_outline outline, int32_t x, int32_t z) {
    spx_arena arena = {0};
    bool done = true;
    double alike = 1;
    int bits = SPX_TILE_BITS;
    for (; done && bits > LEAST_BITS && edges_of(&outline) > FEW_EDGES; bits--) {
        s->cost.edge_tests += 4 * alike * edges_of(&outline);
        spx_outline worst = {.is_even = true}, part;
        int uneven = 0, worst_quarter = 0;
        for (int quarter = 0; quarter < 4 && done; quarter++) {
            spx_box cells = spx_box_of_square(2 * x + quarter % 2, 2 * z + quarter / 2, bits - 1);
            cells = spx_box_clip(cells, s->cells);
            if (spx_box_is_empty(cells)) {
                continue;
            }
            done = spx_outline_narrow(&outline, spx_box_rect(cells, s->cell_m), &arena, &part);
            uneven += !part.is_even;
            if (edges_of(&part) > edges_of(&worst)) {
                worst = part;
                worst_quarter = quarter;
            }
        }
        outline = worst;
        alike *= uneven;
        x = 2 * x + worst_quarter % 2;
        z = 2 * z + worst_quarter / 2;
    }
    s->cost.edge_tests +=
        edges_of(&outline) > FEW_EDGES ? alike * (1 << 2 * bits) * edges_of(&outline) : 0;
    spx_arena_free(&arena);
    return done ? SPX_OK : spx_no_memory(s->problem);
}

static spx_err cover_square(sweep *s, const spx_outline *outline, int32_t x, int32_t z, int bits) {
    spx_box square = spx_box_of_square(x, z, bits), cells = spx_box_clip(square, s->cells);
    if (!s->visit && (bits == SPX_TILE_BITS || (outline->is_even && !s->brush->skips_unpainted))) {
        s->cost.cells +=
            (double)spx_box_area(spx_box_coarsen(cells, SPX_TILE_BITS)) * SPX_TILE_CELLS;
        return weigh_edges(s, *outline, x, z);
    }
    if (bits == SPX_TILE_BITS) {
        s->tile = square;
        s->covered = (spx_box){0};
        memset(s->coverage, 0, sizeof s->coverage);
    }
    if (bits <= SPX_TILE_BITS && is_simple(outline, bits)) {
        cover_cells(s, outline, cells);
    } else {
        SPX_TRY(descend_into_quarters(s, outline, x, z, bits));
    }
    bool is_covered_tile = bits == SPX_TILE_BITS && !spx_box_is_empty(s->covered);
    return is_covered_tile ? s->visit(s->user, x, z, s->covered, s->coverage) : SPX_OK;
}

static spx_err descend(sweep *s, const spx_outline *wide, int32_t x, int32_t z, int bits) {
    spx_box cells = spx_box_clip(spx_box_of_square(x, z, bits), s->cells);
    const spx_grid *only_on = s->brush->only_on;
    if (spx_box_is_empty(cells) || s->cost.cells > s->enough.cells ||
        s->cost.edge_tests > s->enough.edge_tests ||
        (s->brush->skips_unpainted && bits >= SPX_TILE_BITS &&
         !spx_map_is_painted(only_on[0], cells) && !spx_map_is_painted(only_on[1], cells))) {
        return SPX_OK;
    }
    s->cost.edge_tests += s->visit ? 0 : edges_of(wide);
    spx_arena arena = {0};
    spx_outline outline;
    spx_err err = SPX_OK;
    if (!spx_outline_narrow(wide, spx_box_rect(cells, s->cell_m), &arena, &outline)) {
        err = spx_no_memory(s->problem);
    } else if (!outline.is_even || outline.even_m > 0) {
        err = cover_square(s, &outline, x, z, bits);
    }
    spx_arena_free(&arena);
    return err;
}

static spx_err run(sweep *s) {
    const spx_shape *shape = &s->brush->shape;
    s->cells = spx_box_clip(s->cells, spx_box_grow(spx_rect_squares(shape->bounds, s->cell_m), 1));
    if (spx_box_is_empty(s->cells)) {
        return SPX_OK;
    }
    int bits = SPX_TILE_BITS;
    while (spx_box_area(spx_box_coarsen(s->cells, bits)) > 4) {
        bits++;
    }
    spx_outline outline = spx_outline_of(shape, -HARD_EDGE_M, s->brush->soft_edge_m + HARD_EDGE_M);
    outline.is_nonzero = s->brush->is_nonzero;
    spx_box squares = spx_box_coarsen(s->cells, bits);
    for (int32_t z = squares.z0; z < squares.z1; z++) {
        for (int32_t x = squares.x0; x < squares.x1; x++) {
            SPX_TRY(descend(s, &outline, x, z, bits));
        }
    }
    return SPX_OK;
}

spx_err spx_brush_cover(const spx_brush *brush, double cell_m, spx_box cells,
                        spx_brush_visitor visit, void *user, spx_problem *problem) {
    sweep s = {brush, cell_m, cells, problem, .visit = visit, .user = user};
    return run(&s);
}

spx_err spx_brush_weigh(const spx_brush *brush, double cell_m, spx_box cells, spx_brush_cost enough,
                        spx_brush_cost *cost, spx_problem *problem) {
    sweep s = {brush,
               cell_m,
               cells,
               problem,
               .cost = {0, cost->edge_tests},
               .enough = {2 * enough.cells + SPX_TILE_CELLS, enough.edge_tests}};
    SPX_TRY(run(&s));
    /* Its bounds are the better estimate for a plain rect, whose edges count as whole tiles. */
    double bounded =
        (double)spx_box_area(spx_box_clip(cells, spx_map_cells(brush->shape.bounds, cell_m)));
    cost->cells += spx_clamp(bounded, s.cost.cells / 2, s.cost.cells);
    cost->edge_tests = s.cost.edge_tests;
    return SPX_OK;
}
