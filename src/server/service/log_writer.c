#include "server/service/log_writer.h"

#include "core/scene/derive.h"
#include "server/service/refold.h"
#include "server/store/operations.h"
#include "server/store/scene_file.h"

/* Steps bound the log only while new ones come. Against a group that never ends, or undoing and
 * redoing for ever, it also holds at most this many revisions for each step of depth. */
enum { REVISIONS_A_STEP = 100 };

static uint64_t revisions_kept(const spx_entry *entry) {
    return (uint64_t)entry->undo_depth * REVISIONS_A_STEP;
}

static int64_t next_place(spx_entry *entry) {
    return spx_first_place(entry->revision) + entry->places_used++;
}

/* Nothing comes before a scene's creation, so its effects are not logged. */
static bool is_logged(const spx_entry *entry) {
    return entry->edit->before != NULL;
}

/* An edit is undone whole, and so is a stroke. So an edit that continues a stroke of another step
 * makes the two steps one. */
static spx_err join_step(spx_entry *entry, int64_t other) {
    spx_problem *problem = entry->edit->problem;
    if (other == entry->step) {
        return SPX_OK;
    }
    int64_t later = SPX_MAX(entry->step, other);
    entry->step = SPX_MIN(entry->step, other);
    entry->has_new_step = false;
    SPX_TRY(spx_log_join_steps(entry->db, entry->step, later, problem));
    return spx_log_extend_step(entry->db, entry->step, entry->revision, entry->group, problem);
}

/* An edit joins its group's step, or else that of the stroke that it starts by continuing, which is
 * 0 if there is none. */
static spx_err choose_step(spx_entry *entry, int64_t stroke_step) {
    spx_problem *problem = entry->edit->problem;
    if (entry->step) {
        return SPX_OK;
    }
    spx_step group = {0};
    if (entry->group && is_logged(entry)) {
        SPX_TRY(spx_log_step_of_group(entry->db, entry->author, entry->group,
                                      entry->time_s - SPX_LIMIT(GROUP_PAUSE_S), &group, problem));
    }
    if (entry->revision - group.first_revision > revisions_kept(entry) / 2) {
        group.id = 0; /* it goes on as a new step, so that the old one can be forgotten */
    }
    entry->step = group.id ? group.id : stroke_step;
    if (entry->step) {
        return spx_log_extend_step(entry->db, entry->step, entry->revision, entry->group, problem);
    }
    entry->has_new_step = true;
    return spx_log_add_step(entry->db, entry->revision, entry->author,
                            is_logged(entry) ? entry->group : NULL, &entry->step, problem);
}

static spx_err write_fact(void *user, spx_fact_kind kind, const char *name, const char *now,
                          const char *base, const char *after) {
    spx_entry *entry = user;
    spx_problem *problem = entry->edit->problem;
    spx_name word = spx_words_at(SPX_FACT_KINDS, (int)kind);
    SPX_TRY(choose_step(entry, 0));
    if (is_logged(entry)) {
        spx_fact_entry made = {next_place(entry), entry->step, true, now, base, after};
        SPX_TRY(spx_effects_add_on_fact(entry->db, word.text, name, &made, problem));
    }
    return spx_scene_file_put_fact(entry->db, word.text, name, after, problem);
}

static bool is_same_point(spx_point a, spx_point b) {
    return a.x == b.x && a.z == b.z;
}

/* The stroke that a piece continues; its step is 0 if it starts one. A stroke ends after a pause.
 * It also ends once its author does something else, unless the piece carries on from its end. */
static spx_err find_stroke(const spx_entry *entry, const spx_piece *piece, spx_stroke *out) {
    spx_problem *problem = entry->edit->problem;
    SPX_TRY(spx_log_stroke(entry->db, entry->author, piece->stroke_id,
                           entry->time_s - SPX_LIMIT(STROKE_PAUSE_S), out, problem));
    bool carries_on =
        is_same_point(piece->start, out->end) && !is_same_point(piece->start, piece->end);
    if (out->step && !carries_on && spx_log_has_moved_on(entry->db, entry->author, out, problem)) {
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
static spx_err start_operation(void *user, const spx_operation *operation, const spx_piece *piece) {
    spx_entry *entry = user;
    spx_problem *problem = entry->edit->problem;
    spx_stroke stroke = {0};
    SPX_TRY(piece ? find_stroke(entry, piece, &stroke) : SPX_OK);
    entry->operation = *operation;
    entry->is_resumed = stroke.step != 0;
    entry->place = entry->is_resumed ? stroke.place : next_place(entry);
    SPX_TRY(choose_step(entry, stroke.step));
    SPX_TRY(entry->is_resumed ? join_step(entry, stroke.step) : SPX_OK);
    if (piece) {
        stroke =
            (spx_stroke){entry->step, entry->place, piece->settings, entry->revision, piece->end};
        SPX_TRY(spx_log_put_stroke(entry->db, entry->author, piece->stroke_id, stroke, problem));
    }
    return spx_operations_put(entry->db, entry->place, entry->step, operation, problem);
}

/* A piece goes in at its stroke's place, beneath whatever has come since. */
static spx_err insert_piece(spx_entry *entry, spx_trail trail, spx_tile_entry *made,
                            bool *out_is_beneath) {
    spx_problem *problem = entry->edit->problem;
    spx_tile_entry since;
    SPX_TRY(spx_effects_next_on_tile(entry->db, trail, &since, problem));
    made->prior = since.place < 0 ? made->prior : since.prior;
    if (since.place == made->place) {
        /* As first resolved: a piece must not move cells that only earlier pieces covered. */
        made->effect.target = since.effect.target;
        SPX_TRY(spx_tile_greatest(entry->edit->tiles, since.effect.coverage, made->effect.coverage,
                                  &made->effect.coverage, problem));
        spx_trail after = trail;
        after.place++;
        SPX_TRY(spx_effects_next_on_tile(entry->db, after, &since, problem));
    }
    entry->has_pending = true;
    *out_is_beneath = since.place >= 0;
    return *out_is_beneath ? spx_pending_add(entry->db, trail, problem)
                           : spx_pending_add_readers(entry->db, trail, INT64_MAX, problem);
}

static spx_err write_tile(void *user, spx_tile_id id, spx_tile_effect effect, spx_tile_key now,
                          spx_tile_key *out) {
    spx_entry *entry = user;
    spx_problem *problem = entry->edit->problem;
    SPX_TRY(choose_step(entry, 0));
    spx_trail trail = {NULL, id.map, id.x, id.z, entry->place ? entry->place : next_place(entry)};
    spx_tile_entry made = {trail.place, entry->step,
                           true,        effect,
                           now,         spx_operation_derives(&entry->operation, id.map)};
    bool is_beneath = false;
    SPX_TRY(entry->is_resumed ? insert_piece(entry, trail, &made, &is_beneath) : SPX_OK);
    SPX_TRY(is_logged(entry) ? spx_effects_put_on_tile(entry->db, trail, &made, problem) : SPX_OK);
    *out = now;
    if (is_beneath) {
        return SPX_OK;
    }
    SPX_TRY(spx_tile_apply(entry->edit->tiles, made.prior, made.effect, out, problem));
    return spx_scene_file_put_tile(entry->db, id.map, id.x, id.z, *out, problem);
}

static spx_err mark_logged(void *user, const char *map, spx_grid *marks) {
    const spx_entry *entry = user;
    return spx_effects_mark_tiles(entry->db, map, marks, entry->edit->problem);
}

spx_journal spx_entry_journal(spx_entry *entry) {
    return (spx_journal){entry,      write_fact,  start_operation,
                         write_tile, mark_logged, spx_entry_past(entry)};
}

/* Other changes of wind are not logged. So before the log is used, it catches up with them by an
 * effect of no step, which nothing undoes. `meta` has what it folds to. */
#define LOGGED_WIND "logged_wind"

static spx_err log_wind(spx_entry *entry, int64_t step, const char *before, const char *after) {
    spx_fact_entry made = {next_place(entry), step, true, before, before, after};
    return spx_effects_add_on_fact(entry->db, SPX_WIND_KIND, SPX_WIND_NAME, &made,
                                   entry->edit->problem);
}

static spx_err catch_up_with_wind(spx_entry *entry, const char *now) {
    spx_buffer logged = {0};
    if (!spx_db_get(entry->db, LOGGED_WIND, &logged, entry->edit->problem) && logged.size &&
        !spx_text_equal(spx_buffer_text(&logged), now)) {
        log_wind(entry, 0, spx_buffer_text(&logged), now);
    }
    spx_buffer_free(&logged);
    return entry->edit->problem->code;
}

spx_err spx_entry_log_wind(spx_entry *entry, const char *now, const char *after) {
    entry->edit->has_effect = true;
    SPX_TRY(choose_step(entry, 0));
    SPX_TRY(catch_up_with_wind(entry, now));
    SPX_TRY(log_wind(entry, entry->step, now, after));
    return spx_db_set(entry->db, LOGGED_WIND, after, entry->edit->problem);
}

spx_err spx_entry_refold_wind(spx_entry *entry, const char *now, spx_buffer *out) {
    SPX_TRY(catch_up_with_wind(entry, now));
    SPX_TRY(spx_refold_fact(
        entry, (spx_trail){SPX_WIND_KIND, SPX_WIND_NAME, .place = entry->wind_place}, out));
    return spx_db_set(entry->db, LOGGED_WIND, spx_buffer_text(out), entry->edit->problem);
}

spx_err spx_entry_close(spx_entry *entry, const spx_change *change) {
    spx_problem *problem = entry->edit->problem;
    SPX_TRY(spx_log_add_edit(entry->db, change, entry->step, problem));
    if (entry->has_new_step && entry->step > entry->undo_depth) {
        SPX_TRY(spx_log_forget(entry->db, entry->step - entry->undo_depth, problem));
    }
    uint64_t kept = revisions_kept(entry);
    return entry->revision > kept ? spx_log_forget_until(entry->db, entry->revision - kept, problem)
                                  : SPX_OK;
}
