#include "service/journal.h"

#include <inttypes.h>

#include "base/json_write.h"
#include "store/effects.h"
#include "store/scene_file.h"

enum { CREATION_STEP = 1 };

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
static spx_err join_stroke(spx_entry *entry) {
    spx_problem *problem = entry->edit->problem;
    if (!entry->is_resumed || entry->stroke.step == entry->step) {
        return SPX_OK;
    }
    int64_t later = SPX_MAX(entry->step, entry->stroke.step);
    entry->step = entry->stroke.step = SPX_MIN(entry->step, entry->stroke.step);
    entry->has_new_step = false;
    SPX_TRY(spx_log_join_steps(entry->db, entry->step, later, problem));
    return spx_log_extend_step(entry->db, entry->step, entry->revision, entry->group, problem);
}

/* An edit joins its group's step, or else that of the stroke that it starts by continuing. */
static spx_err choose_step(spx_entry *entry) {
    spx_problem *problem = entry->edit->problem;
    if (entry->step) {
        return SPX_OK;
    }
    spx_step group = {0};
    if (entry->group && is_logged(entry)) {
        SPX_TRY(spx_log_step_of_group(entry->db, entry->author, entry->group, &group, problem));
    }
    if (entry->revision - group.first_revision > revisions_kept(entry) / 2) {
        group.id = 0; /* it goes on as a new step, so that the old one can be forgotten */
    }
    entry->step = entry->is_resumed && !group.id ? entry->stroke.step : group.id;
    if (entry->step) {
        return spx_log_extend_step(entry->db, entry->step, entry->revision, entry->group, problem);
    }
    entry->has_new_step = true;
    return spx_log_add_step(entry->db, entry->revision, entry->author,
                            is_logged(entry) ? entry->group : NULL, &entry->step, problem);
}

static spx_err write_fact(void *user, spx_fact_kind kind, const char *name, const char *before,
                          const char *after) {
    spx_entry *entry = user;
    spx_problem *problem = entry->edit->problem;
    spx_name word = spx_words_at(SPX_FACT_KINDS, (int)kind);
    SPX_TRY(choose_step(entry));
    if (is_logged(entry)) {
        spx_trail fact = {word.text, name, .place = next_place(entry)};
        SPX_TRY(spx_effects_add_on_fact(entry->db, fact, entry->step, before, after, problem));
    }
    return spx_scene_file_put_fact(entry->db, word.text, name, after, problem);
}

static spx_err start_operation(void *user, const char *stroke_id, spx_digest settings) {
    spx_entry *entry = user;
    spx_problem *problem = entry->edit->problem;
    entry->stroke_id = is_logged(entry) ? stroke_id : NULL;
    entry->stroke = (spx_stroke){0};
    if (entry->stroke_id) {
        SPX_TRY(spx_log_stroke(entry->db, entry->author, stroke_id, &entry->stroke, problem));
    }
    entry->is_resumed = entry->stroke.step != 0;
    if (!entry->is_resumed) {
        entry->stroke = (spx_stroke){0, next_place(entry), settings};
    } else if (!spx_digest_equal(settings, entry->stroke.settings)) {
        return SPX_FAIL(
            problem, CONFLICT,
            "The stroke '%s' began with another layer, mode, value, blur or pattern. Keep "
            "those for all its pieces, or give this stroke a new id.",
            stroke_id);
    }
    return SPX_OK;
}

/* Folds a tile's effects from `first` on, whose `prior` is right, and mends the priors after it. */
static spx_err refold_tile(const spx_entry *entry, spx_trail trail, spx_tile_entry first,
                           spx_tile_key *out) {
    spx_problem *problem = entry->edit->problem;
    *out = first.prior;
    for (spx_tile_entry next = first; next.place >= 0;) {
        if (!spx_digest_equal(next.prior, *out)) {
            next.prior = *out;
            SPX_TRY(spx_effects_put_on_tile(entry->db, trail, &next, problem));
        }
        if (next.in_force) {
            SPX_TRY(spx_tile_apply(entry->edit->tiles, next.prior, next.effect, out, problem));
        }
        trail.place = next.place + 1;
        SPX_TRY(spx_effects_next_on_tile(entry->db, trail, &next, problem));
    }
    return spx_scene_file_put_tile(entry->db, trail.name, trail.x, trail.z, *out, problem);
}

/* The first effect on the tile at or after a resumed stroke's place. */
static spx_err find_since_stroke(const spx_entry *entry, spx_tile_id id, spx_tile_entry *out) {
    *out = (spx_tile_entry){.place = -1};
    spx_trail trail = {NULL, id.map, id.x, id.z, entry->stroke.place};
    return entry->is_resumed ? spx_effects_next_on_tile(entry->db, trail, out, entry->edit->problem)
                             : SPX_OK;
}

static spx_err rewind_tile(void *user, spx_tile_id id, spx_tile_key now, spx_tile_key *out) {
    spx_tile_entry since;
    SPX_TRY(find_since_stroke(user, id, &since));
    *out = since.place < 0 ? now : since.prior;
    return SPX_OK;
}

static spx_err write_tile(void *user, spx_tile_id id, spx_tile_effect effect, spx_tile_key now,
                          spx_tile_key *out) {
    spx_entry *entry = user;
    spx_problem *problem = entry->edit->problem;
    SPX_TRY(choose_step(entry));
    SPX_TRY(join_stroke(entry));
    spx_tile_entry made = {0, entry->step, true, effect, now}, since;
    if (!entry->stroke_id) {
        made.place = next_place(entry);
    } else {
        if (!entry->stroke.step) {
            entry->stroke.step = entry->step;
            SPX_TRY(spx_log_put_stroke(entry->db, entry->author, entry->stroke_id, entry->stroke,
                                       problem));
        }
        made.place = entry->stroke.place;
    }
    SPX_TRY(find_since_stroke(entry, id, &since));
    if (since.place >= 0) {
        made.prior = since.prior;
    }
    if (since.place == made.place) {
        /* As first resolved: a piece must not move cells that only earlier pieces covered. */
        made.effect.target = since.effect.target;
        SPX_TRY(spx_tile_greatest(entry->edit->tiles, since.effect.coverage, effect.coverage,
                                  &made.effect.coverage, problem));
    }
    spx_trail trail = {NULL, id.map, id.x, id.z, made.place};
    if (is_logged(entry)) {
        SPX_TRY(spx_effects_put_on_tile(entry->db, trail, &made, problem));
    }
    return refold_tile(entry, trail, made, out);
}

spx_journal spx_entry_journal(spx_entry *entry) {
    return (spx_journal){entry, write_fact, start_operation, write_tile, rewind_tile};
}

static spx_err find_step(const spx_entry *entry, bool is_undo, uint64_t revision, spx_step *out) {
    spx_problem *problem = entry->edit->problem;
    const char *verb = is_undo ? "undo" : "redo";
    if (!revision) {
        SPX_TRY((is_undo ? spx_log_step_to_undo : spx_log_step_to_redo)(entry->db, entry->author,
                                                                        out, problem));
        return out->id ? SPX_OK
                       : SPX_FAIL(problem, NO_STEP,
                                  "'%s' has nothing to %s. GET history lists the edits, and "
                                  "{\"revision\": n} names one.",
                                  entry->author, verb);
    }
    SPX_TRY(spx_log_step_of_revision(entry->db, revision, out, problem));
    if (!out->id) {
        return SPX_FAIL(
            problem, NO_STEP, "Revision %" PRIu64 " %s. GET history lists the edits.", revision,
            revision < entry->revision ? "is too far back to undo or redo (the limit undo_depth)"
                                       : "has not been made");
    }
    if (out->id == CREATION_STEP) {
        return SPX_FAIL(problem, NO_STEP,
                        "Revision 1 made the scene. DELETE the scene to be rid of it.");
    }
    if (out->is_switch) {
        return SPX_FAIL(problem, NO_STEP,
                        "Revision %" PRIu64 " undid or redid revision %" PRIu64 ". Name that one.",
                        revision, out->first_revision);
    }
    return SPX_OK;
}

static spx_err refold(spx_entry *entry, spx_trail trail, spx_arena *arena) {
    spx_edit *edit = entry->edit;
    if (trail.kind) {
        const char *json;
        SPX_TRY(spx_effects_refold_fact(entry->db, trail, arena, &json, edit->problem));
        SPX_TRY(spx_scene_file_put_fact(entry->db, trail.kind, trail.name, json, edit->problem));
        int kind = spx_words_find(SPX_FACT_KINDS, trail.kind);
        return spx_edit_restore_fact(edit, (spx_fact_kind)SPX_MAX(kind, 0), trail.name, json);
    }
    spx_tile_entry first;
    spx_tile_key key;
    SPX_TRY(spx_effects_next_on_tile(entry->db, trail, &first, edit->problem));
    SPX_TRY(refold_tile(entry, trail, first, &key));
    return spx_edit_restore_tile(edit, (spx_tile_id){trail.name, trail.x, trail.z}, key);
}

static bool changes_layer(const spx_trails *trails, const char *map) {
    size_t length = strcspn(map, ":");
    for (size_t i = 0; i < trails->count && trails->items[i].kind; i++) { /* facts come first */
        const spx_trail *fact = &trails->items[i];
        if (spx_words_find(SPX_FACT_KINDS, fact->kind) == SPX_FACT_LAYER &&
            strncmp(fact->name, map, length) == 0 && !fact->name[length]) {
            return true;
        }
    }
    return false;
}

static spx_err refold_step(spx_entry *entry, spx_arena *arena, spx_trails *trails) {
    spx_edit *edit = entry->edit;
    spx_name reborn; /* whose paint and settings would mix with its namesake's */
    SPX_TRY(spx_effects_find_reborn(entry->db, entry->step, "layer", &reborn, edit->problem));
    if (reborn.text[0]) {
        return SPX_FAIL(
            edit->problem, CONFLICT,
            "It deleted the layer '%s', which a later edit has set again. Undo that edit first.",
            reborn.text);
    }
    SPX_TRY(spx_effects_of_step(entry->db, entry->step, arena, trails, edit->problem));
    for (size_t i = 0; i < trails->count; i++) {
        SPX_TRY(refold(entry, trails->items[i], arena));
    }
    SPX_TRY(spx_scene_settle(edit->draft, edit->nursery, edit->problem));

    /* Paint on a layer that has been deleted would switch without a trace. A step that itself made
     * or deleted the layer is another matter. */
    for (size_t i = 0; i < trails->count; i++) {
        const char *map = trails->items[i].name;
        if (!trails->items[i].kind && !spx_map_is_terrain(map) &&
            !spx_scene_owns_map(edit->draft, map) && !changes_layer(trails, map)) {
            return SPX_FAIL(
                edit->problem, CONFLICT,
                "It painted the layer '%.*s', which is gone. Undo the layer's deletion first.",
                (int)strcspn(map, ":"), map);
        }
    }
    return SPX_OK;
}

spx_err spx_entry_switch(spx_entry *entry, bool is_undo, uint64_t revision) {
    spx_edit *edit = entry->edit;
    spx_step step;
    SPX_TRY(find_step(entry, is_undo, revision, &step));
    spx_put_integer(&edit->reply, "step", (int64_t)step.first_revision);
    if (step.is_undone == is_undo) {
        return SPX_OK;
    }
    edit->has_effect = true;
    entry->step = step.id;
    SPX_TRY(spx_log_switch_step(entry->db, step.id, is_undo ? entry->revision : 0, edit->problem));
    spx_arena arena = {0};
    spx_trails trails = {0};
    spx_err err = refold_step(entry, &arena, &trails);
    spx_free(trails.items);
    spx_arena_free(&arena);
    if (err == SPX_ERR_CONFLICT) {
        spx_problem cause = *edit->problem;
        *edit->problem = (spx_problem){0};
        return SPX_FAIL(edit->problem, CONFLICT,
                        "Revision %" PRIu64 " cannot be %s, and nothing was changed. %.400s",
                        step.first_revision, is_undo ? "undone" : "redone", cause.detail);
    }
    return err;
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
