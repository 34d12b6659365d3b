/* A species' stand-in model as a binary glTF: one mesh, one primitive, one material and one
 * embedded PNG. COLOR_0 holds wind data, and the texture holds all of the colour. */
#ifndef SPX_STANDINS_STANDIN_GLB_H
#define SPX_STANDINS_STANDIN_GLB_H

#include "core/base/buffer.h"
#include "core/ecology/biome.h"

/* Appends the GLB to `out`. It fails only for want of memory, and may run on any thread. */
spx_err spx_standin_glb(const spx_species *species, int variant, spx_buffer *out,
                        spx_problem *problem);

#endif
