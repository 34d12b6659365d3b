#include "server/service/open_scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/service/log.h"
#include "server/service/tile_store.h"
#include "server/store/scene_file.h"

static void destroy_level(void *self) {
    spx_level *level = self;
    pthread_mutex_destroy(&level->lock);
    pthread_mutex_destroy(&level->reader_lock);
    pthread_cond_destroy(&level->turn_ended);
    spx_desk_free(&level->desk);
    spx_release(level->losses[0]);
    spx_release(level->losses[1]);
    spx_free(level->creation);
    spx_free(level->pins.items);
    spx_free(level->running_keys.items);
}

spx_level *spx_level_new(const spx_commons *commons, const char *name) {
    spx_level *level = spx_shared_new(sizeof *level, destroy_level);
    if (level) {
        level->commons = commons;
        level->name = spx_name_of(name);
        spx_desk_init(&level->desk, name, commons->clock);
        level->tiles = spx_tiles_for_reading(level);
        pthread_mutex_init(&level->lock, NULL);
        pthread_mutex_init(&level->reader_lock, NULL);
        pthread_cond_init(&level->turn_ended, NULL);
    }
    return level;
}

static void destroy_view(void *self) {
    spx_view *view = self;
    spx_level *level = view->level;
    pthread_mutex_lock(&level->lock);
    *(view->previous ? &view->previous->next : &level->views) = view->next;
    if (view->next) {
        view->next->previous = view->previous;
    }
    pthread_mutex_unlock(&level->lock);
    spx_release(view->scene);
    spx_release(level);
}

const spx_view *spx_view_new(spx_level *level, const spx_scene *scene, uint64_t revision) {
    spx_view *view = spx_shared_new(sizeof *view, destroy_view);
    if (!view) {
        return NULL;
    }
    view->level = spx_retain(level);
    view->scene = spx_retain(scene);
    view->revision = revision;
    static atomic_uint_fast64_t views_made;
    view->serial = ++views_made;
    view->tiles = &level->tiles;
    pthread_mutex_lock(&level->lock);
    view->next = level->views;
    if (view->next) {
        view->next->previous = view;
    }
    level->views = view;
    pthread_mutex_unlock(&level->lock);
    return view;
}

typedef struct loading {
    spx_level *level;
    spx_scene *draft;
    spx_problem *problem;
} loading;

static spx_err load_fact(void *user, const char *kind, const char *name, const char *json) {
    const loading *l = user;
    int index = spx_words_find(SPX_FACT_KINDS, kind);
    return index < 0
               ? SPX_FAIL(l->problem, INVALID_VALUE, "It has a fact of the kind '%.32s'.", kind)
               : spx_scene_set_fact(l->draft, (spx_fact_kind)index, name, json, l->problem);
}

static spx_err load_tile(void *user, const char *map, int32_t x, int32_t z, spx_tile_key key) {
    const loading *l = user;
    return spx_scene_set_tile(l->draft, map, x, z, key, l->problem);
}

static spx_err load_change(void *user, const spx_log_row *row) {
    ((spx_level *)user)->feed[row->change.revision % SPX_FEED_LENGTH] = row->change;
    return SPX_OK;
}

static spx_err load_values(spx_level *level, spx_problem *problem) {
    spx_buffer uid = {0}, creation = {0};
    spx_db_get(level->writer, "uid", &uid, problem);
    spx_db_get(level->writer, "creation", &creation, problem);
    snprintf(level->uid.text, sizeof level->uid.text, "%s", spx_buffer_text(&uid));
    level->creation = spx_duplicate(spx_buffer_text(&creation));
    if (!level->creation) {
        spx_no_memory(problem);
    }
    spx_buffer_free(&uid);
    spx_buffer_free(&creation);
    return problem->code;
}

static spx_err load_all(loading *l) {
    spx_level *level = l->level;
    uint64_t revision;
    SPX_TRY(spx_scene_file_revision(level->writer, &revision, l->problem));
    SPX_TRY(load_values(level, l->problem));
    SPX_TRY(spx_log_visit(level->writer, revision, revision, NULL, SPX_FEED_LENGTH, load_change,
                          level, l->problem));
    SPX_TRY(spx_scene_file_load(level->writer, &(spx_scene_loader){l, load_fact, load_tile},
                                l->problem));
    SPX_TRY(spx_scene_settle(l->draft, spx_library_nursery(level->commons->library), l->problem));
    level->present = spx_view_new(level, l->draft, revision);
    return level->present ? SPX_OK : spx_no_memory(l->problem);
}

static spx_err load_wind(spx_level *level, const spx_folder *folder, spx_problem *problem) {
    spx_path path = spx_folder_wind(folder, level->name.text);
    SPX_TRY(spx_desk_open(&level->desk, path.text, NULL, problem));
    spx_buffer wind = {0};
    if (!spx_db_get(level->writer, SPX_WIND_OF_EDIT, &wind, problem) && wind.size) {
        spx_desk_catch_up(&level->desk, spx_buffer_text(&wind), problem);
    }
    spx_buffer_free(&wind);
    return problem->code;
}

static spx_err load_losses(spx_level *level, spx_problem *problem) {
    const spx_db *files[] = {level->writer, level->desk.db};
    for (size_t i = 0; i < SPX_COUNT(files); i++) {
        SPX_TRY(spx_db_loss(files[i], &level->losses[i], problem));
        if (spx_loss_warning(level->losses[i])) {
            spx_log_line(SPX_LOG_ERROR, "storage", "%s", level->losses[i]->warning);
        }
    }
    return SPX_OK;
}

spx_err spx_level_load(spx_level *level, const spx_folder *folder, spx_problem *problem) {
    const char *name = level->name.text;
    SPX_TRY(spx_scene_file_open(spx_folder_scene(folder, name).text, name, &level->writer,
                                &level->reader, problem));
    spx_problem cause = {0};
    loading l = {level, spx_scene_draft(NULL), &cause};
    spx_err err = l.draft ? load_all(&l) : spx_no_memory(&cause);
    spx_release(l.draft);
    if (err && spx_err_status(err) < 500) { /* what would be a user's mistake is the file's */
        return SPX_FAIL(
            problem, DAMAGED,
            "The file of the scene '%s' is damaged, and has been left as it is. Restore it "
            "from a backup. (%.300s)",
            name, cause.detail);
    }
    *problem = cause;
    SPX_TRY(err);
    SPX_TRY(load_wind(level, folder, problem));
    return load_losses(level, problem);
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

spx_err spx_view_check_revision(const spx_view *view, int64_t revision, spx_problem *problem) {
    return spx_revision_check("scene", view->revision, revision, problem);
}

spx_err spx_level_close_at(spx_level *level, int64_t revision, spx_problem *problem) {
    pthread_mutex_lock(&level->lock);
    while (level->is_led) {
        pthread_cond_wait(&level->turn_ended, &level->lock);
    }
    const spx_view *present = level->present;
    spx_err err = present ? spx_view_check_revision(present, revision, problem) : SPX_OK;
    level->present = err ? present : NULL;
    pthread_mutex_unlock(&level->lock);
    SPX_TRY(err);
    spx_release(present);
    spx_level_expire_pins(level, HUGE_VAL);
    spx_desk_close(&level->desk);

    pthread_mutex_lock(&level->reader_lock);
    spx_db_close(level->reader);
    level->reader = NULL;
    pthread_mutex_unlock(&level->reader_lock);
    spx_db_close(level->writer);
    level->writer = NULL;
    return SPX_OK;
}

void spx_level_dispose(spx_level *level) {
    if (level) {
        spx_level_close_at(level, -1, &(spx_problem){0});
        spx_release(level);
    }
}

/* Each view holds the level. Its own views are asked first: with the lock held they can gain no
 * holder, so nobody can trade one for the level between the two questions. */
bool spx_level_may_close(spx_level *level) {
    pthread_mutex_lock(&level->lock);
    bool is_idle = level->present && spx_shared_is_sole(level->present);
    size_t holders = 2;
    for (size_t i = 0; i < SPX_COUNT(level->recent); i++) {
        holders += level->recent[i].view != NULL;
        is_idle &= !level->recent[i].view || spx_shared_is_sole(level->recent[i].view);
    }
    is_idle &= atomic_load(&level->shared.holders) == holders;
    bool may_close =
        is_idle && !spx_db_is_damaged(level->writer) && !spx_db_is_damaged(level->desk.db);
    pthread_mutex_unlock(&level->lock);
    return may_close;
}

void spx_level_flush_idle_log(spx_level *level) {
    pthread_mutex_lock(&level->lock);
    if (level->present && !level->is_led && spx_db_has_idle_log(level->writer)) {
        level->is_led = true;
        pthread_mutex_unlock(&level->lock);
        spx_db_flush_idle_log(level->writer);
        pthread_mutex_lock(&level->lock);
        level->is_led = false;
        pthread_cond_broadcast(&level->turn_ended);
    }
    pthread_mutex_unlock(&level->lock);
}

void spx_level_announce(const spx_level *level) {
    if (level->commons->on_change) {
        level->commons->on_change(level->commons->user);
    }
}

spx_err spx_level_gone(const spx_level *level, spx_problem *problem) {
    return SPX_FAIL(problem, NOT_FOUND, "The scene '%s' has just been deleted.", level->name.text);
}

spx_err spx_level_view(spx_level *level, const spx_view **out, spx_problem *problem) {
    pthread_mutex_lock(&level->lock);
    *out = spx_retain(level->present);
    pthread_mutex_unlock(&level->lock);
    return *out ? SPX_OK : spx_level_gone(level, problem);
}

spx_level_state spx_level_now(spx_level *level) {
    pthread_mutex_lock(&level->lock);
    spx_level_state state = {level->present != NULL, level->present ? level->present->revision : 0};
    pthread_mutex_unlock(&level->lock);
    return state;
}

bool spx_level_change(spx_level *level, uint64_t revision, spx_change *out) {
    pthread_mutex_lock(&level->lock);
    *out = level->feed[revision % SPX_FEED_LENGTH];
    pthread_mutex_unlock(&level->lock);
    return out->revision == revision;
}

spx_err spx_level_history(spx_level *level, uint64_t as_of, uint64_t newest, const char *author,
                          size_t most, spx_log_visitor visit, void *user, spx_problem *problem) {
    pthread_mutex_lock(&level->reader_lock);
    spx_err err = level->reader ? spx_log_visit(level->reader, as_of, newest, author, most, visit,
                                                user, problem)
                                : spx_level_gone(level, problem);
    pthread_mutex_unlock(&level->reader_lock);
    return err;
}
