/* What each variant of a species looks like: a model from a library, or else a stand-in. */
#ifndef SPX_WORLD_SPECIES_LOOKS_H
#define SPX_WORLD_SPECIES_LOOKS_H

#include "core/source/source.h"

typedef struct spx_look {
    const char *model;    /* its name, or NULL for a stand-in */
    uint64_t hash;        /* equal hashes mean equal bytes */
    const spx_bytes *glb; /* if they were asked for; the caller releases them */
} spx_look;

spx_look spx_look_of_stand_in(const spx_species *species, int variant);
spx_look spx_look_find(spx_model_finder models, const spx_species *species, int variant);

/* Writes `looks` into a row of the species table. */
void spx_looks_write(spx_model_finder models, const spx_species *species, spx_buffer *out);

/* Writes into an open array a warning for each species that names a model the library lacks. */
void spx_looks_warn(spx_model_finder models, const spx_plan *plan, spx_buffer *out);

#endif
