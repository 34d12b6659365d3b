/* Which species a search or an export is for, by its parameters `set`, `species` and `solid`. */
#ifndef SPX_WORLD_SPECIES_FILTER_H
#define SPX_WORLD_SPECIES_FILTER_H

#include "core/base/arena.h"
#include "core/base/parameters.h"
#include "core/scene/scene.h"

typedef struct spx_filter {
    spx_sets sets;    /* by default plants, or the sets of the species named */
    bool *wants_kind; /* for each kind of the plan; in the arena */
} spx_filter;

spx_err spx_filter_read(spx_parameters from, const spx_plan *plan, spx_arena *arena,
                        spx_filter *out);

#endif
