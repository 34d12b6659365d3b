/* Laying the debris, such as twigs and leaf litter, that a species' `gathers` put around each of
 * its instances. */
#ifndef SPX_ECOLOGY_DEBRIS_H
#define SPX_ECOLOGY_DEBRIS_H

#include "core/ecology/plot.h"

/* Appends to the debris stratum what a stratum's sprouts gather; of debris, only those species
 * whose gather_depth is `depth`. It has yet to compete. What a removed sprout gathers is removed
 * too, and so holds its place. */
spx_err spx_gather_around(spx_plot *plot, spx_stratum stratum, int depth);

#endif
