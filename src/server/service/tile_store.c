#include "server/service/tile_store.h"

#include "server/store/tile_contents.h"

/* A tile is far quicker to read again than a bin is to grow, so it is only ever in passing use. */
static void remember(const spx_open_scene *open_scene, spx_tile_key key, const spx_tile *tile) {
    spx_cache_put_for(open_scene->context->grower.cache, SPX_USE_PASSING, key, tile,
                      sizeof *tile + tile->cell_bytes * SPX_TILE_CELLS);
}

static spx_err fetch_committed(spx_open_scene *open_scene, spx_tile_key key, spx_buffer *out,
                               spx_problem *problem) {
    uv_mutex_lock(&open_scene->reader_lock);
    spx_err err = open_scene->reader ? spx_contents_get(open_scene->reader, key, out, problem)
                                     : spx_open_scene_gone(open_scene, problem);
    uv_mutex_unlock(&open_scene->reader_lock);
    return err;
}

static spx_err get(spx_open_scene *open_scene, bool is_editing, spx_tile_key key,
                   const spx_tile **out, spx_problem *problem) {
    *out = spx_cache_get_for(open_scene->context->grower.cache, SPX_USE_PASSING, key);
    if (*out) {
        return SPX_OK;
    }
    spx_buffer packed = {0};
    spx_err err = is_editing ? spx_contents_get(open_scene->writer, key, &packed, problem)
                             : fetch_committed(open_scene, key, &packed, problem);
    err = err ? err : spx_contents_unpack(&packed, key, out, problem);
    spx_buffer_free(&packed);
    if (*out) {
        remember(open_scene, key, *out);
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
    const spx_open_scene *open_scene = user;
    remember(open_scene, key, tile);
    return spx_contents_put(open_scene->writer, key, tile, problem);
}

spx_tile_store spx_tiles_for_reading(spx_open_scene *open_scene) {
    return (spx_tile_store){open_scene, get_for_reading, NULL};
}

spx_tile_store spx_tiles_for_editing(spx_open_scene *open_scene) {
    return (spx_tile_store){open_scene, get_for_editing, put};
}
