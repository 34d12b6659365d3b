#include "server/service/service.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "server/service/log.h"
#include "server/service/scene_registry.h"
#include "server/store/scene_file.h"

enum { TRASH_INTERVAL_S = 60 };

struct spx_service {
    spx_commons commons;
    spx_folder folder;
    spx_tenancies tenancies;
    spx_trash trash;

    pthread_t keeper;
    bool has_keeper;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_stopping;
};

const spx_commons *spx_service_commons(const spx_service *service) {
    return &service->commons;
}

void spx_service_watch(spx_service *service, void (*on_change)(void *user), void *user) {
    service->commons.on_change = on_change;
    service->commons.user = user;
}

spx_level *spx_service_open_level(spx_service *service, const char *name) {
    return spx_tenancies_find(&service->tenancies, name);
}

size_t spx_service_count_open(spx_service *service) {
    return spx_tenancies_count_open(&service->tenancies);
}

static spx_err refuse_name(spx_service *service, const char *name, spx_problem *problem) {
    spx_names names = {0};
    spx_guess guess = {.wrong = name};
    spx_folder_list_scenes(&service->folder, &names, problem);
    for (size_t i = 0; i < names.count; i++) {
        spx_guess_offer(&guess, names.items[i].text);
    }
    spx_free(names.items);
    return SPX_FAIL(problem, NOT_FOUND,
                    "There is no scene '%s'.%s PUT it with a 'biome' to make it.", name,
                    guess.distance <= 2 ? spx_guess_hint(&guess).text : "");
}

static spx_err load(spx_service *service, const char *name, spx_level **out, spx_problem *problem) {
    if (!spx_folder_has_scene(&service->folder, name)) {
        return refuse_name(service, name, problem);
    }
    spx_level *level = spx_level_new(&service->commons, name);
    spx_err err = level ? spx_level_load(level, &service->folder, problem) : spx_no_memory(problem);
    if (err) {
        spx_level_dispose(level);
        return err;
    }
    *out = level;
    return SPX_OK;
}

spx_err spx_service_level(spx_service *service, const char *name, spx_level **out,
                          spx_problem *problem) {
    SPX_TRY(spx_tenancies_take(&service->tenancies, name, SPX_TO_USE, out, problem));
    if (*out) {
        return SPX_OK;
    }
    spx_err err = load(service, name, out, problem);
    spx_tenancies_hand_back(&service->tenancies, name, *out);
    return err;
}

static spx_err make_uid(spx_hex *out, spx_problem *problem) {
    uint64_t chance;
    if (getentropy(&chance, sizeof chance) != 0) {
        return SPX_FAIL(problem, SYSTEM, "The system gives no random numbers: %s.",
                        strerror(errno));
    }
    *out = spx_hash_hex(chance);
    return SPX_OK;
}

static spx_err fill_draft(spx_level *level, const char *path, const char *creation,
                          spx_order *order, spx_outcome *out, spx_problem *problem) {
    SPX_TRY(make_uid(&level->uid, problem));
    SPX_TRY(spx_scene_file_create(path, level->name.text, &level->writer, problem));
    spx_db_begin(level->writer, problem);
    spx_db_set(level->writer, "uid", level->uid.text, problem);
    spx_db_set(level->writer, "creation", creation, problem);
    SPX_TRY(spx_db_commit(level->writer, problem));
    SPX_TRY(spx_queue_found(level, order, out, problem));
    if (order->write_reply) {
        order->write_reply(order->user, out->after);
    }
    return spx_db_flush(level->writer, problem);
}

static spx_err publish(spx_service *service, const char *name, const spx_receipt *receipt,
                       spx_problem *problem) {
    SPX_TRY(spx_receipt_intend(service->commons.shelf, name, receipt, problem));
    spx_err err = spx_folder_publish_draft(&service->folder, name, problem);
    spx_receipt_conclude(service->commons.shelf, receipt, !err);
    return err;
}

static spx_err found(spx_service *service, const char *name, const char *creation, spx_order *order,
                     spx_outcome *out, spx_problem *problem) {
    SPX_TRY(spx_trash_make_way(&service->trash, problem));
    spx_level *draft = spx_level_new(&service->commons, name);
    spx_path path = spx_folder_clear_draft(&service->folder, name);
    spx_err err = draft ? fill_draft(draft, path.text, creation, order, out, problem)
                        : spx_no_memory(problem);
    bool is_kept = !err && !order->is_dry_run;
    if (is_kept) {
        spx_folder_clear_wind(&service->folder, name);
        err = spx_desk_open(&draft->desk, spx_folder_wind(&service->folder, name).text,
                            order->source ? order->source->wind : NULL, problem);
    }
    spx_level_dispose(draft);
    if (is_kept && !err) {
        err = publish(service, name, order->receipt, problem);
    }
    if (err && !spx_folder_has_scene(&service->folder, name)) {
        spx_folder_clear_wind(&service->folder, name);
    }
    spx_folder_clear_draft(&service->folder, name);
    return err;
}

spx_err spx_service_create(spx_service *service, const char *name, const char *creation,
                           spx_order *order, spx_outcome *out, spx_level **out_existing,
                           spx_problem *problem) {
    *out = (spx_outcome){0};
    SPX_TRY(spx_tenancies_take(&service->tenancies, name, SPX_TO_MAKE, out_existing, problem));
    if (*out_existing) {
        return SPX_OK;
    }
    spx_err err = spx_folder_has_scene(&service->folder, name)
                      ? load(service, name, out_existing, problem)
                      : found(service, name, creation, order, out, problem);
    spx_tenancies_hand_back(&service->tenancies, name, *out_existing);
    return err;
}

/* From the file alone, so that a scene need not be opened to be deleted. One whose file is damaged
 * gets a new one. */
static spx_err find_uid(spx_service *service, const char *name, spx_hex *out,
                        spx_problem *problem) {
    spx_problem cause = {0};
    spx_buffer uid = {0};
    spx_db *db = NULL;
    if (!spx_scene_file_read(spx_folder_scene(&service->folder, name).text, name, &db, &cause)) {
        spx_db_get(db, "uid", &uid, &cause);
    }
    spx_db_close(db);
    snprintf(out->text, sizeof out->text, "%s", spx_buffer_text(&uid));
    spx_buffer_free(&uid);
    if (spx_err_status(cause.code) == 503) { /* which passes */
        *problem = cause;
        return cause.code;
    }
    return *out->text ? SPX_OK : make_uid(out, problem);
}

/* Leaves *level as it is to be handed back. */
static spx_err withdraw(spx_service *service, const char *name, int64_t if_revision,
                        bool is_forever, spx_level **level, spx_problem *problem) {
    SPX_TRY(!*level && if_revision >= 0 ? load(service, name, level, problem) : SPX_OK);
    spx_hex uid = *level ? (*level)->uid : (spx_hex){""};
    SPX_TRY(*level ? spx_level_close_at(*level, if_revision, problem) : SPX_OK);
    spx_release(*level);
    *level = NULL;
    if (is_forever) {
        return spx_folder_delete_scene(&service->folder, name, problem);
    }
    SPX_TRY(*uid.text ? SPX_OK : find_uid(service, name, &uid, problem));
    return spx_trash_add(&service->trash, name, uid, problem);
}

spx_err spx_service_delete(spx_service *service, const char *name, const spx_order *order,
                           bool is_forever, spx_problem *problem) {
    spx_level *level;
    SPX_TRY(spx_tenancies_take(&service->tenancies, name, SPX_TO_DELETE, &level, problem));
    spx_err err = level || spx_folder_has_scene(&service->folder, name)
                      ? spx_precondition_check(order->precondition, true, NULL, problem)
                      : refuse_name(service, name, problem);
    err = err ? err : spx_receipt_intend(service->commons.shelf, name, order->receipt, problem);
    if (!err) {
        err = withdraw(service, name, order->if_revision, is_forever, &level, problem);
        spx_receipt_conclude(service->commons.shelf, order->receipt, !err);
    }
    spx_tenancies_hand_back(&service->tenancies, name, level);
    spx_release(level);
    if (!err) {
        spx_log_line(SPX_LOG_INFO, "change", "%s deleted%s", name, is_forever ? " for good" : "");
    }
    if (service->commons.on_change) {
        service->commons.on_change(service->commons.user);
    }
    return err;
}

spx_trash *spx_service_trash(spx_service *service) {
    return &service->trash;
}

static spx_err restore(spx_service *service, const char *uid, const char *name,
                       const spx_order *order, spx_problem *problem) {
    spx_receipt named = order->receipt ? *order->receipt : (spx_receipt){0};
    const spx_receipt *receipt = order->receipt ? &named : NULL;
    named.scene = name;
    SPX_TRY(spx_receipt_intend(service->commons.shelf, name, receipt, problem));
    spx_err err = spx_trash_take(&service->trash, uid, name, problem);
    spx_receipt_conclude(service->commons.shelf, receipt, !err);
    return err;
}

spx_err spx_service_restore(spx_service *service, const char *uid, const char *name,
                            const spx_order *order, spx_problem *problem) {
    spx_level *level;
    SPX_TRY(spx_tenancies_take(&service->tenancies, name, SPX_TO_MAKE, &level, problem));
    if (level || spx_folder_has_scene(&service->folder, name)) {
        spx_problem_set(problem, SPX_ERR_CONFLICT,
                        "There is a scene '%s' already. Give another 'name'.", name);
    } else if (!order->is_dry_run) {
        restore(service, uid, name, order, problem);
    }
    if (!level) {
        spx_tenancies_hand_back(&service->tenancies, name, NULL);
    }
    spx_release(level);
    return problem->code;
}

spx_err spx_service_list(spx_service *service, spx_names *out, spx_problem *problem) {
    return spx_folder_list_scenes(&service->folder, out, problem);
}

static spx_err mark_clock(spx_service *service, bool is_last, spx_problem *problem) {
    spx_buffer mark = {0};
    spx_clock_mark(service->commons.clock, is_last, &mark);
    spx_err err = mark.failed ? spx_no_memory(problem)
                              : spx_shelf_set(service->commons.shelf, "clock",
                                              spx_buffer_text(&mark), problem);
    spx_buffer_free(&mark);
    return err;
}

/* Once a second: tends the open scenes, notices biome files so that a broken one is logged at
 * once, and now and then empties old trash and marks the clock. */
static void *keep_house(void *argument) {
    spx_service *service = argument;
    pthread_mutex_lock(&service->lock);
    for (unsigned round = 1; !service->is_stopping; round++) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec++;
        while (!service->is_stopping &&
               pthread_cond_timedwait(&service->stopped, &service->lock, &until) == 0) {
        }
        pthread_mutex_unlock(&service->lock);
        spx_tenancies_tend(&service->tenancies);
        spx_library_refresh(service->commons.library, &(spx_problem){0});
        spx_shelf_flush_idle_log(service->commons.shelf);
        if (round % TRASH_INTERVAL_S == 0) {
            spx_trash_list unused = {0};
            spx_trash_contents(&service->trash, &unused, &(spx_problem){0});
            spx_free(unused.items);
        }
        spx_problem problem = {0};
        if (round % SPX_CLOCK_MARK_INTERVAL_S == 0 && mark_clock(service, false, &problem)) {
            spx_log_line(SPX_LOG_ERROR, "storage", "the clock was not saved: %s", problem.detail);
        }
        pthread_mutex_lock(&service->lock);
    }
    pthread_mutex_unlock(&service->lock);
    return NULL;
}

static spx_err start(spx_service *service, const spx_service_def *def, spx_problem *problem) {
    spx_commons *commons = &service->commons;
    commons->undo_depth = def->undo_depth;
    SPX_TRY(spx_folder_open(&service->folder, def->data_folder, problem));
    SPX_TRY(spx_shelf_open(&service->folder, &commons->shelf, problem));
    SPX_TRY(spx_library_open(commons->shelf, def->shipped_biomes, def->biome_folder,
                             &commons->library, problem));
    SPX_TRY(spx_models_open(commons->shelf, &commons->models, problem));
    spx_buffer mark = {0};
    spx_shelf_get(commons->shelf, "clock", &mark, problem);
    commons->clock = spx_clock_resume(spx_buffer_text(&mark), problem);
    spx_buffer_free(&mark);
    SPX_TRY(spx_shelf_bear(commons->shelf, problem));
    spx_problem unmarked = {0}; /* a full disk must not keep scenes from being read */
    mark_clock(service, false, &unmarked);
    SPX_TRY(spx_workers_start(def->threads, &commons->workers, problem));
    commons->cache = spx_cache_new(def->cache_bytes);
    service->has_keeper =
        commons->cache && pthread_create(&service->keeper, NULL, keep_house, service) == 0;
    return service->has_keeper ? SPX_OK : spx_no_memory(problem);
}

spx_err spx_service_open(const spx_service_def *def, spx_service **out, spx_problem *problem) {
    spx_service *service = spx_alloc(1, sizeof *service);
    if (!service) {
        return spx_no_memory(problem);
    }
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&service->stopped, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&service->lock, NULL);
    spx_trash_init(&service->trash, &service->folder, &service->commons.clock);
    spx_tenancies_init(&service->tenancies, def->open_scenes);
    spx_err err = start(service, def, problem);
    if (err) {
        spx_service_close(service);
        return err;
    }
    *out = service;
    return SPX_OK;
}

void spx_service_close(spx_service *service) {
    if (!service) {
        return;
    }
    if (service->has_keeper) {
        pthread_mutex_lock(&service->lock);
        service->is_stopping = true;
        pthread_cond_broadcast(&service->stopped);
        pthread_mutex_unlock(&service->lock);
        pthread_join(service->keeper, NULL);
        spx_problem unmarked = {0}; /* the last mark holds for a while yet */
        mark_clock(service, true, &unmarked);
    }
    spx_tenancies_free(&service->tenancies);
    spx_trash_free(&service->trash);
    spx_workers_stop(service->commons.workers);
    spx_cache_free(service->commons.cache);
    spx_models_close(service->commons.models);
    spx_library_close(service->commons.library);
    spx_shelf_close(service->commons.shelf);
    spx_folder_close(&service->folder);
    pthread_cond_destroy(&service->stopped);
    pthread_mutex_destroy(&service->lock);
    spx_free(service);
}
