#include "server/service/replay_effects.h"

#include <inttypes.h>

#include "core/scene/derived_paint.h"
#include "core/scene/rebase.h"
#include "server/store/edit_log_operations.h"
#include "server/store/scene_file.h"

static spx_tile_key present_tile(const spx_log_writer *writer, spx_tile_id id) {
    return spx_grid_get(spx_scene_map(writer->edit->draft, id.map), id.x, id.z).key;
}

static spx_err past_layers(void *user, spx_layer_visitor visit, void *visitor) {
    const spx_log_writer *writer = user;
    return spx_effects_facts_before(
        writer->db, (spx_log_cursor){spx_fact_word(SPX_FACT_LAYER), .place = writer->place}, visit,
        visitor, writer->edit->problem);
}

static spx_err past_tile(void *user, spx_tile_id id, spx_tile_key *out) {
    const spx_log_writer *writer = user;
    spx_tile_entry since;
    SPX_TRY(spx_effects_next_on_tile(writer->db,
                                     (spx_log_cursor){NULL, id.map, id.x, id.z, writer->place},
                                     &since, writer->edit->problem));
    *out = since.place < 0 ? present_tile(writer, id) : since.prior;
    return SPX_OK;
}

spx_past spx_log_writer_past(spx_log_writer *writer) {
    return (spx_past){writer, past_layers, past_tile};
}

static spx_err derive_again(spx_log_writer *writer, spx_log_cursor cursor, spx_tile_entry *effect) {
    spx_edit *edit = writer->edit;
    spx_operation_row row;
    if (!spx_operations_next(writer->db, cursor.place, 0, &row, edit->problem) ||
        row.place != cursor.place) {
        return SPX_FAIL(edit->problem, DAMAGED,
                        "The scene's log lacks an operation. Restore the file from a backup.");
    }
    writer->place = cursor.place;
    spx_past past = spx_log_writer_past(writer);
    SPX_TRY(spx_derive_target(&row.operation, &past, (spx_tile_id){cursor.name, cursor.x, cursor.z},
                              edit->tiles, &effect->effect.target, edit->problem));
    return spx_effects_put_on_tile(writer->db, cursor, effect, edit->problem);
}

/* Gives what the tile is after the cursor's place to its next effect, or else to the present. */
static spx_err pass_on(spx_log_writer *writer, spx_log_cursor cursor, spx_tile_key tile) {
    spx_problem *problem = writer->edit->problem;
    spx_tile_id id = {cursor.name, cursor.x, cursor.z};
    spx_log_cursor later = cursor;
    spx_tile_entry next;
    later.place++;
    SPX_TRY(spx_effects_next_on_tile(writer->db, later, &next, problem));
    if (spx_digest_equal(tile, next.place < 0 ? present_tile(writer, id) : next.prior)) {
        return SPX_OK;
    }
    if (!spx_map_is_terrain(id.map)) {
        SPX_TRY(spx_pending_add_readers(writer->db, cursor, next.place < 0 ? INT64_MAX : next.place,
                                        problem));
    }
    if (next.place < 0) {
        SPX_TRY(spx_scene_file_put_tile(writer->db, id.map, id.x, id.z, tile, problem));
        return spx_edit_restore_tile(writer->edit, id, tile);
    }
    next.prior = tile;
    later.place = next.place;
    SPX_TRY(spx_effects_put_on_tile(writer->db, later, &next, problem));
    return spx_pending_add(writer->db, later, problem);
}

spx_err spx_refold_tiles(spx_log_writer *writer) {
    spx_edit *edit = writer->edit;
    spx_map_name map;
    spx_log_cursor cursor;
    while (writer->has_pending &&
           spx_pending_take(writer->db, map.text, sizeof map.text, &cursor, edit->problem)) {
        spx_tile_entry effect;
        SPX_TRY(spx_edit_count_work(edit, 1));
        SPX_TRY(spx_effects_next_on_tile(writer->db, cursor, &effect, edit->problem));
        spx_tile_key after = effect.prior;
        if (effect.in_force) {
            SPX_TRY(effect.is_derived ? derive_again(writer, cursor, &effect) : SPX_OK);
            SPX_TRY(
                spx_tile_apply(edit->tiles, effect.prior, effect.effect, &after, edit->problem));
        }
        SPX_TRY(pass_on(writer, cursor, after));
    }
    writer->has_pending = false;
    return edit->problem->code;
}

typedef struct folding {
    spx_log_writer *writer;
    spx_log_cursor cursor;
    const spx_fact_type *type; /* NULL for the wind */
    spx_buffer *fact;          /* so far; empty for none */
    bool has_begun;
    uint64_t unapplied; /* the revision of a change whose target is missing; or 0 */
} folding;

static spx_err refuse_clash(const folding *f, uint64_t revision) {
    return SPX_FAIL(f->writer->edit->problem, CONFLICT,
                    "Revision %" PRIu64 " %s '%s', which would be %s already. Undo one of the two "
                    "first.",
                    revision, f->type->clash.verb, f->cursor.name, f->type->clash.state);
}

static void apply_change(folding *f, const spx_fact_entry *effect, const char *onto,
                         spx_buffer *out) {
    spx_problem *problem = f->writer->edit->problem;
    spx_fact_change change = {effect->base, effect->json};
    if (!f->type) {
        spx_rebase_fields(change, onto, out, problem);
        return;
    }
    spx_rebase_outcome outcome = spx_rebase_fact(f->type, change, onto, out, problem);
    if (outcome == SPX_REBASE_CLASH) {
        refuse_clash(f, spx_revision_at(effect->place));
    } else if (outcome == SPX_REBASE_NO_TARGET) {
        f->unapplied = spx_revision_at(effect->place);
    } else if (!change.base || !change.made) {
        f->unapplied = 0;
    }
}

static spx_err fold_effect(void *user, const spx_fact_entry *effect) {
    folding *f = user;
    spx_edit *edit = f->writer->edit;
    if (!f->has_begun && effect->prior) {
        spx_buffer_add_text(f->fact, effect->prior);
    }
    f->has_begun = true;
    SPX_TRY(f->fact->failed ? spx_no_memory(edit->problem) : spx_edit_count_work(edit, 1));
    const char *prior = f->fact->size ? spx_buffer_text(f->fact) : NULL;
    bool is_in_force = effect->in_force;
    spx_buffer after = {0};
    if (is_in_force) {
        apply_change(f, effect, prior, &after);
    }
    spx_effects_mend_prior(f->writer->db, effect->place, prior, edit->problem);
    if (is_in_force) {
        spx_buffer_free(f->fact);
        *f->fact = after;
    }
    return edit->problem->code;
}

spx_err spx_refold_fact(spx_log_writer *writer, spx_log_cursor cursor, spx_buffer *out) {
    folding f = {writer, cursor, spx_fact_type_find(cursor.kind), .fact = out};
    SPX_TRY(spx_effects_visit_fact(writer->db, cursor, fold_effect, &f, writer->edit->problem));
    if (f.unapplied) {
        const char *noun = f.type && f.type->noun ? f.type->noun : cursor.kind;
        return SPX_FAIL(writer->edit->problem, CONFLICT,
                        "Revision %" PRIu64 " changed the %s '%s', which would not be there for "
                        "it to change. Undo that revision first, or redo the one that made it.",
                        f.unapplied, noun, cursor.name);
    }
    /* The scene would be sound in the end, if a layer of that name has been made again. */
    spx_problem *problem = writer->edit->problem;
    uint64_t deletion =
        f.type && f.type->can_link ? spx_effects_deletion_of_link(writer->db, cursor, problem) : 0;
    if (deletion) {
        return SPX_FAIL(problem, CONFLICT,
                        "Revision %" PRIu64 " deleted the layer that '%s' follows, which it "
                        "could not have done. Undo that revision first.",
                        deletion, cursor.name);
    }
    return problem->code;
}
