/* A small scene that is grown for one reply and then forgotten, to show a biome or a model before
 * it is saved. The reply holds all that a renderer needs: docs/biomes.md gives its form. */
#ifndef SPX_HANDLERS_LIBRARY_SAMPLE_PLOT_H
#define SPX_HANDLERS_LIBRARY_SAMPLE_PLOT_H

#include "server/calls/call.h"

/* Writes `plot` into the reply's open object: one plant of this model, with all of its levels. */
spx_err spx_write_model_plot(spx_call *call, const spx_model_info *info, const spx_bytes *glb);

#endif
