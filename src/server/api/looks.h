/* What each variant of a species looks like: the library's model, or else a stand-in. Looks follow
 * the library at once, and are no part of a scene's revision. */
#ifndef SPX_API_LOOKS_H
#define SPX_API_LOOKS_H

#include "server/api/call.h"

typedef struct spx_look {
    const char *model;    /* its name, or NULL for a stand-in */
    uint64_t hash;        /* equal hashes mean equal bytes */
    const spx_bytes *glb; /* the caller releases it */
} spx_look;

/* Waits. */
spx_err spx_look_get(spx_models *models, const spx_species *species, int variant, spx_look *out,
                     spx_problem *problem);

/* Writes `looks` into a row of the species table. */
void spx_looks_write(spx_models *models, const spx_species *species, spx_buffer *out);

/* Writes into an open array a warning for each species that names a model the library lacks. */
void spx_looks_warn(spx_models *models, const spx_plan *plan, spx_buffer *out);

#endif
