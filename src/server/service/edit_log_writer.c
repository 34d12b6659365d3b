#include "server/service/edit_log_writer.h"

#include "core/scene/derived_paint.h"
#include "server/service/replay_effects.h"
#include "server/store/edit_log_operations.h"
#include "server/store/scene_file.h"

/* Steps bound the log only while new ones come. Against a group that never ends, or undoing and
 * redoing for ever, it also holds at most this many revisions for each step of depth. */
enum { REVISIONS_A_STEP = 100 };

static uint64_t revisions_kept(const spx_log_writer *writer) {
    return (uint64_t)writer->undo_depth * REVISIONS_A_STEP;
}

static int64_t next_place(spx_log_writer *writer) {
    return spx_first_place(writer->revision) + writer->places_used++;
}

/* Nothing comes before a scene's creation, so its effects are not logged. */
static bool is_logged(const spx_log_writer *writer) {
    return writer->edit->before != NULL;
}

/* An edit is undone whole, and so is a stroke. So an edit that continues a stroke of another step
 * makes the two steps one. */
static spx_err join_step(spx_log_writer *writer, int64_t other) {
    spx_problem *problem = writer->edit->problem;
    if (other == writer->step) {
        return SPX_OK;
    }
    int64_t later = SPX_MAX(writer->step, other);
    writer->step = SPX_MIN(writer->step, other);
    writer->has_new_step = false;
    SPX_TRY(spx_log_join_steps(writer->db, writer->step, later, problem));
    return spx_log_extend_step(writer->db, writer->step, writer->revision, writer->group, problem);
}

/* An edit joins its group's step, or else that of the stroke that it starts by continuing, which is
 * 0 if there is none. */
static spx_err choose_step(spx_log_writer *writer, int64_t stroke_step) {
    spx_problem *problem = writer->edit->problem;
    if (writer->step) {
        return SPX_OK;
    }
    spx_step group = {0};
    if (writer->group && is_logged(writer)) {
        SPX_TRY(spx_log_step_of_group(writer->db, writer->author, writer->group,
                                      writer->time_s - SPX_LIMIT(GROUP_PAUSE_S), &group, problem));
    }
    if (writer->revision - group.first_revision > revisions_kept(writer) / 2) {
        group.id = 0; /* it goes on as a new step, so that the old one can be forgotten */
    }
    writer->step = group.id ? group.id : stroke_step;
    if (writer->step) {
        return spx_log_extend_step(writer->db, writer->step, writer->revision, writer->group,
                                   problem);
    }
    writer->has_new_step = true;
    return spx_log_add_step(writer->db, writer->revision, writer->author,
                            is_logged(writer) ? writer->group : NULL, &writer->step, problem);
}

static spx_err write_fact(void *user, spx_fact_kind kind, const char *name, const char *now,
                          const char *base, const char *after) {
    spx_log_writer *writer = user;
    spx_problem *problem = writer->edit->problem;
    const char *word = spx_fact_word(kind);
    spx_edit_notes_add_fact(&writer->notes, kind, name, now, after);
    SPX_TRY(choose_step(writer, 0));
    if (is_logged(writer)) {
        spx_fact_entry made = {next_place(writer), writer->step, true, now, base, after};
        SPX_TRY(spx_effects_add_on_fact(writer->db, word, name, &made, problem));
    }
    return spx_scene_file_put_fact(writer->db, word, name, after, problem);
}

static bool is_same_point(spx_point a, spx_point b) {
    return a.x == b.x && a.z == b.z;
}

/* The stroke that a piece continues; its step is 0 if it starts one. A stroke ends after a pause.
 * It also ends once its author does something else, unless the piece carries on from its end. */
static spx_err find_stroke(const spx_log_writer *writer, const spx_stroke_piece *piece,
                           spx_stroke *out) {
    spx_problem *problem = writer->edit->problem;
    SPX_TRY(spx_log_stroke(writer->db, writer->author, piece->stroke_id,
                           writer->time_s - SPX_LIMIT(STROKE_PAUSE_S), out, problem));
    bool carries_on =
        is_same_point(piece->start, out->end) && !is_same_point(piece->start, piece->end);
    if (out->step && !carries_on &&
        spx_log_has_moved_on(writer->db, writer->author, out, problem)) {
        out->step = 0;
    }
    if (out->step && !spx_digest_equal(piece->settings, out->settings)) {
        return SPX_FAIL(problem, CONFLICT,
                        "The stroke '%s' began with another layer, mode, value, blur or pattern. "
                        "Keep those for all its pieces, or give this stroke a new id.",
                        piece->stroke_id);
    }
    return problem->code;
}

/* If the edit turns out to have no effect, all of this is rolled back. */
static spx_err start_operation(void *user, const spx_operation *operation,
                               const spx_stroke_piece *piece) {
    spx_log_writer *writer = user;
    spx_problem *problem = writer->edit->problem;
    spx_stroke stroke = {0};
    SPX_TRY(piece ? find_stroke(writer, piece, &stroke) : SPX_OK);
    spx_edit_notes_add_operation(&writer->notes, operation);
    writer->operation = *operation;
    writer->is_resumed = stroke.step != 0;
    writer->place = writer->is_resumed ? stroke.place : next_place(writer);
    SPX_TRY(choose_step(writer, stroke.step));
    SPX_TRY(writer->is_resumed ? join_step(writer, stroke.step) : SPX_OK);
    if (piece) {
        stroke = (spx_stroke){writer->step, writer->place, piece->settings, writer->revision,
                              piece->end};
        SPX_TRY(spx_log_put_stroke(writer->db, writer->author, piece->stroke_id, stroke, problem));
    }
    return spx_operations_put(writer->db, writer->place, writer->step, operation, problem);
}

/* A piece goes in at its stroke's place, beneath whatever has come since. */
static spx_err insert_piece(spx_log_writer *writer, spx_log_cursor cursor, spx_tile_entry *made,
                            bool *out_is_beneath) {
    spx_problem *problem = writer->edit->problem;
    spx_tile_entry since;
    SPX_TRY(spx_effects_next_on_tile(writer->db, cursor, &since, problem));
    made->prior = since.place < 0 ? made->prior : since.prior;
    if (since.place == made->place) {
        /* As first resolved: a piece must not move cells that only earlier pieces covered. */
        made->effect.target = since.effect.target;
        SPX_TRY(spx_tile_greatest(writer->edit->tiles, since.effect.coverage, made->effect.coverage,
                                  &made->effect.coverage, problem));
        spx_log_cursor after = cursor;
        after.place++;
        SPX_TRY(spx_effects_next_on_tile(writer->db, after, &since, problem));
    }
    writer->has_pending = true;
    *out_is_beneath = since.place >= 0;
    return *out_is_beneath ? spx_pending_add(writer->db, cursor, problem)
                           : spx_pending_add_readers(writer->db, cursor, INT64_MAX, problem);
}

static spx_err write_tile(void *user, spx_tile_id id, spx_tile_effect effect, spx_tile_key now,
                          spx_tile_key *out) {
    spx_log_writer *writer = user;
    spx_problem *problem = writer->edit->problem;
    writer->notes.paint_tiles += !spx_map_is_terrain(id.map);
    SPX_TRY(choose_step(writer, 0));
    spx_log_cursor cursor = {NULL, id.map, id.x, id.z,
                             writer->place ? writer->place : next_place(writer)};
    spx_tile_entry made = {cursor.place, writer->step,
                           true,         effect,
                           now,          spx_operation_derives(&writer->operation, id.map)};
    bool is_beneath = false;
    SPX_TRY(writer->is_resumed ? insert_piece(writer, cursor, &made, &is_beneath) : SPX_OK);
    SPX_TRY(is_logged(writer) ? spx_effects_put_on_tile(writer->db, cursor, &made, problem)
                              : SPX_OK);
    *out = now;
    if (is_beneath) {
        return SPX_OK;
    }
    SPX_TRY(spx_tile_apply(writer->edit->tiles, made.prior, made.effect, out, problem));
    return spx_scene_file_put_tile(writer->db, id.map, id.x, id.z, *out, problem);
}

static spx_err mark_logged(void *user, const char *map, spx_grid *marks) {
    const spx_log_writer *writer = user;
    return spx_effects_mark_tiles(writer->db, map, marks, writer->edit->problem);
}

spx_log_writer spx_log_writer_of(const spx_log_writer_def *def) {
    return (spx_log_writer){
        .db = def->db,
        .edit = def->edit,
        .revision = def->revision,
        .time_s = def->time_s,
        .author = def->author,
        .group = def->group,
        .undo_depth = def->undo_depth,
    };
}

spx_journal spx_log_writer_journal(spx_log_writer *writer) {
    return (spx_journal){writer,     write_fact,  start_operation,
                         write_tile, mark_logged, spx_log_writer_past(writer)};
}

/* Other changes of wind are not logged. So before the log is used, it catches up with them by an
 * effect of no step, which nothing undoes. `meta` has what it folds to. */
#define LOGGED_WIND "logged_wind"

static spx_err log_wind(spx_log_writer *writer, int64_t step, const char *before,
                        const char *after) {
    spx_fact_entry made = {next_place(writer), step, true, before, before, after};
    return spx_effects_add_on_fact(writer->db, SPX_WIND_KIND, SPX_WIND_NAME, &made,
                                   writer->edit->problem);
}

static spx_err catch_up_with_wind(spx_log_writer *writer, const char *now) {
    spx_buffer logged = {0};
    if (!spx_db_get(writer->db, LOGGED_WIND, &logged, writer->edit->problem) && logged.size &&
        !spx_text_equal(spx_buffer_text(&logged), now)) {
        log_wind(writer, 0, spx_buffer_text(&logged), now);
    }
    spx_buffer_free(&logged);
    return writer->edit->problem->code;
}

spx_err spx_log_writer_log_wind(spx_log_writer *writer, const char *now, const char *after) {
    writer->edit->has_effect = true;
    SPX_TRY(choose_step(writer, 0));
    SPX_TRY(catch_up_with_wind(writer, now));
    SPX_TRY(log_wind(writer, writer->step, now, after));
    return spx_db_set(writer->db, LOGGED_WIND, after, writer->edit->problem);
}

spx_err spx_log_writer_refold_wind(spx_log_writer *writer, const char *now, spx_buffer *out) {
    SPX_TRY(catch_up_with_wind(writer, now));
    SPX_TRY(spx_refold_fact(
        writer, (spx_log_cursor){SPX_WIND_KIND, SPX_WIND_NAME, .place = writer->wind_place}, out));
    return spx_db_set(writer->db, LOGGED_WIND, spx_buffer_text(out), writer->edit->problem);
}

spx_err spx_log_writer_close(spx_log_writer *writer, const spx_change *change) {
    spx_problem *problem = writer->edit->problem;
    spx_buffer summary = {0};
    if (!spx_edit_summarise(writer->edit, &writer->notes, change->kind, &summary)) {
        spx_log_add_edit(writer->db, change, writer->step, (const char *)summary.data, problem);
    }
    spx_buffer_free(&summary);
    SPX_TRY(problem->code);
    if (writer->has_new_step && writer->step > writer->undo_depth) {
        SPX_TRY(spx_log_forget(writer->db, writer->step - writer->undo_depth, problem));
    }
    uint64_t kept = revisions_kept(writer);
    return writer->revision > kept
               ? spx_log_forget_until(writer->db, writer->revision - kept, problem)
               : SPX_OK;
}
