#include "server/service/open_scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/service/log.h"
#include "server/service/tile_store.h"
#include "server/store/scene_file.h"

static void destroy_open_scene(void *self) {
    spx_open_scene *open_scene = self;
    uv_mutex_destroy(&open_scene->lock);
    uv_mutex_destroy(&open_scene->reader_lock);
    uv_cond_destroy(&open_scene->batch_ended);
    spx_wind_rooms_free(&open_scene->wind_rooms);
    spx_release(open_scene->losses[0]);
    spx_release(open_scene->losses[1]);
    spx_free(open_scene->creation);
    spx_free(open_scene->pins.items);
    spx_free(open_scene->running_keys.items);
}

spx_open_scene *spx_open_scene_new(const spx_server_context *context, const char *name) {
    spx_open_scene *open_scene = spx_shared_new(sizeof *open_scene, destroy_open_scene);
    if (open_scene) {
        open_scene->context = context;
        open_scene->name = spx_name_of(name);
        spx_wind_rooms_init(&open_scene->wind_rooms, name, context->clock);
        open_scene->tiles = spx_tiles_for_reading(open_scene);
        uv_mutex_init(&open_scene->lock);
        uv_mutex_init(&open_scene->reader_lock);
        uv_cond_init(&open_scene->batch_ended);
    }
    return open_scene;
}

static void destroy_snapshot(void *self) {
    spx_snapshot *snapshot = self;
    spx_open_scene *open_scene = snapshot->open_scene;
    uv_mutex_lock(&open_scene->lock);
    *(snapshot->previous ? &snapshot->previous->next : &open_scene->snapshots) = snapshot->next;
    if (snapshot->next) {
        snapshot->next->previous = snapshot->previous;
    }
    uv_mutex_unlock(&open_scene->lock);
    spx_release(snapshot->world.scene);
    spx_release(open_scene);
}

const spx_snapshot *spx_snapshot_new(spx_open_scene *open_scene, const spx_scene *scene,
                                     uint64_t revision) {
    spx_snapshot *snapshot = spx_shared_new(sizeof *snapshot, destroy_snapshot);
    if (!snapshot) {
        return NULL;
    }
    snapshot->open_scene = spx_retain(open_scene);
    snapshot->world =
        spx_world_of(spx_retain(scene), &open_scene->tiles, &open_scene->context->grower);
    snapshot->revision = revision;
    uv_mutex_lock(&open_scene->lock);
    snapshot->next = open_scene->snapshots;
    if (snapshot->next) {
        snapshot->next->previous = snapshot;
    }
    open_scene->snapshots = snapshot;
    uv_mutex_unlock(&open_scene->lock);
    return snapshot;
}

typedef struct loading {
    spx_open_scene *open_scene;
    spx_scene *draft;
    spx_problem *problem;
} loading;

static spx_err load_fact(void *user, const char *kind, const char *name, const char *json) {
    const loading *l = user;
    spx_fact_kind known;
    return spx_fact_kind_find(kind, &known)
               ? spx_scene_set_fact(l->draft, known, name, json, l->problem)
               : SPX_FAIL(l->problem, INVALID_VALUE, "It has a fact of the kind '%.32s'.", kind);
}

static spx_err load_tile(void *user, const char *map, int32_t x, int32_t z, spx_tile_key key) {
    const loading *l = user;
    return spx_scene_set_tile(l->draft, map, x, z, key, l->problem);
}

static spx_err load_change(void *user, const spx_log_row *row) {
    ((spx_open_scene *)user)->feed[row->change.revision % SPX_FEED_LENGTH] = row->change;
    return SPX_OK;
}

static spx_err load_values(spx_open_scene *open_scene, spx_problem *problem) {
    spx_buffer uid = {0}, creation = {0};
    spx_db_get(open_scene->writer, "uid", &uid, problem);
    spx_db_get(open_scene->writer, "creation", &creation, problem);
    snprintf(open_scene->uid.text, sizeof open_scene->uid.text, "%s", spx_buffer_text(&uid));
    open_scene->creation = spx_duplicate(spx_buffer_text(&creation));
    if (!open_scene->creation) {
        spx_no_memory(problem);
    }
    spx_buffer_free(&uid);
    spx_buffer_free(&creation);
    return problem->code;
}

static spx_err load_all(loading *l) {
    spx_open_scene *open_scene = l->open_scene;
    uint64_t revision;
    SPX_TRY(spx_scene_file_revision(open_scene->writer, &revision, l->problem));
    SPX_TRY(load_values(open_scene, l->problem));
    SPX_TRY(spx_log_visit(open_scene->writer, revision, revision, NULL, SPX_FEED_LENGTH,
                          load_change, open_scene, l->problem));
    SPX_TRY(spx_scene_file_load(open_scene->writer, &(spx_scene_loader){l, load_fact, load_tile},
                                l->problem));
    SPX_TRY(spx_scene_resolve(l->draft, spx_biome_library_provider(open_scene->context->library),
                              l->problem));
    open_scene->present = spx_snapshot_new(open_scene, l->draft, revision);
    return open_scene->present ? SPX_OK : spx_no_memory(l->problem);
}

static spx_err load_wind(spx_open_scene *open_scene, const spx_folder *folder,
                         spx_problem *problem) {
    spx_path path = spx_folder_wind(folder, open_scene->name.text);
    SPX_TRY(spx_wind_rooms_open(&open_scene->wind_rooms, path.text, NULL, problem));
    spx_buffer wind = {0};
    if (!spx_db_get(open_scene->writer, SPX_WIND_OF_EDIT, &wind, problem) && wind.size) {
        spx_wind_rooms_catch_up(&open_scene->wind_rooms, spx_buffer_text(&wind), problem);
    }
    spx_buffer_free(&wind);
    return problem->code;
}

static spx_err load_losses(spx_open_scene *open_scene, spx_problem *problem) {
    const spx_db *files[] = {open_scene->writer, open_scene->wind_rooms.db};
    for (size_t i = 0; i < SPX_COUNT(files); i++) {
        SPX_TRY(spx_db_loss(files[i], &open_scene->losses[i], problem));
        if (spx_loss_warning(open_scene->losses[i])) {
            spx_log_line(SPX_LOG_ERROR, "storage", "%s", open_scene->losses[i]->warning);
        }
    }
    return SPX_OK;
}

spx_err spx_open_scene_load(spx_open_scene *open_scene, const spx_folder *folder,
                            spx_problem *problem) {
    const char *name = open_scene->name.text;
    SPX_TRY(spx_scene_file_open(spx_folder_scene(folder, name).text, name, &open_scene->writer,
                                &open_scene->reader, problem));
    spx_problem cause = {0};
    loading l = {open_scene, spx_scene_draft(NULL), &cause};
    spx_err err = l.draft ? load_all(&l) : spx_no_memory(&cause);
    spx_release(l.draft);
    if (err && spx_err_status(err) < 500) { /* no request is at fault, so the file is damaged */
        return SPX_FAIL(
            problem, DAMAGED,
            "The file of the scene '%s' is damaged, and has been left as it is. Restore it "
            "from a backup. (%.300s)",
            name, cause.detail);
    }
    *problem = cause;
    SPX_TRY(err);
    SPX_TRY(load_wind(open_scene, folder, problem));
    return load_losses(open_scene, problem);
}

spx_err spx_revision_check(const char *what, uint64_t actual, int64_t wanted,
                           spx_problem *problem) {
    if (wanted >= 0 && (uint64_t)wanted != actual) {
        return SPX_FAIL(problem, REVISION_MISMATCH,
                        "The %s is at revision %" PRIu64 ", not %" PRId64
                        ". Read it again, and retry.",
                        what, actual, wanted);
    }
    return SPX_OK;
}

spx_err spx_snapshot_check_revision(const spx_snapshot *snapshot, int64_t revision,
                                    spx_problem *problem) {
    return spx_revision_check("scene", snapshot->revision, revision, problem);
}

spx_err spx_open_scene_close_at(spx_open_scene *open_scene, int64_t revision,
                                spx_problem *problem) {
    uv_mutex_lock(&open_scene->lock);
    while (open_scene->is_led) {
        uv_cond_wait(&open_scene->batch_ended, &open_scene->lock);
    }
    const spx_snapshot *present = open_scene->present;
    spx_err err = present ? spx_snapshot_check_revision(present, revision, problem) : SPX_OK;
    open_scene->present = err ? present : NULL;
    uv_mutex_unlock(&open_scene->lock);
    SPX_TRY(err);
    spx_release(present);
    spx_open_scene_expire_pins(open_scene, HUGE_VAL);
    spx_wind_rooms_close(&open_scene->wind_rooms);

    uv_mutex_lock(&open_scene->reader_lock);
    spx_db_close(open_scene->reader);
    open_scene->reader = NULL;
    uv_mutex_unlock(&open_scene->reader_lock);
    spx_db_close(open_scene->writer);
    open_scene->writer = NULL;
    return SPX_OK;
}

void spx_open_scene_dispose(spx_open_scene *open_scene) {
    if (open_scene) {
        spx_open_scene_close_at(open_scene, -1, &(spx_problem){0});
        spx_release(open_scene);
    }
}

/* Each snapshot holds the open scene. Its own snapshots are asked first: with the lock held they
 * can gain no holder, so nobody can trade one for the open scene between the two questions. */
bool spx_open_scene_may_close(spx_open_scene *open_scene) {
    uv_mutex_lock(&open_scene->lock);
    bool is_idle = open_scene->present && spx_shared_is_sole(open_scene->present);
    size_t holders = 2;
    for (size_t i = 0; i < SPX_COUNT(open_scene->recent); i++) {
        holders += open_scene->recent[i].snapshot != NULL;
        is_idle &=
            !open_scene->recent[i].snapshot || spx_shared_is_sole(open_scene->recent[i].snapshot);
    }
    is_idle &= atomic_load(&open_scene->shared.holders) == holders;
    bool may_close = is_idle && !spx_db_is_damaged(open_scene->writer) &&
                     !spx_db_is_damaged(open_scene->wind_rooms.db);
    uv_mutex_unlock(&open_scene->lock);
    return may_close;
}

void spx_open_scene_flush_idle_log(spx_open_scene *open_scene) {
    uv_mutex_lock(&open_scene->lock);
    if (open_scene->present && !open_scene->is_led && spx_db_has_idle_log(open_scene->writer)) {
        open_scene->is_led = true;
        uv_mutex_unlock(&open_scene->lock);
        spx_db_flush_idle_log(open_scene->writer);
        uv_mutex_lock(&open_scene->lock);
        open_scene->is_led = false;
        uv_cond_broadcast(&open_scene->batch_ended);
    }
    uv_mutex_unlock(&open_scene->lock);
}

void spx_open_scene_announce(const spx_open_scene *open_scene) {
    if (open_scene->context->on_change) {
        open_scene->context->on_change(open_scene->context->user);
    }
}

spx_err spx_open_scene_gone(const spx_open_scene *open_scene, spx_problem *problem) {
    return SPX_FAIL(problem, NOT_FOUND, "The scene '%s' has just been deleted.",
                    open_scene->name.text);
}

spx_err spx_open_scene_snapshot(spx_open_scene *open_scene, const spx_snapshot **out,
                                spx_problem *problem) {
    uv_mutex_lock(&open_scene->lock);
    *out = spx_retain(open_scene->present);
    uv_mutex_unlock(&open_scene->lock);
    return *out ? SPX_OK : spx_open_scene_gone(open_scene, problem);
}

spx_open_scene_state spx_open_scene_now(spx_open_scene *open_scene) {
    uv_mutex_lock(&open_scene->lock);
    spx_open_scene_state state = {open_scene->present != NULL,
                                  open_scene->present ? open_scene->present->revision : 0};
    uv_mutex_unlock(&open_scene->lock);
    return state;
}

bool spx_open_scene_change(spx_open_scene *open_scene, uint64_t revision, spx_change *out) {
    uv_mutex_lock(&open_scene->lock);
    *out = open_scene->feed[revision % SPX_FEED_LENGTH];
    uv_mutex_unlock(&open_scene->lock);
    return out->revision == revision;
}

spx_err spx_open_scene_history(spx_open_scene *open_scene, uint64_t as_of, uint64_t newest,
                               const char *author, size_t most, spx_log_visitor visit, void *user,
                               spx_problem *problem) {
    uv_mutex_lock(&open_scene->reader_lock);
    spx_err err = open_scene->reader ? spx_log_visit(open_scene->reader, as_of, newest, author,
                                                     most, visit, user, problem)
                                     : spx_open_scene_gone(open_scene, problem);
    uv_mutex_unlock(&open_scene->reader_lock);
    return err;
}

void spx_open_scene_warnings(const spx_open_scene *open_scene, const char *out[static 2]) {
    for (size_t i = 0; i < SPX_COUNT(open_scene->losses); i++) {
        out[i] = spx_loss_warning(open_scene->losses[i]) ? open_scene->losses[i]->warning : NULL;
    }
}
