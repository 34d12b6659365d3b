#include "core/scene/import_density.h"

#include <string.h>

#include "core/scene/layers.h"
#include "core/scene/paint.h"

/* Along one axis, in units of which a pixel is `cells` long and a cell is `pixels` long. */
typedef struct axis {
    int64_t pixels, cells;
} axis;

static int32_t first_pixel(axis a, int32_t cell) {
    return (int32_t)(cell * a.pixels / a.cells);
}

/* How much of the pixel lies on the cell; not above 0 once past it. */
static int64_t overlap(axis a, int32_t cell, int32_t pixel) {
    return SPX_MIN((cell + 1) * a.pixels, (pixel + 1) * a.cells) -
           SPX_MAX(cell * a.pixels, pixel * a.cells);
}

static uint16_t mean_density(const spx_raster *raster, spx_box laid, int32_t x, int32_t z) {
    axis across = {raster->width, laid.x1 - laid.x0}, down = {raster->height, laid.z1 - laid.z0};
    int32_t i = x - laid.x0, j = z - laid.z0;
    double sum = 0;
    for (int32_t row = first_pixel(down, j); overlap(down, j, row) > 0; row++) {
        for (int32_t column = first_pixel(across, i); overlap(across, i, column) > 0; column++) {
            sum += spx_clamp(spx_raster_value(raster, column, row), 0, 1) *
                   (double)(overlap(down, j, row) * overlap(across, i, column));
        }
    }
    return (uint16_t)spx_round(sum / (double)(across.pixels * down.pixels) * SPX_FULL);
}

static spx_err import_density_tile(spx_edit *edit, const spx_layer *layer, const spx_raster *raster,
                                   spx_box laid, int32_t tile_x, int32_t tile_z) {
    spx_box tile = spx_box_of_square(tile_x, tile_z, SPX_TILE_BITS);
    spx_box cells = spx_box_clip(spx_box_clip(tile, laid), spx_scene_cells(edit->before));
    uint16_t coverage[SPX_TILE_CELLS] = {0}, target[SPX_TILE_CELLS] = {0};
    for (int32_t z = cells.z0; z < cells.z1; z++) {
        for (int32_t x = cells.x0; x < cells.x1; x++) {
            coverage[spx_box_index(tile, x, z)] = SPX_FULL;
            target[spx_box_index(tile, x, z)] = mean_density(raster, laid, x, z);
        }
    }
    spx_tile_key coverage_key, target_key;
    SPX_TRY(spx_tile_put(edit->tiles, coverage, sizeof *coverage, &coverage_key, edit->problem));
    SPX_TRY(spx_tile_put(edit->tiles, target, sizeof *target, &target_key, edit->problem));
    return spx_edit_paint_tile(edit, layer, SPX_PAINT_SET, tile_x, tile_z, coverage_key, target_key,
                               cells);
}

spx_err spx_edit_import_density(spx_edit *edit, const char *name, const spx_raster *raster) {
    const spx_land *land = &edit->before->land;
    int layer = spx_scene_need_layer(edit->before, name, edit->problem);
    SPX_TRY(edit->problem->code);
    spx_box laid = spx_map_cells(raster->rect, land->cell_m);
    spx_box cells = spx_box_clip(laid, spx_scene_cells(edit->before));
    if (spx_box_area(cells) > (size_t)SPX_LIMIT(PAINT_CELLS)) {
        return SPX_FAIL(
            edit->problem, LIMIT_EXCEEDED,
            "The image would cover %zu cells (the limit paint_cells is %d). Import it in "
            "parts of at most %.0f m a side, each with its 'rect'.",
            spx_box_area(cells), SPX_LIMIT(PAINT_CELLS),
            sqrt(SPX_LIMIT(PAINT_CELLS)) * land->cell_m);
    }
    SPX_TRY(spx_edit_operation(
        edit, &(spx_operation){SPX_OPERATION_PAINT, spx_name_of(name), .area = raster->rect},
        NULL));
    spx_box tiles = spx_box_is_empty(cells) ? cells : spx_box_coarsen(cells, SPX_TILE_BITS);
    for (int32_t z = tiles.z0; z < tiles.z1; z++) {
        for (int32_t x = tiles.x0; x < tiles.x1; x++) {
            SPX_TRY(import_density_tile(edit, &land->plan->layers[layer], raster, laid, x, z));
        }
    }
    return SPX_OK;
}
