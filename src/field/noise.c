#include "field/noise.h"

#include "base/exact.h"
#include "base/hash.h"

/* The slope at a lattice point, a random vector, applied to an offset from it. */
static inline float ramp(uint64_t seed, int32_t i, int32_t j, float dx, float dz) {
    uint64_t bits = spx_hash_at(seed, i, j);
    return (spx_hash_fraction(bits) - 0.5f) * dx + (spx_hash_fraction(bits >> 16) - 0.5f) * dz;
}

static inline float octave(uint64_t seed, double x, double z) {
    int32_t i = spx_floor(x), j = spx_floor(z);
    float dx = (float)(x - i), dz = (float)(z - j);
    float u = dx * dx * (3 - 2 * dx), v = dz * dz * (3 - 2 * dz);
    float a = ramp(seed, i, j, dx, dz), b = ramp(seed, i + 1, j, dx - 1, dz);
    float c = ramp(seed, i, j + 1, dx, dz - 1), d = ramp(seed, i + 1, j + 1, dx - 1, dz - 1);
    float near = a + (b - a) * u, far = c + (d - c) * u;
    return near + (far - near) * v;
}

float spx_noise(uint64_t seed, double x, double z) {
    /* Each octave's lattice is turned and shifted, so that none lines up with the world's axes
     * or with another. */
    static const struct {
        double cos, sin, shift;
        float weight;
    } octaves[] = {
        {0.62, 0.33, 0.37, 9.95f}, {0.55, 1.29, 0.71, 5.44f}, {-0.83, 2.78, 0.13, 2.55f}};
    float sum = 0;
    for (int k = 0; k < 3; k++) {
        double c = octaves[k].cos, s = octaves[k].sin, shift = octaves[k].shift;
        sum += octaves[k].weight * octave(spx_hash_with(seed, (uint64_t)k), c * x - s * z + shift,
                                          s * x + c * z + shift);
    }
    return sum;
}

float spx_noise_share(float value) {
    /* Fitted to the noise's own distribution, tails included: a small cover needs those. */
    float square = value * value, t = value * (0.82f + square * (0.08f + 0.028f * square));
    return 0.5f + 0.5f * t / sqrtf(1 + t * t);
}
