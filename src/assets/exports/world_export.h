/* An export of a world's instances, as the parameters of GET S/export.glb ask for it. */
#ifndef SPX_EXPORTS_WORLD_EXPORT_H
#define SPX_EXPORTS_WORLD_EXPORT_H

#include "assets/exports/export.h"
#include "core/base/parameters.h"
#include "core/source/source.h"
#include "core/world/world.h"

/* The export borrows what this points to. */
typedef struct spx_world_export_def {
    spx_export_format format;
    const spx_world *world;
    const char *name; /* of the scene */
    spx_model_finder models;
    const atomic_bool *is_cancelled; /* or NULL */
} spx_world_export_def;

typedef struct spx_world_export spx_world_export;

/* Grows nothing. It refuses bad parameters, a missing model, and an export past a limit. */
spx_err spx_world_export_new(const spx_world_export_def *def, spx_parameters from,
                             spx_world_export **out);
void spx_world_export_free(spx_world_export *export); /* takes NULL */

/* Waits, and fills an empty buffer with the next piece, or leaves it empty at the end. */
spx_err spx_world_export_next(spx_world_export *export, spx_buffer *out, spx_problem *problem);

#endif
