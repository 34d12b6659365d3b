#include "server/service/edit_queue.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/json_write.h"
#include "core/scene/import_heightmap.h"
#include "server/service/log.h"
#include "server/service/replay_effects.h"
#include "server/service/tile_store.h"
#include "server/service/undo.h"
#include "server/store/replies.h"
#include "server/store/scene_file.h"
#include "server/store/source_files.h"
#include "server/store/tile_contents.h"

typedef struct spx_job {
    const spx_edit_request *edit_request;
    /* Instead of carrying the request out: */
    const char *reply_to_keep;
    const spx_source_file_row *export_to_note;
    spx_outcome *outcome;
    spx_problem *problem;

    spx_change change; /* its revision is 0 if it made none */
    bool is_done;
    struct spx_job *next;
} job;

/* The open scene as the transaction in hand has it so far. */
typedef struct batch {
    spx_open_scene *open_scene;
    const spx_snapshot *snapshot; /* NULL before its creation */
    bool has_written;

    /* Only its last job may change the wind. The room table's write lock is held from then until
     * the end. */
    bool holds_write_lock;
    spx_buffer base_wind; /* as it was when the write lock was taken */
    const spx_wind_document *wind;
} batch;

static spx_err find_repeat(const batch *t, job *j, double now_s) {
    spx_buffer *reply = &j->outcome->reply;
    SPX_TRY(spx_replies_find(t->open_scene->writer, j->edit_request->key, j->edit_request->request,
                             now_s, reply, j->problem));
    j->outcome->is_repeat = reply->size > 0;
    return SPX_OK;
}

static void write_edit_reply(const job *j, const spx_edit *edit, spx_rect dirty) {
    spx_buffer *out = &j->outcome->reply;
    spx_put_object(out, NULL);
    spx_put_integer(out, "revision", (int64_t)j->outcome->after->revision);
    spx_put_bool(out, "changed", edit->has_effect);
    spx_put_rect_or_null(out, "dirty", dirty);
    if (j->edit_request->is_dry_run) {
        spx_put_bool(out, "dry_run", true);
    }
    spx_put_members(out, spx_buffer_text(&edit->reply));
    spx_end_object(out);
}

static spx_err take_write_lock(batch *t, spx_wind *out, spx_problem *problem) {
    if (!t->holds_write_lock) {
        uv_mutex_lock(&t->open_scene->wind_rooms.write_lock);
        t->holds_write_lock = true;
    }
    SPX_TRY(spx_wind_rooms_wind(&t->open_scene->wind_rooms, "", out, problem));
    return spx_wind_base_text(out, &t->base_wind, problem);
}

/* Eases the wind to this base, in the same commit as the edit. */
static spx_err change_wind(batch *t, const job *j, spx_wind *wind, const char *base) {
    if (j->edit_request->is_dry_run || spx_text_equal(spx_buffer_text(&t->base_wind), base)) {
        return SPX_OK;
    }
    SPX_TRY(
        spx_wind_take_base(wind, base, spx_clock_now(t->open_scene->wind_rooms.clock), j->problem));
    SPX_TRY(spx_wind_document_new(wind, &t->wind, j->problem));
    return spx_db_set(t->open_scene->writer, SPX_WIND_OF_EDIT, t->wind->json, j->problem);
}

static spx_err switch_step(batch *t, const job *j, spx_log_writer *writer) {
    SPX_TRY(spx_log_writer_switch(writer, j->edit_request->switches == SPX_UNDO,
                                  j->edit_request->switched_revision));
    spx_wind wind;
    spx_buffer base = {0};
    if (writer->wind_place && !take_write_lock(t, &wind, j->problem) &&
        !spx_log_writer_refold_wind(writer, spx_buffer_text(&t->base_wind), &base)) {
        change_wind(t, j, &wind, spx_buffer_text(&base));
    }
    spx_buffer_free(&base);
    return j->problem->code;
}

static spx_err find_unseen(const batch *t, const job *j) {
    spx_wind wind;
    spx_buffer base = {0};
    if (!spx_wind_rooms_wind(&t->open_scene->wind_rooms, "", &wind, j->problem) &&
        !spx_wind_base_text(&wind, &base, j->problem)) {
        spx_find_unseen(t->open_scene->writer,
                        (spx_contents){t->snapshot->world.scene, .wind = spx_buffer_text(&base)},
                        t->snapshot->revision, *j->edit_request->source, j->edit_request->author,
                        j->edit_request->unseen, j->problem);
    }
    spx_buffer_free(&base);
    return j->problem->code;
}

/* The write lock is taken last, so that no storm waits for the import. */
static spx_err import_source(batch *t, const job *j, spx_log_writer *writer) {
    const spx_edit_request *edit_request = j->edit_request;
    SPX_TRY(t->snapshot ? find_unseen(t, j) : SPX_OK);
    SPX_TRY(edit_request->edit(edit_request->user, writer->edit, writer->revision));
    spx_edit_notes_write_counts(&writer->notes, &writer->edit->reply);
    spx_source_file_row file = {writer->revision, edit_request->author,
                                .items = edit_request->source->inventory};
    SPX_TRY(spx_source_files_add(writer->db, &file, j->problem));
    spx_wind wind;
    SPX_TRY(t->snapshot ? take_write_lock(t, &wind, j->problem) : SPX_OK);
    const char *now = spx_buffer_text(&t->base_wind), *wanted = edit_request->source->wind;
    bool changes_wind = !spx_text_equal(now, wanted);
    spx_put_bool(&writer->edit->reply, "wind_changed", changes_wind);
    if (!t->snapshot || !changes_wind) {
        return SPX_OK;
    }
    SPX_TRY(spx_log_writer_log_wind(writer, now, wanted));
    return change_wind(t, j, &wind, wanted);
}

static spx_err make_edit(batch *t, job *j, spx_log_writer *writer) {
    const spx_edit_request *edit_request = j->edit_request;
    spx_edit *edit = writer->edit;
    SPX_TRY(spx_scene_file_set_revision(writer->db, writer->revision, j->problem));
    SPX_TRY(edit_request->source ? import_source(t, j, writer)
            : edit_request->edit ? edit_request->edit(edit_request->user, edit, writer->revision)
                                 : switch_step(t, j, writer));
    SPX_TRY(spx_refold_tiles(writer));
    spx_change change = {writer->revision, writer->time_s, .dirty = {0}};
    SPX_TRY(spx_edit_finish(edit, &change.dirty));
    bool makes_revision = edit->has_effect && !edit_request->is_dry_run;
    j->outcome->after =
        spx_snapshot_new(t->open_scene, edit->draft, writer->revision - !makes_revision);
    if (!j->outcome->after) {
        return spx_no_memory(j->problem);
    }
    write_edit_reply(j, edit, change.dirty);
    if (!makes_revision) {
        return SPX_OK;
    }
    snprintf(change.author, sizeof change.author, "%s", edit_request->author);
    snprintf(change.kind, sizeof change.kind, "%s", t->snapshot ? edit_request->kind : "create");
    j->change = change;
    return spx_log_writer_close(writer, &change);
}

static spx_err edit_scene(batch *t, job *j, double now_s) {
    spx_open_scene *open_scene = t->open_scene;
    spx_tile_store tiles = spx_tiles_for_editing(open_scene);
    spx_edit edit;
    spx_log_writer writer = spx_log_writer_of(&(spx_log_writer_def){
        .db = open_scene->writer,
        .edit = &edit,
        .revision = t->snapshot ? t->snapshot->revision + 1 : 1,
        .time_s = now_s,
        .author = j->edit_request->author,
        .group = j->edit_request->group,
        .undo_depth = open_scene->context->undo_depth,
    });
    spx_journal journal = spx_log_writer_journal(&writer);
    spx_edit_def def = {
        .before = t->snapshot ? t->snapshot->world.scene : NULL,
        .tiles = &tiles,
        .provider = spx_biome_library_provider(open_scene->context->library),
        .journal = &journal,
        .problem = j->problem,
        .budget = j->edit_request->budget,
    };
    spx_err err = spx_edit_begin(&edit, &def);
    err = err ? err : make_edit(t, j, &writer);
    spx_release(edit.draft);
    spx_buffer_free(&edit.reply);
    if (!err && !j->change.revision) { /* drop what it wrote, and go on in a fresh part */
        SPX_TRY(spx_db_end_part(open_scene->writer, false, j->problem));
        SPX_TRY(spx_db_begin_part(open_scene->writer, j->problem));
    }
    return err;
}

static spx_err keep_reply(const batch *t, const job *j, const char *json, double now_s) {
    return spx_replies_keep(t->open_scene->writer, j->edit_request->key, j->edit_request->request,
                            now_s, json, j->problem);
}

static bool has_target(const spx_scene *scene, spx_target target) {
    switch (target.kind) {
    case SPX_TARGET_LAYER:
        return spx_scene_fact(scene, SPX_FACT_LAYER, target.name) != NULL;
    case SPX_TARGET_PAINT:
        return spx_scene_map(scene, spx_value_map(target.name).text).root ||
               spx_scene_map(scene, spx_weight_map(target.name).text).root;
    case SPX_TARGET_TERRAIN:
        return target.name ? spx_scene_heightmap(scene, target.name) != NULL
                           : scene->land.terrain.count > 0;
    case SPX_TARGET_OBJECT:
        return spx_object_set_get(&scene->objects, target.name) != NULL;
    default:
        return true;
    }
}

static spx_err carry_out(batch *t, job *j) {
    const spx_edit_request *edit_request = j->edit_request;
    spx_clock clock = t->open_scene->context->clock;
    bool uses_key = edit_request->key && !edit_request->is_dry_run;
    if (j->reply_to_keep) {
        return keep_reply(t, j, j->reply_to_keep, spx_clock_now(clock));
    }
    if (j->export_to_note) {
        return spx_source_files_add(t->open_scene->writer, j->export_to_note, j->problem);
    }
    j->outcome->before = spx_retain(t->snapshot);
    SPX_TRY(uses_key ? find_repeat(t, j, spx_clock_now(clock)) : SPX_OK);
    if (j->outcome->is_repeat) {
        j->outcome->after = spx_retain(t->snapshot);
        return SPX_OK;
    }
    SPX_TRY(spx_revision_check("scene", t->snapshot ? t->snapshot->revision : 0,
                               edit_request->if_revision, j->problem));
    SPX_TRY(spx_precondition_check(edit_request->precondition,
                                   t->snapshot &&
                                       has_target(t->snapshot->world.scene, edit_request->target),
                                   NULL, j->problem));
    SPX_TRY(edit_scene(t, j, spx_clock_now(clock)));
    if (j->outcome->reply.failed) {
        return spx_no_memory(j->problem);
    }
    return uses_key ? keep_reply(t, j, spx_buffer_text(&j->outcome->reply), spx_clock_now(clock))
                    : SPX_OK;
}

/* Fails only if the whole transaction is lost. */
static spx_err run_job(batch *t, job *j, spx_problem *problem) {
    spx_db *db = t->open_scene->writer;
    SPX_TRY(spx_db_begin_part(db, problem));
    bool stands = carry_out(t, j) == SPX_OK;
    if (spx_db_end_part(db, stands, problem)) {
        if (spx_err_status(j->problem->code) >= 500) { /* the job knows the cause */
            *problem = *j->problem;
        }
        return problem->code;
    }
    bool keeps_key = j->edit_request->key && !j->edit_request->is_dry_run && !j->outcome->is_repeat;
    t->has_written |= stands && (j->change.revision || keeps_key || j->export_to_note);
    if (stands && j->change.revision) {
        spx_release(t->snapshot);
        t->snapshot = spx_retain(j->outcome->after);
    }
    return SPX_OK;
}

static void publish(batch *t, const job *jobs) {
    spx_open_scene *open_scene = t->open_scene;
    for (const job *j = jobs; j; j = j->next) {
        if (!j->problem->code && j->change.revision && j->outcome->before) {
            spx_open_scene_keep_recent(j->outcome->before);
        }
    }
    uv_mutex_lock(&open_scene->lock);
    const spx_snapshot *old = open_scene->present;
    open_scene->present = t->snapshot;
    for (const job *j = jobs; j; j = j->next) {
        if (!j->problem->code && j->change.revision) {
            open_scene->feed[j->change.revision % SPX_FEED_LENGTH] = j->change;
        }
    }
    uv_mutex_unlock(&open_scene->lock);
    t->snapshot = old;
    for (const job *j = jobs; j; j = j->next) {
        if (!j->next && !j->problem->code && t->wind) {
            spx_wind_rooms_publish(&open_scene->wind_rooms,
                                   spx_wind_rooms_find(&open_scene->wind_rooms, ""), t->wind, 0);
            spx_log_line(SPX_LOG_INFO, "change", "%s wind revision %" PRIu64, open_scene->name.text,
                         t->wind->revision);
        }
        const char *by = *j->edit_request->author ? " by " : "";
        if (!j->problem->code && j->change.revision) {
            spx_log_line(SPX_LOG_INFO, "change", "%s revision %" PRIu64 ": %s%s%s",
                         open_scene->name.text, j->change.revision, j->change.kind, by,
                         j->edit_request->author);
        }
    }
    spx_open_scene_announce(open_scene);
}

static void run_batch(batch *t, job *jobs, uint64_t oldest_revision) {
    spx_db *db = t->open_scene->writer;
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
    if (t->holds_write_lock) {
        uv_mutex_unlock(&t->open_scene->wind_rooms.write_lock);
    }
    for (job *j = jobs; j && problem.code; j = j->next) {
        *j->problem = problem;
    }
    spx_buffer_free(&t->base_wind);
    spx_release(t->wind);
    spx_release(t->snapshot);
}

/* Up to and with the first that may change the wind, so that no storm waits for a later import. */
static job *take_jobs(spx_open_scene *open_scene) {
    job *jobs = open_scene->waiting, *last = jobs;
    while (last->next && !last->edit_request->source && !last->edit_request->switches) {
        last = last->next;
    }
    open_scene->waiting = last->next;
    last->next = NULL;
    return jobs;
}

/* Called and left with the lock held, by a thread whose job is waiting. */
static void lead(spx_open_scene *open_scene) {
    job *jobs = take_jobs(open_scene);
    if (open_scene->present) {
        batch t = {open_scene, .snapshot = spx_retain(open_scene->present)};
        uint64_t oldest_revision = open_scene->present->revision;
        for (const spx_snapshot *snapshot = open_scene->snapshots; snapshot;
             snapshot = snapshot->next) {
            oldest_revision = SPX_MIN(oldest_revision, snapshot->revision);
        }
        open_scene->is_led = true;
        uv_mutex_unlock(&open_scene->lock);
        run_batch(&t, jobs, oldest_revision);
        uv_mutex_lock(&open_scene->lock);
        open_scene->is_led = false;
    } else {
        for (job *j = jobs; j; j = j->next) {
            spx_open_scene_gone(open_scene, j->problem);
        }
    }
    for (job *j = jobs; j; j = j->next) {
        j->is_done = true;
    }
    uv_cond_broadcast(&open_scene->batch_ended);
}

static spx_err wait_in_line(spx_open_scene *open_scene, job *j) {
    uv_mutex_lock(&open_scene->lock);
    job **end = &open_scene->waiting;
    while (*end) {
        end = &(*end)->next;
    }
    *end = j;
    while (!j->is_done) {
        if (open_scene->is_led) {
            uv_cond_wait(&open_scene->batch_ended, &open_scene->lock);
        } else {
            lead(open_scene);
        }
    }
    uv_mutex_unlock(&open_scene->lock);
    return j->problem->code;
}

spx_err spx_queue_submit(spx_open_scene *open_scene, spx_edit_request *edit_request,
                         spx_outcome *out, spx_problem *problem) {
    *out = (spx_outcome){0};
    return wait_in_line(open_scene,
                        &(job){.edit_request = edit_request, .outcome = out, .problem = problem});
}

spx_err spx_queue_keep_reply(spx_open_scene *open_scene, const spx_edit_request *edit_request,
                             const char *json, spx_problem *problem) {
    spx_outcome unused = {0};
    return wait_in_line(open_scene, &(job){.edit_request = edit_request,
                                           .reply_to_keep = json,
                                           .outcome = &unused,
                                           .problem = problem});
}

spx_err spx_queue_note_export(const spx_snapshot *snapshot, const spx_bytes *inventory,
                              spx_problem *problem) {
    spx_open_scene *open_scene = snapshot->open_scene;
    uint64_t hash =
        spx_hash_with(spx_hash_bytes(inventory->data, inventory->size), snapshot->revision);
    if (atomic_load(&open_scene->last_export) != hash) {
        SPX_TRY(wait_in_line(
            open_scene,
            &(job){.edit_request = &(spx_edit_request){.author = ""},
                   .export_to_note = &(spx_source_file_row){snapshot->revision, .items = inventory},
                   .outcome = &(spx_outcome){.is_repeat = false},
                   .problem = problem}));
        atomic_store(&open_scene->last_export, hash);
    }
    return SPX_OK;
}

spx_err spx_queue_create(spx_open_scene *open_scene, spx_edit_request *edit_request,
                         spx_outcome *out, spx_problem *problem) {
    *out = (spx_outcome){0};
    batch t = {open_scene, .snapshot = NULL};
    run_batch(&t, &(job){.edit_request = edit_request, .outcome = out, .problem = problem}, 0);
    return problem->code;
}

void spx_outcome_free(spx_outcome *outcome) {
    spx_buffer_free(&outcome->reply);
    spx_release(outcome->before);
    spx_release(outcome->after);
    *outcome = (spx_outcome){0};
}

spx_err spx_queue_hold_key(spx_open_scene *open_scene, const char *key, spx_problem *problem) {
    uv_mutex_lock(&open_scene->lock);
    spx_keys_hold(&open_scene->running_keys, key, problem);
    uv_mutex_unlock(&open_scene->lock);
    return problem->code;
}

void spx_queue_drop_key(spx_open_scene *open_scene, const char *key) {
    uv_mutex_lock(&open_scene->lock);
    spx_keys_drop(&open_scene->running_keys, key);
    uv_mutex_unlock(&open_scene->lock);
}
