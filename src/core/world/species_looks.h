/* What each variant of a species looks like: a model from a library, or else a stand-in. */
#ifndef SPX_WORLD_SPECIES_LOOKS_H
#define SPX_WORLD_SPECIES_LOOKS_H

#include "core/source/source.h"

/* A look's hashes are of all that it is made from, so that listing it does not take making it.
 * Equal hashes mean equal bytes, except that meshoptimizer may simplify a level a little otherwise
 * on another kind of CPU. */
typedef struct spx_look {
    const char *model;         /* its name, or NULL for a stand-in */
    uint64_t hash;             /* of level 0 */
    spx_model_summary summary; /* at the species' model_scale, and the instance's scale 1 */
} spx_look;

/* Its summary is zeroed. */
spx_look spx_look_of_stand_in(const spx_species *species, int variant);

/* A stand-in's, as above, if the model cannot be drawn. */
spx_look spx_look_of_model(const spx_species *species, int variant, const spx_model_info *info);

/* One of those two. */
spx_look spx_look_find(spx_model_finder models, const spx_species *species, int variant);

/* The same with a stand-in's summary too. False when memory is short. */
bool spx_look_find_whole(spx_model_finder models, const spx_species *species, int variant,
                         spx_look *out);

static inline uint64_t spx_look_level_hash(const spx_look *look, uint32_t level) {
    return level ? spx_hash_with(look->hash, level) : look->hash;
}

/* Writes `looks` into a row of the species table. */
void spx_looks_write(spx_model_finder models, const spx_species *species, spx_buffer *out);

/* Writes into an open array a warning for each species that names a model the library lacks. */
void spx_looks_warn(spx_model_finder models, const spx_plan *plan, spx_buffer *out);

/* Refuses with MISSING_MODEL if the library lacks a model of a wanted kind. `wants_kind` has a flag
 * for each of the plan's kinds, and `sets` a bit for each set; or it is NULL for all. */
spx_err spx_looks_need_models(spx_model_finder models, const spx_plan *plan, const bool *wants_kind,
                              uint32_t sets, spx_problem *problem);

#endif
