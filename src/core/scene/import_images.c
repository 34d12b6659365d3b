#include "core/scene/import_images.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/json_write.h"
#include "core/scene/layers.h"
#include "core/scene/paint.h"

static double value_at(const spx_raster *r, int32_t column, int32_t row) {
    size_t i = (size_t)(r->flip_x ? r->width - 1 - column : column);
    size_t j = (size_t)(r->flip_z ? r->height - 1 - row : row);
    double sample = r->samples[j * (size_t)r->width + i];
    return r->full > 0 ? r->low + sample / r->full * (r->high - r->low) : sample;
}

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
            sum += spx_clamp(value_at(raster, column, row), 0, 1) *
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

/* Widens the heightmap's range of heights. */
static spx_err import_terrain_tile(spx_edit *edit, const spx_raster *raster, spx_tile_id id,
                                   spx_heightmap *heightmap) {
    spx_box tile = spx_box_of_square(id.x, id.z, SPX_TILE_BITS);
    float cells[SPX_TILE_CELLS];
    for (int32_t z = tile.z0; z < tile.z1; z++) {
        for (int32_t x = tile.x0; x < tile.x1; x++) {
            /* Past the image its edge repeats, so that flat ground makes constant tiles. */
            double y_m =
                value_at(raster, SPX_MIN(x, raster->width - 1), SPX_MIN(z, raster->height - 1));
            if (fabs(y_m) > SPX_MAX_HEIGHT_M) {
                return SPX_FAIL(edit->problem, LIMIT_EXCEEDED,
                                "The sample at column %d, row %d is %g m (the limit height is %d). "
                                "Check 'format' and 'endian'.",
                                x, z, y_m, SPX_MAX_HEIGHT_M);
            }
            float cell = cells[spx_box_index(tile, x, z)] = (float)y_m + 0.0f;
            heightmap->low_m = SPX_MIN(heightmap->low_m, cell);
            heightmap->high_m = SPX_MAX(heightmap->high_m, cell);
        }
    }
    spx_tile_key key;
    SPX_TRY(spx_tile_put(edit->tiles, cells, sizeof *cells, &key, edit->problem));
    return spx_edit_tile(edit, id, spx_tile_replacement(key), tile);
}

/* Those that `within` covers. Raises *number past each of the scene's. */
static spx_err delete_heightmaps(spx_edit *edit, spx_rect within, uint64_t *number) {
    SPX_TRY(
        spx_edit_operation(edit, &(spx_operation){SPX_OPERATION_TERRAIN, .area = within}, NULL));
    spx_facts heightmaps = spx_scene_facts(edit->before, SPX_FACT_HEIGHTMAP);
    for (size_t i = 0; i < heightmaps.count; i++) {
        const spx_fact *fact = heightmaps.items[i];
        uint64_t next = strtoull(fact->name.text, NULL, 10) + 1;
        *number = SPX_MAX(*number, next);
        if (spx_rect_covers(within, fact->heightmap.rect)) {
            SPX_TRY(spx_edit_clear_map(edit, spx_heightmap_map(fact->name.text).text));
            SPX_TRY(spx_edit_fact(edit, SPX_FACT_HEIGHTMAP, fact->name.text, NULL));
        }
    }
    return SPX_OK;
}

spx_err spx_edit_import_terrain(spx_edit *edit, const spx_raster *raster, uint64_t least_number) {
    SPX_TRY(delete_heightmaps(edit, raster->rect, &least_number));
    char number[24];
    snprintf(number, sizeof number, "%010" PRIu64, least_number);
    spx_map_name map = spx_heightmap_map(number);
    spx_heightmap heightmap = {.low_m = SPX_MAX_HEIGHT_M, .high_m = -SPX_MAX_HEIGHT_M};
    spx_box tiles = spx_box_coarsen((spx_box){0, 0, raster->width, raster->height}, SPX_TILE_BITS);
    for (int32_t z = 0; z < tiles.z1; z++) {
        for (int32_t x = 0; x < tiles.x1; x++) {
            SPX_TRY(import_terrain_tile(edit, raster, (spx_tile_id){map.text, x, z}, &heightmap));
        }
    }
    spx_put_float(&edit->reply, "low", heightmap.low_m);
    spx_put_float(&edit->reply, "high", heightmap.high_m);
    heightmap.rect = raster->rect;
    heightmap.width = raster->width;
    heightmap.height = raster->height;
    const double range_m[] = {raster->low, raster->high};
    return spx_edit_heightmap(edit, number, &heightmap, raster->full > 0 ? range_m : NULL);
}

spx_err spx_edit_heightmap(spx_edit *edit, const char *number, const spx_heightmap *heightmap,
                           const double *range_m) {
    spx_buffer json = {0};
    spx_put_object(&json, NULL);
    spx_put_rect(&json, "rect", heightmap->rect);
    spx_put_integer(&json, "width", heightmap->width);
    spx_put_integer(&json, "height", heightmap->height);
    spx_put_float(&json, "low", heightmap->low_m);
    spx_put_float(&json, "high", heightmap->high_m);
    if (range_m) {
        spx_put_numbers(&json, "range", range_m, 2);
    }
    spx_end_object(&json);
    return spx_edit_fact_from(edit, SPX_FACT_HEIGHTMAP, number, &json);
}

spx_err spx_edit_delete_terrain(spx_edit *edit) {
    uint64_t number = 0;
    return delete_heightmaps(edit, SPX_EVERYWHERE, &number);
}
