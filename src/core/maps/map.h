/* Density maps: a grid whose slots hold the keys of tiles. Cell (i, j) covers [i, i + 1) by
 * [j, j + 1) cell sizes, and is even within itself. Unpainted ground takes no room. */
#ifndef SPX_MAPS_MAP_H
#define SPX_MAPS_MAP_H

#include "core/maps/grid.h"
#include "core/maps/tile.h"

/* The cells that a rect overlaps. An edge that rounding has put a hair over a cell's, as with 3 m
 * in cells of 0.3, takes in no more. */
static inline spx_box spx_map_cells(spx_rect rect, double cell_m) {
    return spx_rect_squares(spx_rect_grow(rect, -1e-7), cell_m);
}

/* Which cells to read: every crossing of these columns and rows. Each list never falls. */
typedef struct spx_probe {
    const int32_t *columns, *rows;
    size_t width, height;
} spx_probe;

/* Fills `out` with width x height cells, row-major. */
spx_err spx_map_read(spx_grid map, const spx_tile_store *store, const spx_probe *probe,
                     uint16_t *out, spx_problem *problem);

/* Whether any tile that holds one of these cells is painted. */
bool spx_map_is_painted(spx_grid map, spx_box cells);

/* No less than the sum of these cells, each from 0 to 1. Reads no tile. */
double spx_map_estimate(spx_grid map, spx_box cells);

/* Takes in the tiles that hold these cells. */
void spx_map_digest(spx_grid map, spx_box cells, spx_digest *digest);

/* Gives each cell of a tile the mean of the square of cells within `radius` of it. `around` is the
 * tile with that margin on each side. */
void spx_map_blur(const uint16_t *around, int radius, uint16_t out[static SPX_TILE_CELLS]);

#endif
