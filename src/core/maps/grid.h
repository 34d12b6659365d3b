/* A sparse grid of slots that is copied in constant time: copies share their nodes, and a change
 * duplicates only the path to its slot. This is what makes a snapshot of a scene cheap.
 *
 * Any number of threads may read a grid. One may change its own copy meanwhile. */
#ifndef SPX_MAPS_GRID_H
#define SPX_MAPS_GRID_H

#include <stdbool.h>

#include "core/base/geometry.h"
#include "core/base/hash.h"

/* Coordinates run from -SPX_GRID_EXTENT up to SPX_GRID_EXTENT. */
enum { SPX_GRID_EXTENT = 1 << 14 };
#define SPX_GRID_ALL \
    ((spx_box){-SPX_GRID_EXTENT, -SPX_GRID_EXTENT, SPX_GRID_EXTENT, SPX_GRID_EXTENT})

/* Zeroed is empty. */
typedef struct spx_slot {
    spx_digest key;
    const void *shared; /* NULL, or starts with a spx_shared, which the grid retains */
} spx_slot;

/* Zeroed is empty, and an empty grid has no root. */
typedef struct spx_grid {
    struct spx_grid_node *root;
} spx_grid;

spx_grid spx_grid_copy(spx_grid grid);
void spx_grid_free(spx_grid *grid);

/* Empty outside the extent. */
spx_slot spx_grid_get(spx_grid grid, int32_t x, int32_t z);

/* False, with the slot as it was, when memory is short. */
bool spx_grid_set(spx_grid *grid, int32_t x, int32_t z, spx_slot slot);

/* Returns false to stop. */
typedef bool (*spx_grid_visitor)(void *user, int32_t x, int32_t z, spx_slot slot);

/* Visits the filled slots in the box, in an order that depends on their places alone. Returns
 * false if the visitor stopped it. */
bool spx_grid_visit(spx_grid grid, spx_box box, spx_grid_visitor visit, void *user);

#endif
