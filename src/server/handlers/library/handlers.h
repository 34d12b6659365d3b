/* The handlers of the libraries of biomes and models, by the file that each is in. */
#ifndef SPX_HANDLERS_LIBRARY_HANDLERS_H
#define SPX_HANDLERS_LIBRARY_HANDLERS_H

#include "server/calls/call.h"

/* biomes.c */
spx_err spx_get_biomes(spx_call *call);
spx_err spx_get_biome_schema(spx_call *call);
spx_err spx_get_biome(spx_call *call);
spx_err spx_set_biome(spx_call *call);
spx_err spx_delete_biome(spx_call *call);
spx_err spx_get_biome_versions(spx_call *call);
spx_err spx_get_biome_version(spx_call *call);
spx_err spx_restore_biome(spx_call *call);

/* models.c */
spx_err spx_get_models(spx_call *call);
spx_err spx_get_model(spx_call *call);
spx_err spx_get_model_plot(spx_call *call);
spx_err spx_get_model_thumbnail(spx_call *call);
spx_err spx_set_model(spx_call *call);
spx_err spx_delete_model(spx_call *call);
spx_err spx_get_model_versions(spx_call *call);
spx_err spx_get_model_version(spx_call *call);
spx_err spx_restore_model(spx_call *call);

/* sample_plot.c */
spx_err spx_post_plot(spx_call *call);

#endif
