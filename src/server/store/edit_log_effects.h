/* What each edit did to each tile and fact, in the order of their places in the log.
 *
 * Invariant: an effect's `prior` is what the effects in force before it fold to. So every effect is
 * its own checkpoint: refolding starts at the one that changed, and the oldest can simply be
 * deleted. */
#ifndef SPX_STORE_EDIT_LOG_EFFECTS_H
#define SPX_STORE_EDIT_LOG_EFFECTS_H

#include "core/base/arena.h"
#include "core/base/text.h"
#include "core/maps/grid.h"
#include "core/maps/tile.h"
#include "server/store/db.h"

/* Each revision has 2^24 places, more than the limits let one edit fill. */
static inline int64_t spx_first_place(uint64_t revision) {
    return (int64_t)(revision << 24);
}

static inline uint64_t spx_revision_at(int64_t place) {
    return (uint64_t)place >> 24;
}

/* A tile (of the map `name`) or a fact (of `kind`), from some place in the log on. */
typedef struct spx_log_cursor {
    const char *kind, *name;
    int32_t x, z;
    int64_t place;
} spx_log_cursor;

typedef SPX_ARRAY(spx_log_cursor) spx_log_cursors;

/* Each fact that the step touched, from where it first did. Then each map, with no `kind`. */
spx_err spx_effects_of_step(spx_db *db, int64_t step, spx_arena *arena, spx_log_cursors *out,
                            spx_problem *problem);

typedef struct spx_tile_entry {
    int64_t place; /* -1 for none */
    int64_t step;
    bool in_force;
    spx_tile_effect effect;
    spx_tile_key prior;
    bool is_derived; /* its target follows from the tiles around it, as they were before it */
} spx_tile_entry;

/* The first effect on the cursor. */
spx_err spx_effects_next_on_tile(spx_db *db, spx_log_cursor cursor, spx_tile_entry *out,
                                 spx_problem *problem);

/* Adds the effect, or changes the one at its place. */
spx_err spx_effects_put_on_tile(spx_db *db, spx_log_cursor tile, const spx_tile_entry *entry,
                                spx_problem *problem);

/* Sets a slot for each tile of the map that has an effect. NULL is every map but the terrain's. */
spx_err spx_effects_mark_tiles(spx_db *db, const char *map, spx_grid *marks, spx_problem *problem);

/* Tile effects that are to be folded again wait in order of place, and none outlasts its edit.
 * These add one; all of a step's; every derived one after a place; and the derived ones that read a
 * tile, after its place and up to `last_place`. */
spx_err spx_pending_add(spx_db *db, spx_log_cursor effect, spx_problem *problem);
spx_err spx_pending_add_step(spx_db *db, int64_t step, spx_problem *problem);
spx_err spx_pending_add_derived(spx_db *db, int64_t place, spx_problem *problem);
spx_err spx_pending_add_readers(spx_db *db, spx_log_cursor tile, int64_t last_place,
                                spx_problem *problem);

/* Takes the first out, with its map's name in `map`. False if there is none. */
bool spx_pending_take(spx_db *db, char *map, size_t map_size, spx_log_cursor *out,
                      spx_problem *problem);

/* A change of a fact from `base` to `json`. Any text is NULL for no fact. */
typedef struct spx_fact_entry {
    int64_t place, step;
    bool in_force;
    const char *prior, *base, *json;
} spx_fact_entry;

spx_err spx_effects_add_on_fact(spx_db *db, const char *kind, const char *name,
                                const spx_fact_entry *entry, spx_problem *problem);

/* The entry is valid until the visitor mends its prior, which is the only change that it may make.
 */
typedef spx_err (*spx_fact_entry_visitor)(void *user, const spx_fact_entry *entry);
spx_err spx_effects_visit_fact(spx_db *db, spx_log_cursor cursor, spx_fact_entry_visitor visit,
                               void *user, spx_problem *problem);
spx_err spx_effects_mend_prior(spx_db *db, int64_t place, const char *prior, spx_problem *problem);

/* The facts of the cursor's kind as they were before its place, by name. With a name, that one. */
typedef spx_err (*spx_past_fact_visitor)(void *user, const char *name, const char *json);
spx_err spx_effects_facts_before(spx_db *db, spx_log_cursor cursor, spx_past_fact_visitor visit,
                                 void *user, spx_problem *problem);

/* Whether the fact was there before the cursor's place. */
bool spx_effects_had_fact(spx_db *db, spx_log_cursor fact, spx_problem *problem);

/* Makes the edit at the fact's place delete that fact and empty that map too, unless the fact was
 * there before it or it has an effect on it. The caller folds both again. */
spx_err spx_effects_extend_deletion(spx_db *db, spx_log_cursor fact, const char *map, int64_t step,
                                    spx_problem *problem);

/* The first revision in force that deleted the layer which the cursor's layer was then linked to;
 * or 0. A layer's deletion has an effect on every other layer, which records how that one stood. */
uint64_t spx_effects_deletion_of_link(spx_db *db, spx_log_cursor layer, spx_problem *problem);

#endif
