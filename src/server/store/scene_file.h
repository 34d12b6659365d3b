/* A scene's file, and the present state that it holds. Its log is in server/store/edit_log.h,
 * server/store/edit_log_effects.h and server/store/edit_log_operations.h, and its tiles' cells in
 * server/store/tile_contents.h. docs/architecture.md has the reasons.
 *
 * Throughout the store, a visitor that fails fills the same problem as the function it was given
 * to. */
#ifndef SPX_STORE_SCENE_FILE_H
#define SPX_STORE_SCENE_FILE_H

#include "core/maps/tile.h"
#include "server/store/db.h"

spx_err spx_scene_file_create(const char *path, const char *name, spx_db **out,
                              spx_problem *problem);

/* All writes go through one connection. The other only reads, and sees what has been committed. */
spx_err spx_scene_file_open(const char *path, const char *name, spx_db **out_writer,
                            spx_db **out_reader, spx_problem *problem);

/* For a process that only reads. */
spx_err spx_scene_file_read(const char *path, const char *name, spx_db **out, spx_problem *problem);

spx_err spx_scene_file_revision(spx_db *db, uint64_t *out, spx_problem *problem);

/* Call it before writing anything else of that revision. */
spx_err spx_scene_file_set_revision(spx_db *db, uint64_t revision, spx_problem *problem);

/* NULL `json`, or the unpainted tile, deletes. */
spx_err spx_scene_file_put_fact(spx_db *db, const char *kind, const char *name, const char *json,
                                spx_problem *problem);
spx_err spx_scene_file_put_tile(spx_db *db, const char *map, int32_t x, int32_t z, spx_tile_key key,
                                spx_problem *problem);

typedef struct spx_scene_loader {
    void *user;
    spx_err (*fact)(void *user, const char *kind, const char *name, const char *json);
    spx_err (*tile)(void *user, const char *map, int32_t x, int32_t z, spx_tile_key key);
} spx_scene_loader;

/* Reads the present state alone: no history, and no cells. */
spx_err spx_scene_file_load(spx_db *db, const spx_scene_loader *loader, spx_problem *problem);

#endif
