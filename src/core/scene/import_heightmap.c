#include "core/scene/import_heightmap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/json_write.h"

/* Widens the heightmap's range of heights. */
static spx_err import_terrain_tile(spx_edit *edit, const spx_raster *raster, spx_tile_id id,
                                   spx_heightmap *heightmap) {
    spx_box tile = spx_box_of_square(id.x, id.z, SPX_TILE_BITS);
    float cells[SPX_TILE_CELLS];
    for (int32_t z = tile.z0; z < tile.z1; z++) {
        for (int32_t x = tile.x0; x < tile.x1; x++) {
            /* Past the image its edge repeats, so that flat ground makes constant tiles. */
            double y_m = spx_raster_value(raster, SPX_MIN(x, raster->width - 1),
                                          SPX_MIN(z, raster->height - 1));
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
