/* Smooth, endless noise, the same on every machine. */
#ifndef SPX_FIELD_NOISE_H
#define SPX_FIELD_NOISE_H

#include <stdint.h>

/* Three octaves of gradient noise whose blobs are about 1 across. The mean is 0 and the standard
 * deviation about 1. x and z are within a million of 0. */
float spx_noise(uint64_t seed, double x, double z);

/* About the share of all places at which the noise is below this value. */
float spx_noise_share(float value);

#endif
