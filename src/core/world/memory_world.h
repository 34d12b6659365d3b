/* A world that is all in memory, with no file and no history. It is immutable and shared. An edit
 * makes another, which shares all that the edit left alone, so growth of the old one may go on. */
#ifndef SPX_WORLD_MEMORY_WORLD_H
#define SPX_WORLD_MEMORY_WORLD_H

#include "core/source/source.h"
#include "core/world/tile_table.h"
#include "core/world/world.h"

typedef struct spx_memory_world {
    spx_shared shared;
    spx_world world;
    spx_wind wind; /* the source file's, steady from time 0 */

    /* Its own. An edit copies only the second table, which is kept small. */
    spx_tile_store store;
    const spx_tile_table *old_tiles;
    spx_tile_table *new_tiles;
} spx_memory_world;

/* From a source file. The grower must outlive it, and all that are made from it. */
spx_err spx_memory_world_read(const void *text, size_t size, const spx_biome_provider *provider,
                              const spx_grower *grower, const spx_memory_world **out,
                              spx_problem *problem);

/* The same from a file that has been read already, with the same provider. */
spx_err spx_memory_world_make(const spx_source *source, const spx_biome_provider *provider,
                              const spx_grower *grower, const spx_memory_world **out,
                              spx_problem *problem);

/* Calls such as spx_edit_paint. */
typedef spx_err (*spx_world_change)(void *user, spx_edit *edit);

/* The rect is where instances may have changed, and empty if nowhere. */
spx_err spx_memory_world_edit(const spx_memory_world *before, const spx_biome_provider *provider,
                              spx_world_change change, void *user, const spx_memory_world **out,
                              spx_rect *out_dirty, spx_problem *problem);

#endif
