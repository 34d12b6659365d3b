#include "core/wind/gusts.h"

#include "core/base/endian.h"
#include "core/base/simd.h"
#include "core/wind/texture.h"

enum { RUN = SPX_GUST_RUN, LAST = SPX_GUST_SIDE - 1 };

/* One layer's channels at each place, in standard deviations. */
typedef struct channels {
    double of[SPX_GUST_CHANNELS][RUN];
} channels;

static inline int32_t texel_at(int32_t column, int32_t row) {
    const uint8_t *texel = spx_gust_texels[row & LAST][column & LAST];
    return spx_load_u16(texel) | texel[2] << 16;
}

/* Bilinear and repeating, as a GPU reads it. */
SPX_KERNEL(read_layer,
           (spx_gust_layer layer, const double *restrict x_m, const double *restrict z_m,
            size_t count, spx_point offset_m, uint32_t seed, channels *restrict out),
           (layer, x_m, z_m, count, offset_m, seed, out)) {
    int32_t columns[RUN], rows[RUN], corners[4][RUN];
    double u[RUN], v[RUN];
    for (size_t i = 0; i < count; i++) {
        spx_point at = spx_gust_coordinates(
            layer, (spx_point){x_m[i] - offset_m.x, z_m[i] - offset_m.z}, seed);
        /* A texel on, so that truncation rounds down. */
        double x = at.x * SPX_GUST_SIDE + 0.5, y = at.z * SPX_GUST_SIDE + 0.5;
        columns[i] = (int32_t)x;
        rows[i] = (int32_t)y;
        u[i] = x - columns[i];
        v[i] = y - rows[i];
    }
    for (size_t i = 0; i < count; i++) {
        corners[0][i] = texel_at(columns[i] - 1, rows[i] - 1);
        corners[1][i] = texel_at(columns[i], rows[i] - 1);
        corners[2][i] = texel_at(columns[i] - 1, rows[i]);
        corners[3][i] = texel_at(columns[i], rows[i]);
    }
    for (int k = 0; k < SPX_GUST_CHANNELS; k++) {
        for (size_t i = 0; i < count; i++) {
            int32_t a = corners[0][i] >> 8 * k & 0xff, b = corners[1][i] >> 8 * k & 0xff;
            int32_t c = corners[2][i] >> 8 * k & 0xff, d = corners[3][i] >> 8 * k & 0xff;
            double upper = a + (b - a) * u[i], lower = c + (d - c) * u[i];
            out->of[k][i] =
                (upper + (lower - upper) * v[i] - SPX_GUST_MEAN) * (1 / SPX_GUST_SPREAD);
        }
    }
}

SPX_KERNEL(combine,
           (const channels *restrict broad, const channels *restrict fine, size_t count,
            spx_gusts *restrict out),
           (broad, fine, count, out)) {
    const double unit = 0.8574929257125441; /* 1 / sqrt(1 + 0.6^2) */
    for (size_t i = 0; i < count; i++) {
        double along = (broad->of[0][i] + 0.6 * fine->of[0][i]) * unit;
        /* Real gusts rise further above the mean than lulls fall below it. */
        out->along[i] = along + 0.12 * (along * along - 1);
        out->across[i] = (broad->of[1][i] + 0.6 * fine->of[1][i]) * unit;
        out->up[i] = (broad->of[2][i] + 0.6 * fine->of[2][i]) * unit;
        out->fine[i] = fine->of[0][i];
    }
}

void spx_gusts_read(const double *x_m, const double *z_m, size_t count, spx_point offset_m,
                    uint32_t seed, spx_gusts *out) {
    channels broad, fine;
    read_layer(SPX_BROAD, x_m, z_m, count, offset_m, seed, &broad);
    read_layer(SPX_FINE, x_m, z_m, count, offset_m, seed, &fine);
    combine(&broad, &fine, count, out);
}
