/* Which species name each model, in the scenes and in the biome library. */
#ifndef SPX_HANDLERS_LIBRARY_MODEL_USES_H
#define SPX_HANDLERS_LIBRARY_MODEL_USES_H

#include "server/calls/call.h"

typedef struct spx_model_use {
    spx_name model;
    bool is_in_scene;
    spx_name owner; /* the scene or the biome */
    spx_name species;
} spx_model_use;

/* Sorted by its members in that order, with no repeats. */
typedef SPX_ARRAY(spx_model_use) spx_model_uses;

/* Waits, since it opens every scene. Free `out->items` whether or not it succeeds. */
spx_err spx_model_uses_find(spx_call *call, spx_model_uses *out);

/* The index of the model's first use, or of where that would be. */
size_t spx_model_uses_first(const spx_model_uses *uses, const char *model);

/* Whether the use at this index, which may be past the end, is of this model. */
bool spx_model_use_is_of(const spx_model_uses *uses, size_t index, const char *model);

#endif
