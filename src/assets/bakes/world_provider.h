/* A bake's provider that grows a world in this process.
 * Its scene has revision 1, and for a uid the hash of its source. So equal inputs give equal bakes,
 * and parts of them combine. */
#ifndef SPX_BAKES_WORLD_PROVIDER_H
#define SPX_BAKES_WORLD_PROVIDER_H

#include "assets/bakes/provider.h"
#include "core/source/source.h"

typedef struct spx_world_provider_def {
    const char *name; /* of the scene */
    const spx_world *world;
    const spx_wind *wind;
    spx_model_finder models;
} spx_world_provider_def;

/* It borrows the def. */
spx_bake_provider spx_world_provider(spx_world_provider_def *def);

#endif
