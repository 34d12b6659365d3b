/* A square of progressive blue noise that wraps at its edges: every first n of its points are
 * evenly spread. blue_noise_make.c computes it during the build. */
#ifndef SPX_FLORA_BLUE_NOISE_H
#define SPX_FLORA_BLUE_NOISE_H

#include <stdint.h>

enum {
    SPX_BLUE_BITS = 15, /* the square is 32 m of lattice across */
    SPX_BLUE_M2 = 1024,
    SPX_BLUE_POINTS = 1 << 15,
    SPX_BLUE_PART_BITS = 12, /* and is listed in parts of 4 m */
    SPX_BLUE_PARTS_ACROSS = 1 << (SPX_BLUE_BITS - SPX_BLUE_PART_BITS),
    SPX_BLUE_PARTS = SPX_BLUE_PARTS_ACROSS * SPX_BLUE_PARTS_ACROSS,
};

typedef struct spx_blue_point {
    uint16_t x, z; /* within its part */
    uint16_t order;
} spx_blue_point;

/* Row-major part p has the points from starts[p] up to starts[p + 1], by rising order. */
extern const uint16_t spx_blue_starts[SPX_BLUE_PARTS + 1];
extern const spx_blue_point spx_blue_points[SPX_BLUE_POINTS];

#endif
