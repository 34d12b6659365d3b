#include "core/maps/noise.h"

#include "core/base/exact.h"
#include "core/base/hash.h"
#include "core/base/simd.h"

/* The slope at a lattice point, a random vector, applied to an offset from it. */
static inline float ramp(uint64_t seed, int32_t i, int32_t j, float dx, float dz) {
    uint32_t bits = spx_hash32_at(seed, (uint32_t)i, (uint32_t)j);
    return (spx_hash_fraction(bits) - 0.5f) * dx + (spx_hash_fraction(bits >> 16) - 0.5f) * dz;
}

static inline float octave(uint64_t seed, double x, double z) {
    enum { BIAS = 1 << 24 }; /* makes truncation round down */
    int32_t i = (int32_t)(x + BIAS) - BIAS, j = (int32_t)(z + BIAS) - BIAS;
    float dx = (float)(x - i), dz = (float)(z - j);
    float u = dx * dx * (3 - 2 * dx), v = dz * dz * (3 - 2 * dz);
    float a = ramp(seed, i, j, dx, dz), b = ramp(seed, i + 1, j, dx - 1, dz);
    float c = ramp(seed, i, j + 1, dx, dz - 1), d = ramp(seed, i + 1, j + 1, dx - 1, dz - 1);
    float near = a + (b - a) * u, far = c + (d - c) * u;
    return near + (far - near) * v;
}

SPX_KERNEL(add_noise,
           (uint64_t seed, const double *restrict x, const double *restrict z, size_t count,
            float *restrict sums),
           (seed, x, z, count, sums)) {
    /* Each octave's lattice is turned and shifted, so that none lines up with the world's axes
     * or with another. */
    static const struct {
        double cos, sin, shift;
        float weight;
    } octaves[] = {
        {0.62, 0.33, 0.37, 9.95f}, {0.55, 1.29, 0.71, 5.44f}, {-0.83, 2.78, 0.13, 2.55f}};
    for (int k = 0; k < 3; k++) {
        const double c = octaves[k].cos, s = octaves[k].sin, shift = octaves[k].shift;
        const float weight = octaves[k].weight;
        const uint64_t own_seed = spx_hash_with(seed, (uint64_t)k);
        for (size_t i = 0; i < count; i++) {
            sums[i] +=
                weight * octave(own_seed, c * x[i] - s * z[i] + shift, s * x[i] + c * z[i] + shift);
        }
    }
}

void spx_noise_add(uint64_t seed, const double *x, const double *z, size_t count, float *sums) {
    add_noise(seed, x, z, count, sums);
}

float spx_noise(uint64_t seed, double x, double z) {
    float sum = 0;
    SPX_KERNEL_BODY(add_noise)(seed, &x, &z, 1, &sum);
    return sum;
}
