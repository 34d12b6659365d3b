/* What each edit did to each tile and fact, in the order of their places in the log.
 *
 * Invariant: an effect's `prior` is what the effects in force before it fold to. So every effect is
 * its own checkpoint: refolding starts at the one that changed, and the oldest can simply be
 * deleted. */
#ifndef SPX_STORE_EFFECTS_H
#define SPX_STORE_EFFECTS_H

#include "base/arena.h"
#include "base/text.h"
#include "field/tile.h"
#include "store/db.h"

/* Each revision has 2^24 places, more than the limits let one edit fill. */
static inline int64_t spx_first_place(uint64_t revision) {
    return (int64_t)(revision << 24);
}

/* A tile (of the map `name`) or a fact (of `kind`), from some place in the log on. */
typedef struct spx_trail {
    const char *kind, *name;
    int32_t x, z;
    int64_t place;
} spx_trail;

typedef SPX_ARRAY(spx_trail) spx_trails;

/* Each tile and fact that the step touched, from where it first did. Tiles have no `kind`, and come
 * last. */
spx_err spx_effects_of_step(spx_db *db, int64_t step, spx_arena *arena, spx_trails *out,
                            spx_problem *problem);

typedef struct spx_tile_entry {
    int64_t place; /* -1 for none */
    int64_t step;
    bool in_force;
    spx_tile_effect effect;
    spx_tile_key prior;
} spx_tile_entry;

/* The first effect on the trail. */
spx_err spx_effects_next_on_tile(spx_db *db, spx_trail trail, spx_tile_entry *out,
                                 spx_problem *problem);

/* Adds the effect, or changes the one at its place. */
spx_err spx_effects_put_on_tile(spx_db *db, spx_trail tile, const spx_tile_entry *entry,
                                spx_problem *problem);

/* Either text is NULL for no fact. */
spx_err spx_effects_add_on_fact(spx_db *db, spx_trail fact, int64_t step, const char *prior,
                                const char *json, spx_problem *problem);

/* Folds the trail again, mending each `prior`, and gives the fact that results, in the arena. */
spx_err spx_effects_refold_fact(spx_db *db, spx_trail trail, spx_arena *arena,
                                const char **out_json, spx_problem *problem);

/* The name of a fact of this kind that the step deleted, and that a later step in force has set
 * again; empty if there is none. */
spx_err spx_effects_find_reborn(spx_db *db, int64_t step, const char *kind, spx_name *out,
                                spx_problem *problem);

#endif
