#include "server/service/edit_queue.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/json_write.h"
#include "server/service/log.h"
#include "server/service/refold.h"
#include "server/service/tile_store.h"
#include "server/service/undo.h"
#include "server/store/replies.h"
#include "server/store/scene_file.h"
#include "server/store/source_files.h"
#include "server/store/tile_contents.h"

typedef struct spx_job {
    const spx_order *order;
    /* Instead of carrying the order out: */
    const char *reply_to_keep;
    const spx_source_file_row *export_to_note;
    spx_outcome *outcome;
    spx_problem *problem;

    spx_change change; /* its revision is 0 if it made none */
    bool is_done;
    struct spx_job *next;
} job;

/* The level as the transaction in hand has it so far. */
typedef struct turn {
    spx_level *level;
    const spx_view *view; /* NULL before its creation */
    bool has_written;

    /* Only its last job may change the wind. The desk's pen is held from then until the end. */
    bool holds_pen;
    spx_buffer base_wind; /* as it was when the pen was taken */
    const spx_bulletin *wind;
} turn;

static spx_err find_repeat(const turn *t, job *j, double now_s) {
    spx_buffer *reply = &j->outcome->reply;
    SPX_TRY(spx_replies_find(t->level->writer, j->order->key, j->order->request, now_s, reply,
                             j->problem));
    j->outcome->is_repeat = reply->size > 0;
    return SPX_OK;
}

static void write_edit_reply(const job *j, const spx_edit *edit, spx_rect dirty) {
    spx_buffer *out = &j->outcome->reply;
    spx_put_object(out, NULL);
    spx_put_integer(out, "revision", (int64_t)j->outcome->after->revision);
    spx_put_bool(out, "changed", edit->has_effect);
    spx_put_rect_or_null(out, "dirty", dirty);
    if (j->order->is_dry_run) {
        spx_put_bool(out, "dry_run", true);
    }
    spx_put_members(out, spx_buffer_text(&edit->reply));
    spx_end_object(out);
}

static spx_err take_pen(turn *t, spx_wind *out, spx_problem *problem) {
    if (!t->holds_pen) {
        pthread_mutex_lock(&t->level->desk.pen);
        t->holds_pen = true;
    }
    SPX_TRY(spx_desk_wind(&t->level->desk, "", out, problem));
    return spx_wind_base_text(out, &t->base_wind, problem);
}

/* Eases the wind to this base, in the same commit as the edit. */
static spx_err change_wind(turn *t, const job *j, spx_wind *wind, const char *base) {
    if (j->order->is_dry_run || spx_text_equal(spx_buffer_text(&t->base_wind), base)) {
        return SPX_OK;
    }
    SPX_TRY(spx_wind_take_base(wind, base, spx_clock_now(t->level->desk.clock), j->problem));
    SPX_TRY(spx_bulletin_new(wind, &t->wind, j->problem));
    return spx_db_set(t->level->writer, SPX_WIND_OF_EDIT, t->wind->json, j->problem);
}

static spx_err switch_step(turn *t, const job *j, spx_entry *entry) {
    SPX_TRY(spx_entry_switch(entry, j->order->switches == SPX_UNDO, j->order->switched_revision));
    spx_wind wind;
    spx_buffer base = {0};
    if (entry->wind_place && !take_pen(t, &wind, j->problem) &&
        !spx_entry_refold_wind(entry, spx_buffer_text(&t->base_wind), &base)) {
        change_wind(t, j, &wind, spx_buffer_text(&base));
    }
    spx_buffer_free(&base);
    return j->problem->code;
}

static spx_err find_unseen(const turn *t, const job *j) {
    spx_wind wind;
    spx_buffer base = {0};
    if (!spx_desk_wind(&t->level->desk, "", &wind, j->problem) &&
        !spx_wind_base_text(&wind, &base, j->problem)) {
        spx_find_unseen(
            t->level->writer, (spx_contents){t->view->scene, .wind = spx_buffer_text(&base)},
            t->view->revision, *j->order->source, j->order->author, j->order->unseen, j->problem);
    }
    spx_buffer_free(&base);
    return j->problem->code;
}

/* The pen is taken last, so that no storm waits for the import. */
static spx_err import_source(turn *t, const job *j, spx_entry *entry) {
    const spx_order *order = j->order;
    SPX_TRY(t->view ? find_unseen(t, j) : SPX_OK);
    SPX_TRY(order->edit(order->user, entry->edit, entry->revision));
    spx_source_file_row file = {entry->revision, order->author, .items = order->source->inventory};
    SPX_TRY(spx_source_files_add(entry->db, &file, j->problem));
    spx_wind wind;
    SPX_TRY(t->view ? take_pen(t, &wind, j->problem) : SPX_OK);
    const char *now = spx_buffer_text(&t->base_wind), *wanted = order->source->wind;
    bool changes_wind = !spx_text_equal(now, wanted);
    spx_put_bool(&entry->edit->reply, "wind_changed", changes_wind);
    if (!t->view || !changes_wind) {
        return SPX_OK;
    }
    SPX_TRY(spx_entry_log_wind(entry, now, wanted));
    return change_wind(t, j, &wind, wanted);
}

static spx_err make_edit(turn *t, job *j, spx_entry *entry) {
    const spx_order *order = j->order;
    spx_edit *edit = entry->edit;
    SPX_TRY(spx_scene_file_set_revision(entry->db, entry->revision, j->problem));
    SPX_TRY(spx_edit_begin(edit));
    SPX_TRY(order->source ? import_source(t, j, entry)
            : order->edit ? order->edit(order->user, edit, entry->revision)
                          : switch_step(t, j, entry));
    SPX_TRY(spx_refold_tiles(entry));
    spx_change change = {entry->revision, entry->time_s, .dirty = {0}};
    SPX_TRY(spx_edit_finish(edit, &change.dirty));
    bool makes_revision = edit->has_effect && !order->is_dry_run;
    j->outcome->after = spx_view_new(t->level, edit->draft, entry->revision - !makes_revision);
    if (!j->outcome->after) {
        return spx_no_memory(j->problem);
    }
    write_edit_reply(j, edit, change.dirty);
    if (!makes_revision) {
        return SPX_OK;
    }
    snprintf(change.author, sizeof change.author, "%s", order->author);
    snprintf(change.kind, sizeof change.kind, "%s", t->view ? order->kind : "create");
    j->change = change;
    return spx_entry_close(entry, &change);
}

static spx_err edit_scene(turn *t, job *j, double now_s) {
    spx_level *level = t->level;
    spx_tile_store tiles = spx_tiles_for_editing(level);
    spx_edit edit;
    spx_entry entry = {
        level->writer,    &edit,           t->view ? t->view->revision + 1 : 1,     now_s,
        j->order->author, j->order->group, .undo_depth = level->commons->undo_depth};
    spx_journal journal = spx_entry_journal(&entry);
    edit = (spx_edit){t->view ? t->view->scene : NULL,
                      &tiles,
                      spx_library_nursery(level->commons->library),
                      &journal,
                      j->problem,
                      .allowance = j->order->allowance};
    spx_err err = make_edit(t, j, &entry);
    spx_release(edit.draft);
    spx_buffer_free(&edit.reply);
    if (!err && !j->change.revision) { /* drop what it wrote, and go on in a fresh part */
        SPX_TRY(spx_db_end_part(level->writer, false, j->problem));
        SPX_TRY(spx_db_begin_part(level->writer, j->problem));
    }
    return err;
}

static spx_err keep_reply(const turn *t, const job *j, const char *json, double now_s) {
    return spx_replies_keep(t->level->writer, j->order->key, j->order->request, now_s, json,
                            j->problem);
}

static bool has_target(const spx_scene *scene, spx_target target) {
    switch (target.kind) {
    case SPX_TARGET_LAYER:
        return spx_scene_fact(scene, SPX_FACT_LAYER, target.name) != NULL;
    case SPX_TARGET_PAINT:
        return spx_scene_map(scene, spx_value_map(target.name).text).root ||
               spx_scene_map(scene, spx_weight_map(target.name).text).root;
    case SPX_TARGET_TERRAIN:
        return scene->land.terrain.count > 0;
    case SPX_TARGET_OBJECT:
        return spx_object_set_get(&scene->objects, target.name) != NULL;
    default:
        return true;
    }
}

static spx_err carry_out(turn *t, job *j) {
    const spx_order *order = j->order;
    spx_clock clock = t->level->commons->clock;
    bool uses_key = order->key && !order->is_dry_run;
    if (j->reply_to_keep) {
        return keep_reply(t, j, j->reply_to_keep, spx_clock_now(clock));
    }
    if (j->export_to_note) {
        return spx_source_files_add(t->level->writer, j->export_to_note, j->problem);
    }
    j->outcome->before = spx_retain(t->view);
    SPX_TRY(uses_key ? find_repeat(t, j, spx_clock_now(clock)) : SPX_OK);
    if (j->outcome->is_repeat) {
        j->outcome->after = spx_retain(t->view);
        return SPX_OK;
    }
    SPX_TRY(spx_revision_check("scene", t->view ? t->view->revision : 0, order->if_revision,
                               j->problem));
    SPX_TRY(spx_precondition_check(order->precondition,
                                   t->view && has_target(t->view->scene, order->target), NULL,
                                   j->problem));
    SPX_TRY(edit_scene(t, j, spx_clock_now(clock)));
    if (j->outcome->reply.failed) {
        return spx_no_memory(j->problem);
    }
    return uses_key ? keep_reply(t, j, spx_buffer_text(&j->outcome->reply), spx_clock_now(clock))
                    : SPX_OK;
}

/* Fails only if the whole transaction is lost. */
static spx_err run_job(turn *t, job *j, spx_problem *problem) {
    spx_db *db = t->level->writer;
    SPX_TRY(spx_db_begin_part(db, problem));
    bool stands = carry_out(t, j) == SPX_OK;
    if (spx_db_end_part(db, stands, problem)) {
        if (spx_err_status(j->problem->code) >= 500) { /* the job knows the cause */
            *problem = *j->problem;
        }
        return problem->code;
    }
    bool keeps_key = j->order->key && !j->order->is_dry_run && !j->outcome->is_repeat;
    t->has_written |= stands && (j->change.revision || keeps_key || j->export_to_note);
    if (stands && j->change.revision) {
        spx_release(t->view);
        t->view = spx_retain(j->outcome->after);
    }
    return SPX_OK;
}

static void publish(turn *t, const job *jobs) {
    spx_level *level = t->level;
    for (const job *j = jobs; j; j = j->next) {
        if (!j->problem->code && j->change.revision && j->outcome->before) {
            spx_level_keep_recent(j->outcome->before);
        }
    }
    pthread_mutex_lock(&level->lock);
    const spx_view *old = level->present;
    level->present = t->view;
    for (const job *j = jobs; j; j = j->next) {
        if (!j->problem->code && j->change.revision) {
            level->feed[j->change.revision % SPX_FEED_LENGTH] = j->change;
        }
    }
    pthread_mutex_unlock(&level->lock);
    t->view = old;
    for (const job *j = jobs; j; j = j->next) {
        if (!j->next && !j->problem->code && t->wind) {
            spx_desk_post(&level->desk, spx_desk_find(&level->desk, ""), t->wind, 0);
            spx_log_line(SPX_LOG_INFO, "change", "%s wind revision %" PRIu64, level->name.text,
                         t->wind->revision);
        }
        const char *by = *j->order->author ? " by " : "";
        if (!j->problem->code && j->change.revision) {
            spx_log_line(SPX_LOG_INFO, "change", "%s revision %" PRIu64 ": %s%s%s",
                         level->name.text, j->change.revision, j->change.kind, by,
                         j->order->author);
        }
    }
    spx_level_announce(level);
}

static void run_turn(turn *t, job *jobs, uint64_t oldest_revision) {
    spx_db *db = t->level->writer;
    spx_problem problem = {0};
    spx_db_begin(db, &problem);
    spx_contents_sweep(db, oldest_revision, &problem);
    for (job *j = jobs; j && !problem.code; j = j->next) {
        run_job(t, j, &problem);
    }
    if (!problem.code && !t->has_written) {
        spx_db_commit(db, &(spx_problem){0}); /* only the sweep, so a full disk stops no dry run */
    } else if (spx_db_commit(db, &problem) == SPX_OK) {
        publish(t, jobs);
    }
    if (t->holds_pen) {
        pthread_mutex_unlock(&t->level->desk.pen);
    }
    for (job *j = jobs; j && problem.code; j = j->next) {
        *j->problem = problem;
    }
    spx_buffer_free(&t->base_wind);
    spx_release(t->wind);
    spx_release(t->view);
}

/* Up to and with the first that may change the wind, so that no storm waits for a later import. */
static job *take_jobs(spx_level *level) {
    job *jobs = level->waiting, *last = jobs;
    while (last->next && !last->order->source && !last->order->switches) {
        last = last->next;
    }
    level->waiting = last->next;
    last->next = NULL;
    return jobs;
}

/* Called and left with the lock held, by a thread whose job is waiting. */
static void lead(spx_level *level) {
    job *jobs = take_jobs(level);
    if (level->present) {
        turn t = {level, .view = spx_retain(level->present)};
        uint64_t oldest_revision = level->present->revision;
        for (const spx_view *view = level->views; view; view = view->next) {
            oldest_revision = SPX_MIN(oldest_revision, view->revision);
        }
        level->is_led = true;
        pthread_mutex_unlock(&level->lock);
        run_turn(&t, jobs, oldest_revision);
        pthread_mutex_lock(&level->lock);
        level->is_led = false;
    } else {
        for (job *j = jobs; j; j = j->next) {
            spx_level_gone(level, j->problem);
        }
    }
    for (job *j = jobs; j; j = j->next) {
        j->is_done = true;
    }
    pthread_cond_broadcast(&level->turn_ended);
}

static spx_err wait_in_line(spx_level *level, job *j) {
    pthread_mutex_lock(&level->lock);
    job **end = &level->waiting;
    while (*end) {
        end = &(*end)->next;
    }
    *end = j;
    while (!j->is_done) {
        if (level->is_led) {
            pthread_cond_wait(&level->turn_ended, &level->lock);
        } else {
            lead(level);
        }
    }
    pthread_mutex_unlock(&level->lock);
    return j->problem->code;
}

spx_err spx_queue_submit(spx_level *level, spx_order *order, spx_outcome *out,
                         spx_problem *problem) {
    *out = (spx_outcome){0};
    return wait_in_line(level, &(job){.order = order, .outcome = out, .problem = problem});
}

spx_err spx_queue_keep_reply(spx_level *level, const spx_order *order, const char *json,
                             spx_problem *problem) {
    spx_outcome unused = {0};
    return wait_in_line(
        level,
        &(job){.order = order, .reply_to_keep = json, .outcome = &unused, .problem = problem});
}

spx_err spx_queue_note_export(const spx_view *view, const spx_bytes *inventory,
                              spx_problem *problem) {
    spx_level *level = view->level;
    uint64_t hash = spx_hash_with(spx_hash_bytes(inventory->data, inventory->size), view->revision);
    if (atomic_load(&level->last_export) != hash) {
        SPX_TRY(wait_in_line(
            level,
            &(job){.order = &(spx_order){.author = ""},
                   .export_to_note = &(spx_source_file_row){view->revision, .items = inventory},
                   .outcome = &(spx_outcome){.is_repeat = false},
                   .problem = problem}));
        atomic_store(&level->last_export, hash);
    }
    return SPX_OK;
}

spx_err spx_queue_found(spx_level *level, spx_order *order, spx_outcome *out,
                        spx_problem *problem) {
    *out = (spx_outcome){0};
    turn t = {level, .view = NULL};
    run_turn(&t, &(job){.order = order, .outcome = out, .problem = problem}, 0);
    return problem->code;
}

void spx_outcome_free(spx_outcome *outcome) {
    spx_buffer_free(&outcome->reply);
    spx_release(outcome->before);
    spx_release(outcome->after);
    *outcome = (spx_outcome){0};
}

spx_err spx_queue_hold_key(spx_level *level, const char *key, spx_problem *problem) {
    pthread_mutex_lock(&level->lock);
    spx_keys_hold(&level->running_keys, key, problem);
    pthread_mutex_unlock(&level->lock);
    return problem->code;
}

void spx_queue_drop_key(spx_level *level, const char *key) {
    pthread_mutex_lock(&level->lock);
    spx_keys_drop(&level->running_keys, key);
    pthread_mutex_unlock(&level->lock);
}
