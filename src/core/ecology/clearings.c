#include "core/ecology/clearings.h"

#define SQUARE_M 8.0

static void add_roots(spx_root_field *root_field, const spx_clearing *clearing, spx_box square) {
    spx_box cells = spx_box_clip(spx_box_coarsen(square, SPX_ROOT_FIELD_BITS), root_field->cells);
    for (int32_t z = cells.z0; z < cells.z1; z++) {
        for (int32_t x = cells.x0; x < cells.x1; x++) {
            spx_point centre = {(x + 0.5) * SPX_ROOT_CELL_M, (z + 0.5) * SPX_ROOT_CELL_M};
            double outside_m = -spx_outline_depth(&clearing->outline, centre);
            float share = (float)SPX_MAX(outside_m, 0) / clearing->object->roots_m;
            spx_root_field_add(&root_field->ground[spx_box_index(root_field->cells, x, z)],
                               share * share);
        }
    }
}

static bool is_clear_of(const spx_outline *outline) {
    return outline->is_even && outline->even_m < 0;
}

static bool add_to_square(spx_clearings *clearings, const spx_clearing *whole, int32_t x, int32_t z,
                          spx_root_field *root_field, spx_arena *arena) {
    spx_box square = spx_box_of_square(x, z, SPX_SQUARE_BITS);
    spx_outline outline;
    if (!spx_outline_narrow(&whole->outline, spx_box_rect(square, 1.0 / SPX_LATTICE), arena,
                            &outline)) {
        return false;
    }
    if (is_clear_of(&outline)) {
        return true;
    }
    spx_clearing *clearing = spx_arena_alloc(arena, 1, sizeof *clearing);
    if (!clearing) {
        return false;
    }
    const spx_clearing **first = &clearings->firsts[spx_box_index(clearings->squares, x, z)];
    *clearing = (spx_clearing){whole->object, outline, *first};
    *first = clearing;
    if (whole->object->roots_m > 0) {
        add_roots(root_field, clearing, square);
    }
    return true;
}

bool spx_clearings_add(spx_clearings *clearings, const spx_object *object,
                       spx_root_field *root_field, spx_arena *arena) {
    spx_box squares = spx_box_clip(spx_rect_squares(object->bounds, SQUARE_M), clearings->squares);
    if (spx_box_is_empty(squares)) {
        return true;
    }
    if (!clearings->firsts) {
        clearings->firsts =
            spx_arena_alloc(arena, spx_box_area(clearings->squares), sizeof *clearings->firsts);
    }
    double felt_m = object->bounds.x1 - object->shape.bounds.x1;
    spx_outline outline = spx_outline_of(&object->shape, -felt_m, 1.0 / SPX_LATTICE);
    spx_clearing whole = {.object = object};
    if (!clearings->firsts ||
        !spx_outline_narrow(&outline, spx_box_rect(squares, SQUARE_M), arena, &whole.outline)) {
        return false;
    }
    for (int32_t z = squares.z0; z < squares.z1 && !is_clear_of(&whole.outline); z++) {
        for (int32_t x = squares.x0; x < squares.x1; x++) {
            if (!add_to_square(clearings, &whole, x, z, root_field, arena)) {
                return false;
            }
        }
    }
    return true;
}

float spx_clearing_weight(const spx_clearing *list, spx_stratum stratum, int32_t x, int32_t z,
                          const spx_object **out_object) {
    float least = 1;
    for (; list && least > 0; list = list->next) {
        const spx_object *object = list->object;
        double beyond_m =
            -spx_outline_depth(&list->outline, spx_lattice_point(x, z)) - object->margin_m[stratum];
        float weight = beyond_m < object->soft_edge_m && beyond_m > 0
                           ? spx_smoothstep((float)beyond_m / object->soft_edge_m)
                           : (float)(beyond_m > 0);
        if (weight < least) {
            least = weight;
            *out_object = object;
        }
    }
    return least;
}
