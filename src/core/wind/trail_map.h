/* The trail map of proto/trample.md: which way, and how far, the plants around one place have been
 * pushed over. Places are finite, and within 1e9 m.
 *
 * Invariants: the world's cell (i, j) is at column i and row j, each modulo the side, so moving the
 * map copies nothing. No push is longer than 1, and `texels` always shows `pushes`. */
#ifndef SPX_WIND_TRAIL_MAP_H
#define SPX_WIND_TRAIL_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/geometry.h"

enum { SPX_TRAIL_CELLS = 256, SPX_TRAIL_RUN_CELLS = 8 };

/* A plain value of 640 KiB. */
typedef struct spx_trail_map {
    double cell_m;
    int64_t first_x, first_z; /* the least cell that it holds */
    bool has_trail;           /* if not, every push is 0 */
    /* A bit for each run of cells in a row. Where it is clear, their pushes are 0. */
    uint32_t pressed_runs[SPX_TRAIL_CELLS];
    float pushes[SPX_TRAIL_CELLS][SPX_TRAIL_CELLS][2];
    uint8_t texels[SPX_TRAIL_CELLS][SPX_TRAIL_CELLS][2];
} spx_trail_map;

/* Empty, and centred on the origin. */
void spx_trail_map_init(spx_trail_map *map, double cell_m);

/* Forgets the cells that this leaves behind. */
void spx_trail_map_move(spx_trail_map *map, spx_point centre_m);

spx_point spx_trail_map_centre_m(const spx_trail_map *map);

/* Shortens every push by `amount`. */
void spx_trail_map_recover(spx_trail_map *map, double amount);

/* Pushes over what a ball crosses on its way between two places. Over 8 m it has jumped, and
 * presses only where it lands. */
void spx_trail_map_press(spx_trail_map *map, spx_point from_m, spx_point to_m, double radius_m);

#endif
