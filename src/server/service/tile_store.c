#include "server/service/tile_store.h"

#include "server/store/tile_contents.h"

/* A tile is far quicker to read again than a bin is to grow, so it is only ever in passing use. */
static void remember(const spx_level *level, spx_tile_key key, const spx_tile *tile) {
    spx_cache_put_for(level->commons->cache, SPX_USE_PASSING, key, tile,
                      sizeof *tile + tile->cell_bytes * SPX_TILE_CELLS);
}

static spx_err fetch_committed(spx_level *level, spx_tile_key key, spx_buffer *out,
                               spx_problem *problem) {
    pthread_mutex_lock(&level->reader_lock);
    spx_err err = level->reader ? spx_contents_get(level->reader, key, out, problem)
                                : spx_level_gone(level, problem);
    pthread_mutex_unlock(&level->reader_lock);
    return err;
}

static spx_err get(spx_level *level, bool is_editing, spx_tile_key key, const spx_tile **out,
                   spx_problem *problem) {
    *out = spx_cache_get_for(level->commons->cache, SPX_USE_PASSING, key);
    if (*out) {
        return SPX_OK;
    }
    spx_buffer packed = {0};
    spx_err err = is_editing ? spx_contents_get(level->writer, key, &packed, problem)
                             : fetch_committed(level, key, &packed, problem);
    err = err ? err : spx_contents_unpack(&packed, key, out, problem);
    spx_buffer_free(&packed);
    if (*out) {
        remember(level, key, *out);
    }
    return err;
}

static spx_err get_for_reading(void *user, spx_tile_key key, const spx_tile **out,
                               spx_problem *problem) {
    return get(user, false, key, out, problem);
}

static spx_err get_for_editing(void *user, spx_tile_key key, const spx_tile **out,
                               spx_problem *problem) {
    return get(user, true, key, out, problem);
}

static spx_err put(void *user, spx_tile_key key, const spx_tile *tile, spx_problem *problem) {
    const spx_level *level = user;
    remember(level, key, tile);
    return spx_contents_put(level->writer, key, tile, problem);
}

spx_tile_store spx_tiles_for_reading(spx_level *level) {
    return (spx_tile_store){level, get_for_reading, NULL};
}

spx_tile_store spx_tiles_for_editing(spx_level *level) {
    return (spx_tile_store){level, get_for_editing, put};
}
