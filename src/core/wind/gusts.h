/* The pattern of gusts: step 4 of proto/wind.md. Private to this folder. */
#ifndef SPX_WIND_GUSTS_H
#define SPX_WIND_GUSTS_H

#include <math.h>

#include "core/base/geometry.h"

enum { SPX_GUST_RUN = 64 };

/* Each has a mean of 0 and a standard deviation of about 1. */
typedef struct spx_gusts {
    double along[SPX_GUST_RUN], across[SPX_GUST_RUN], up[SPX_GUST_RUN], fine[SPX_GUST_RUN];
} spx_gusts;

/* At up to SPX_GUST_RUN places, in a pattern that has moved to `offset_m`. */
void spx_gusts_read(const double *x_m, const double *z_m, size_t count, spx_point offset_m,
                    uint32_t seed, spx_gusts *out);

/* The texture is read twice. */
typedef enum spx_gust_layer { SPX_BROAD, SPX_FINE } spx_gust_layer;

static inline double spx_fraction(double value) {
    return value - floor(value);
}

/* Where in the texture a layer is read, from 0 to 1, for a place in the pattern. Each layer is
 * turned, so that a wind along an axis does not meet the same gusts again a tile later. */
static inline spx_point spx_gust_coordinates(spx_gust_layer layer, spx_point place_m,
                                             uint32_t seed) {
    double c = layer == SPX_BROAD ? 24.0 / 25 / 1024 : 20.0 / 29 / 128;
    double s = layer == SPX_BROAD ? 7.0 / 25 / 1024 : -21.0 / 29 / 128;
    uint32_t shift = seed * 2654435761u;
    return (spx_point){spx_fraction(c * place_m.x + s * place_m.z + (shift & 0xffff) / 65536.0),
                       spx_fraction(c * place_m.z - s * place_m.x + (shift >> 16) / 65536.0)};
}

#endif
