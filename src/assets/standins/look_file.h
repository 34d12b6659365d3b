/* The GLB that a variant of a species is drawn with: its model, or else a stand-in. */
#ifndef SPX_STANDINS_LOOK_FILE_H
#define SPX_STANDINS_LOOK_FILE_H

#include "core/world/species_looks.h"

/* As spx_look_find, with the bytes. It may wait. */
spx_err spx_look_get(spx_model_finder models, const spx_species *species, int variant,
                     spx_look *out, spx_problem *problem);

#endif
