/* The debris that instances gather around themselves. */
#ifndef SPX_FLORA_GATHER_H
#define SPX_FLORA_GATHER_H

#include "flora/plot.h"

/* Appends to the debris stratum what the standing sprouts from `first` up to `end` gather. It has
 * yet to compete. */
spx_err spx_gather_around(spx_plot *plot, spx_stratum stratum, size_t first, size_t end);

#endif
