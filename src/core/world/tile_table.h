/* Tiles in memory, by key. One thread fills a table, and then any may read it. */
#ifndef SPX_WORLD_TILE_TABLE_H
#define SPX_WORLD_TILE_TABLE_H

#include "core/maps/tile.h"

typedef struct spx_tile_table spx_tile_table; /* shared */

/* A copy of `from`, or empty for NULL. NULL when memory is short. */
spx_tile_table *spx_tile_table_new(const spx_tile_table *from);

/* Borrowed, or NULL. It takes a NULL table. */
const spx_tile *spx_tile_table_find(const spx_tile_table *table, spx_tile_key key);

/* Retains the tile, unless it has one of that key. False when memory is short. */
bool spx_tile_table_add(spx_tile_table *table, spx_tile_key key, const spx_tile *tile);

size_t spx_tile_table_count(const spx_tile_table *table);

#endif
