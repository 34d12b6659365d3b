/* The gust texture, by the recipe in proto/wind.md. */
#include "core/base/exact.h"
#include "core/wind/texture.h"

enum { SIDE = SPX_GUST_SIDE, TEXELS = SIDE * SIDE, OCTAVES = 3 };

/* Each is 2^(-1/3) of the one before, which makes the spectrum fall as f^(-5/3). */
static const double GAINS[OCTAVES] = {1, 0.794, 0.63};

static double lattice(uint32_t i, uint32_t j, uint32_t layer) {
    uint32_t h = (1 + i + 256 * j + 65536 * layer) * 0x9E3779B1u;
    h = (h ^ h >> 15) * 0x85EBCA6Bu;
    h = (h ^ h >> 13) * 0xC2B2AE35u;
    return h >> 24;
}

static double mix(double a, double b, double share) {
    return a + (b - a) * (share * share * (3 - 2 * share));
}

/* Each octave is shifted, so that their lattices do not line up. */
static double octave(uint32_t x, uint32_t y, uint32_t channel, uint32_t k) {
    uint32_t cell = 16 >> k, cells = SIDE / cell, layer = OCTAVES * channel + k;
    x += 3 * k;
    y += 3 * k;
    uint32_t i0 = x / cell % cells, i1 = (i0 + 1) % cells;
    uint32_t j0 = y / cell % cells, j1 = (j0 + 1) % cells;
    double u = (double)(x % cell) / cell, v = (double)(y % cell) / cell;
    return mix(mix(lattice(i0, j0, layer), lattice(i1, j0, layer), u),
               mix(lattice(i0, j1, layer), lattice(i1, j1, layer), u), v);
}

static double noise(uint32_t texel, uint32_t channel) {
    double sum = 0;
    for (uint32_t k = 0; k < OCTAVES; k++) {
        sum += GAINS[k] * octave(texel % SIDE, texel / SIDE, channel, k);
    }
    return sum;
}

static void fill_channel(uint32_t channel, spx_gust_texture out) {
    static double values[TEXELS];
    double mean = 0, variance = 0;
    for (uint32_t texel = 0; texel < TEXELS; texel++) {
        values[texel] = noise(texel, channel);
        mean += values[texel] / TEXELS;
    }
    for (uint32_t texel = 0; texel < TEXELS; texel++) {
        variance += (values[texel] - mean) * (values[texel] - mean) / TEXELS;
    }
    for (uint32_t texel = 0; texel < TEXELS; texel++) {
        double score = (values[texel] - mean) / sqrt(variance);
        out[texel / SIDE][texel % SIDE][channel] =
            (uint8_t)spx_round(spx_clamp(SPX_GUST_MEAN + SPX_GUST_SPREAD * score, 0, 255));
    }
}

void spx_gust_texture_compute(spx_gust_texture out) {
    for (uint32_t channel = 0; channel < SPX_GUST_CHANNELS; channel++) {
        fill_channel(channel, out);
    }
}
