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
typedef struct spx_blue_noise_table {
    int32_t places[SPX_BLUE_POINTS + SPX_LANES]; /* x + (z << 16), in its part */
    float orders[SPX_BLUE_POINTS + SPX_LANES];
    uint16_t starts[SPX_BLUE_PARTS + 1];
} spx_blue_noise_table;

extern SPX_TABLE spx_blue_noise_table spx_blue_noise;

/* Fills a zeroed table, in about a tenth of a second. It may be called only once. */
void spx_blue_noise_compute(spx_blue_noise_table *out);

#endif
