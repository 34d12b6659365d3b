/* A square of progressive blue noise that wraps at its edges: every first n of its points are
 * evenly spread. blue_noise_make.c computes it during the build. */
#ifndef SPX_ECOLOGY_BLUE_NOISE_H
#define SPX_ECOLOGY_BLUE_NOISE_H

#include "core/base/simd.h"

enum {
    SPX_BLUE_BITS = 15, /* the square is 32 m of lattice across */
    SPX_BLUE_M2 = 1024,
    SPX_BLUE_POINTS = 1 << 15,
    SPX_BLUE_PART_BITS = 12, /* and is listed in parts of 4 m */
    SPX_BLUE_PARTS_ACROSS = 1 << (SPX_BLUE_BITS - SPX_BLUE_PART_BITS),
    SPX_BLUE_PARTS = SPX_BLUE_PARTS_ACROSS * SPX_BLUE_PARTS_ACROSS,
};

/* Row-major part p has the points from starts[p] up to starts[p + 1], by rising order. */
extern const uint16_t spx_blue_starts[SPX_BLUE_PARTS + 1];
extern const int32_t spx_blue_places[SPX_BLUE_POINTS + SPX_LANES]; /* x + (z << 16), in its part */
extern const float spx_blue_orders[SPX_BLUE_POINTS + SPX_LANES];

#endif
