/* Gradient noise, for patches and paint patterns: smooth, endless, and the same on every machine.
 */
#ifndef SPX_MAPS_NOISE_H
#define SPX_MAPS_NOISE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Three octaves of gradient noise whose blobs are about 1 across. The mean is 0 and the standard
 * deviation about 1. x and z are within a million of 0. */
float spx_noise(uint64_t seed, double x, double z);

/* Adds the noise at each of many places to `sums`. */
void spx_noise_add(uint64_t seed, const double *x, const double *z, size_t count, float *sums);

/* About the share of all places at which the noise is below this value. */
static inline float spx_noise_share(float value) {
    /* Fitted to the noise's own distribution, tails included: a small cover needs those. */
    float square = value * value, t = value * (0.82f + square * (0.08f + 0.028f * square));
    return 0.5f + 0.5f * t / sqrtf(1 + t * t);
}

#endif
