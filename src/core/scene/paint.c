#include "core/scene/paint.h"

#include <string.h>

#include "core/scene/derived_paint.h"

enum { MAX_BLUR_CELLS = SPX_TILE_SIDE };
enum { POINTS_A_TILE = 4 }; /* that may take as long to paint */

spx_err spx_edit_paint_tile(spx_edit *edit, const spx_layer *layer, spx_paint_mode mode, int32_t x,
                            int32_t z, spx_tile_key coverage, spx_tile_key target, spx_box cells) {
    spx_tile_effect value = {SPX_BLEND_TOWARDS, coverage, target};
    spx_tile_effect weight = {SPX_BLEND_TOWARDS, coverage, spx_tile_constant(SPX_FULL)};
    if (mode == SPX_PAINT_ADD) {
        value.blend = SPX_BLEND_ADD; /* on top of the link, which stays live */
    } else if (mode == SPX_PAINT_ERASE) {
        value.blend = SPX_BLEND_SUBTRACT;
        weight = (spx_tile_effect){SPX_BLEND_ADD, coverage, target};
    } else if (mode == SPX_PAINT_RESET) {
        value.target = weight.target = spx_tile_constant(0);
    }
    const char *name = layer->name.text;
    SPX_TRY(spx_edit_tile(edit, (spx_tile_id){spx_value_map(name).text, x, z}, value, cells));
    if (layer->set != SPX_SET_GRASS || mode == SPX_PAINT_ADD) {
        return SPX_OK;
    }
    return spx_edit_tile(edit, (spx_tile_id){spx_weight_map(name).text, x, z}, weight, cells);
}

/* One operation being applied. */
typedef struct painter {
    spx_edit *edit;
    const spx_brush *brush;
    int layer;
    spx_terrain_reader terrain_reader;
    uint16_t target[SPX_TILE_CELLS];

    spx_operation operation;
    spx_past past; /* for `smooth` */
} painter;

static void weigh_pattern(painter *p, int32_t tile_x, int32_t tile_z, double value) {
    double cell_m = p->edit->before->land.cell_m;
    double x[SPX_TILE_SIDE];
    for (int32_t i = 0; i < SPX_TILE_SIDE; i++) {
        x[i] = (tile_x * SPX_TILE_SIDE + i + 0.5) * cell_m;
    }
    for (int32_t j = 0; j < SPX_TILE_SIDE; j++) {
        float weights[SPX_TILE_SIDE];
        spx_pattern_row(&p->brush->pattern, &p->terrain_reader, x,
                        (tile_z * SPX_TILE_SIDE + j + 0.5) * cell_m, SPX_TILE_SIDE, weights);
        for (int32_t i = 0; i < SPX_TILE_SIDE; i++) {
            p->target[j * SPX_TILE_SIDE + i] = (uint16_t)(weights[i] * value * SPX_FULL + 0.5);
        }
    }
}

static spx_err paint_tile(void *user, int32_t x, int32_t z, spx_box covered,
                          uint16_t coverage[static SPX_TILE_CELLS]) {
    painter *p = user;
    spx_edit *edit = p->edit;
    const spx_brush *brush = p->brush;
    /* A pattern shapes the value painted, or, for the modes that have none, the coverage. */
    bool has_value = brush->mode != SPX_PAINT_SMOOTH && brush->mode != SPX_PAINT_RESET;
    bool has_pattern = brush->pattern.kind != SPX_PATTERN_NONE;
    if (has_pattern) {
        weigh_pattern(p, x, z, has_value ? brush->value : 1);
    }
    for (int i = 0; i < SPX_TILE_CELLS && has_pattern && !has_value; i++) {
        coverage[i] = (uint16_t)spx_scale_cell(coverage[i], p->target[i]);
    }
    spx_tile_key coverage_key,
        target_key = spx_tile_constant((uint32_t)spx_round(brush->value * SPX_FULL));
    if (brush->mode == SPX_PAINT_SMOOTH) {
        SPX_TRY(spx_derive_target(&p->operation, &p->past, (spx_tile_id){brush->layer.text, x, z},
                                  edit->tiles, &target_key, edit->problem));
    } else if (has_pattern && has_value) {
        SPX_TRY(
            spx_tile_put(edit->tiles, p->target, sizeof *p->target, &target_key, edit->problem));
    }
    SPX_TRY(spx_tile_put(edit->tiles, coverage, sizeof *coverage, &coverage_key, edit->problem));
    return spx_edit_paint_tile(edit, &edit->before->land.plan->layers[p->layer], brush->mode, x, z,
                               coverage_key, target_key, covered);
}

static const char *action_of(spx_paint_mode mode, bool is_fill) {
    switch (mode) {
    case SPX_PAINT_ERASE:
        return "erase";
    case SPX_PAINT_SMOOTH:
        return "smooth";
    case SPX_PAINT_RESET:
        return "reset";
    default:
        return is_fill ? "fill" : "paint";
    }
}

static spx_operation operation_of(const spx_land *land, spx_json json, const spx_brush *brush) {
    spx_json fill = spx_json_at(&json, "fill");
    bool fills_scene = fill.node && !spx_json_first(&fill).node;
    spx_operation operation = {SPX_OPERATION_PAINT, brush->layer,
                               .area = fills_scene ? SPX_EVERYWHERE : brush->shape.bounds};
    operation.action = action_of(brush->mode, fill.node != NULL);
    if (brush->mode == SPX_PAINT_SMOOTH) {
        operation.kind = SPX_OPERATION_SMOOTH;
        operation.blur_cells =
            spx_round(spx_clamp(brush->blur_m / land->cell_m, 1, MAX_BLUR_CELLS));
        operation.area = spx_rect_grow(operation.area, operation.blur_cells * land->cell_m);
    }
    return operation;
}

/* The journal does not know where in the body the operation is. */
static spx_err start_operation(painter *p, spx_json json) {
    spx_edit *edit = p->edit;
    const spx_shape *shape = &p->brush->shape;
    spx_vertex first = shape->vertices[0], last = shape->vertices[shape->count - 1];
    spx_stroke_piece piece = {
        p->brush->stroke_id, spx_brush_settings(p->brush), {first.x, first.z}, {last.x, last.z}};
    if (spx_edit_operation(edit, &p->operation, piece.stroke_id ? &piece : NULL) ==
        SPX_ERR_CONFLICT) {
        spx_problem cause = *edit->problem;
        *edit->problem = (spx_problem){0};
        spx_json stroke = spx_json_at(&json, "stroke");
        spx_json_fail(spx_json_at(&stroke, "id"), cause.code, "%s", cause.detail);
    }
    return edit->problem->code;
}

static spx_err apply_brush(spx_edit *edit, spx_json json, const spx_brush *brush) {
    const spx_land *land = &edit->before->land;
    SPX_TRY(spx_edit_count_work(edit, (double)brush->shape.count / POINTS_A_TILE));
    painter p = {edit, brush, spx_plan_layer(land->plan, brush->layer.text),
                 .operation = operation_of(land, json, brush)};
    SPX_TRY(start_operation(&p, json));
    spx_terrain_reader_open(&p.terrain_reader, land->terrain, edit->tiles,
                            spx_rect_grow(land->rect, (SPX_TILE_SIDE + 1) * land->cell_m),
                            edit->problem);
    spx_scene *unpainted = brush->mode == SPX_PAINT_SMOOTH ? spx_scene_draft(edit->draft) : NULL;
    p.past = spx_edit_past(edit, unpainted);
    if (brush->mode == SPX_PAINT_SMOOTH && !unpainted) {
        spx_no_memory(edit->problem);
    } else {
        spx_brush_cover(brush, land->cell_m, spx_scene_cells(edit->before), paint_tile, &p,
                        edit->problem);
    }
    spx_release(unpainted);
    return spx_terrain_reader_close(&p.terrain_reader);
}

/* Whether the brush changes nothing where its layer has no tiles. Erasing linked grass does: it
 * keeps away the grass of whatever is painted there later. */
static bool only_takes_away(const spx_brush *brush, const spx_layer *layer) {
    return !brush->stroke_id &&
           (brush->mode == SPX_PAINT_RESET || (brush->mode == SPX_PAINT_ERASE && layer->link < 0));
}

/* Whether any of the `count` brushes before it in its array may add tiles to its layer. */
static bool adds_before(const spx_brush *brush, size_t count) {
    for (const spx_brush *earlier = brush - count; earlier < brush; earlier++) {
        if (earlier->mode != SPX_PAINT_RESET &&
            strcmp(earlier->layer.text, brush->layer.text) == 0 && !earlier->skips_unpainted) {
            return true;
        }
    }
    return false;
}

/* A brush that takes paint away from a large area visits only the tiles that are painted, and
 * those that an undo could paint. */
static spx_err weigh(const spx_edit *edit, spx_json json, spx_brush *brush, spx_brush_cost *cost) {
    const spx_scene *scene = edit->before;
    const spx_land *land = &scene->land;
    const spx_brush_cost before = *cost,
                         most = {SPX_LIMIT(PAINT_CELLS), SPX_LIMIT(PAINT_EDGE_TESTS)};
    SPX_TRY(spx_brush_weigh(brush, land->cell_m, spx_scene_cells(scene), most, cost, json.problem));
    int layer = spx_plan_layer(land->plan, brush->layer.text);
    if (cost->cells > most.cells && !adds_before(brush, json.index) &&
        only_takes_away(brush, &land->plan->layers[layer])) {
        const char *name = brush->layer.text;
        brush->skips_unpainted = true;
        SPX_TRY(spx_edit_paintable_tiles(edit, spx_value_map(name).text, &brush->only_on[0]));
        SPX_TRY(spx_edit_paintable_tiles(edit, spx_weight_map(name).text, &brush->only_on[1]));
        *cost = before;
        SPX_TRY(
            spx_brush_weigh(brush, land->cell_m, spx_scene_cells(scene), most, cost, json.problem));
    }
    if (cost->cells > most.cells) {
        double side_m = sqrt(most.cells) * land->cell_m;
        return SPX_JSON_FAIL(
            json, LIMIT_EXCEEDED,
            "The paint covers more than %.0f cells (the limit paint_cells). Paint at "
            "most %.0f m by %.0f m in one request.",
            most.cells, side_m, side_m);
    }
    if (cost->edge_tests > most.edge_tests) {
        return SPX_JSON_FAIL(
            json, LIMIT_EXCEEDED,
            "The paint crosses the same ground so often that it takes more than %.0f tests of an "
            "edge (the limit paint_edge_tests). Give fewer points, or send them in parts.",
            most.edge_tests);
    }
    return SPX_OK;
}

/* Adds what the operation takes to *cost. */
static spx_err read_operation(const spx_edit *edit, spx_json json, spx_brush *out,
                              spx_brush_cost *cost) {
    const spx_scene *scene = edit->before;
    const spx_land *land = &scene->land;
    SPX_TRY(spx_brush_read(json, spx_box_rect(spx_scene_cells(scene), land->cell_m), out));
    if (scene->generator->bands_fade_inside) {
        spx_pattern_fade_inside(&out->pattern);
    }
    int layer = spx_plan_need_layer(land->plan, spx_json_at(&json, "layer"), out->layer.text);
    if (layer >= 0 && out->mode == SPX_PAINT_RESET &&
        land->plan->layers[layer].set != SPX_SET_GRASS) {
        spx_json_fail(
            spx_json_at(&json, "mode"), SPX_ERR_INVALID_VALUE,
            "'reset' hands grass back to its link, and '%s' is no grass layer. Use 'erase'.",
            out->layer.text);
    }
    SPX_TRY(spx_json_status(json));
    return weigh(edit, json, out, cost);
}

spx_err spx_edit_paint(spx_edit *edit, spx_json body) {
    bool is_array = spx_json_is_array(body);
    size_t count = is_array ? spx_json_array(spx_json_within(body, SPX_LIMIT_OPERATIONS), 0,
                                             SPX_LIMIT(OPERATIONS))
                            : 1;
    spx_brush_cost cost = {0};
    spx_brush *brushes = spx_alloc(count, sizeof *brushes);
    if (!brushes) {
        return spx_no_memory(edit->problem);
    }
    if (is_array) {
        SPX_JSON_EACH (operation, &body) {
            read_operation(edit, operation, &brushes[operation.index], &cost);
        }
        SPX_JSON_EACH (operation, &body) {
            apply_brush(edit, operation, &brushes[operation.index]);
        }
    } else if (!read_operation(edit, body, brushes, &cost)) {
        apply_brush(edit, body, brushes);
    }
    for (size_t i = 0; i < count; i++) {
        spx_brush_free(&brushes[i]);
    }
    spx_free(brushes);
    return edit->problem->code;
}
