/* The cells of a scene's tiles, each stored once under its key, and kept while the present state,
 * the log or a snapshot in use may name it. */
#ifndef SPX_STORE_TILE_CONTENTS_H
#define SPX_STORE_TILE_CONTENTS_H

#include "core/maps/tile.h"
#include "server/store/db.h"

/* A tile as it is stored. Unpacking needs no connection, so readers do it outside their lock. */
spx_err spx_contents_get(spx_db *db, spx_tile_key key, spx_buffer *out, spx_problem *problem);

/* Checks the cells against the key. The caller releases the tile. */
spx_err spx_contents_unpack(const spx_buffer *packed, spx_tile_key key, const spx_tile **out,
                            spx_problem *problem);

spx_err spx_contents_put(spx_db *db, spx_tile_key key, const spx_tile *tile, spx_problem *problem);

/* Deletes some of what no row has named since the oldest revision that is still being read. */
spx_err spx_contents_sweep(spx_db *db, uint64_t oldest_revision, spx_problem *problem);

#endif
