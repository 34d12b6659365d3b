#include "core/world/memory_world.h"

#include <assert.h>

/* So many new tiles, most of which no map names any more, are let pile up: about 4 MiB. */
enum { MOST_NEW_TILES = 512 };

static void destroy(void *self) {
    const spx_memory_world *w = self;
    spx_release(w->world.scene);
    spx_release(w->old_tiles);
    spx_release(w->new_tiles);
}

static const spx_tile *find_tile(const spx_memory_world *w, spx_tile_key key) {
    const spx_tile *tile = spx_tile_table_find(w->new_tiles, key);
    tile = tile ? tile : spx_tile_table_find(w->old_tiles, key);
    assert(tile);
    return tile;
}

static spx_err get_tile(void *user, spx_tile_key key, const spx_tile **out, spx_problem *problem) {
    (void)problem;
    *out = spx_retain(find_tile(user, key));
    return SPX_OK;
}

static spx_err put_tile(void *user, spx_tile_key key, const spx_tile *tile, spx_problem *problem) {
    const spx_memory_world *w = user;
    return spx_tile_table_add(w->new_tiles, key, tile) ? SPX_OK : spx_no_memory(problem);
}

typedef struct gathering {
    const spx_memory_world *from;
    spx_tile_table *into;
} gathering;

static bool gather_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)x, (void)z;
    const gathering *g = user;
    return spx_tile_is_constant(slot.key) ||
           spx_tile_table_add(g->into, slot.key, find_tile(g->from, slot.key));
}

static spx_err drop_unused_tiles(spx_memory_world *w, spx_problem *problem) {
    const spx_scene *scene = w->world.scene;
    gathering g = {w, spx_tile_table_new(NULL)};
    bool done = g.into != NULL;
    for (size_t i = 0; i < scene->maps.count && done; i++) {
        done = spx_grid_visit(scene->maps.items[i].tiles, SPX_GRID_ALL, gather_tile, &g);
    }
    spx_release(w->old_tiles);
    spx_release(w->new_tiles);
    w->old_tiles = g.into;
    w->new_tiles = NULL;
    return done ? SPX_OK : spx_no_memory(problem);
}

/* `before` is NULL for a first world. */
static spx_err make(const spx_memory_world *before, const spx_grower *grower,
                    const spx_biome_provider *provider, spx_world_change change, void *user,
                    spx_memory_world **out, spx_rect *out_dirty, spx_problem *problem) {
    *out = NULL;
    spx_memory_world *w = spx_shared_new(sizeof *w, destroy);
    if (!w || !(w->new_tiles = spx_tile_table_new(before ? before->new_tiles : NULL))) {
        spx_release(w);
        return spx_no_memory(problem);
    }
    w->old_tiles = before ? spx_retain(before->old_tiles) : NULL;
    w->store = (spx_tile_store){w, get_tile, put_tile};
    spx_edit edit;
    spx_edit_def def = {.before = before ? before->world.scene : NULL,
                        .tiles = &w->store,
                        .provider = provider,
                        .problem = problem};
    spx_err err = spx_edit_begin(&edit, &def);
    err = err ? err : change(user, &edit);
    err = err ? err : spx_edit_finish(&edit, out_dirty);
    spx_buffer_free(&edit.reply);
    w->world = spx_world_of(edit.draft, &w->store, grower);
    w->store.put = NULL;
    if (!err && spx_tile_table_count(w->new_tiles) > MOST_NEW_TILES) {
        err = drop_unused_tiles(w, problem);
    }
    if (err) {
        spx_release(w);
        return err;
    }
    *out = w;
    return SPX_OK;
}

static spx_err apply_source(void *user, spx_edit *edit) {
    return spx_source_apply(user, edit);
}

spx_err spx_memory_world_make(const spx_source *source, const spx_biome_provider *provider,
                              const spx_grower *grower, const spx_memory_world **out,
                              spx_problem *problem) {
    *out = NULL;
    spx_memory_world *made;
    spx_rect dirty;
    if (!make(NULL, grower, provider, apply_source, (void *)source, &made, &dirty, problem) &&
        !spx_wind_make_steady(spx_source_wind(source), &made->wind, problem)) {
        *out = spx_retain(made);
    }
    spx_release(made);
    return problem->code;
}

spx_err spx_memory_world_read(const void *text, size_t size, const spx_biome_provider *provider,
                              const spx_grower *grower, const spx_memory_world **out,
                              spx_problem *problem) {
    *out = NULL;
    spx_source *source;
    SPX_TRY(spx_source_read(text, size, provider, NULL, &source, problem));
    spx_err err = spx_memory_world_make(source, provider, grower, out, problem);
    spx_source_free(source);
    return err;
}

spx_err spx_memory_world_edit(const spx_memory_world *before, const spx_biome_provider *provider,
                              spx_world_change change, void *user, const spx_memory_world **out,
                              spx_rect *out_dirty, spx_problem *problem) {
    spx_memory_world *made;
    if (!make(before, before->world.grower, provider, change, user, &made, out_dirty, problem)) {
        made->wind = before->wind;
    }
    *out = made;
    return problem->code;
}
