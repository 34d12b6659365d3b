/* The base wind against an anemometer's figures. Each test prints what it measured. */
#include <stdio.h>

#include "core/wind/texture.h"
#include "fixture.h"
#include "series.h"

/* Ten-minute records at 4 Hz, as weather stations keep them. */
enum { HERTZ = 4, RECORD = 600 * HERTZ, RECORDS = 24 };

static const struct {
    double speed_mps;
    const char *direction;
} WINDS[] = {{5, "[1, 0]"}, {10, "[0, -1]"}, {20, "[3, 5]"}};

/* Horizontal speeds. Each record has its own seed. */
static void record(int which, int index, double height_m, double out[static RECORD]) {
    spx_wind wind = spx_wind_default((uint32_t)index, EPOCH_S);
    change(&wind, EPOCH_S, "{\"speed\": %g, \"direction\": %s}", WINDS[which].speed_mps,
           WINDS[which].direction);
    for (int i = 0; i < RECORD; i++) {
        spx_air air = air_at(&wind, EPOCH_S + MONTH_S + (double)i / HERTZ, 40, height_m, -70);
        out[i] = hypot(air.velocity_mps[0], air.velocity_mps[2]);
    }
}

static double strongest_gust(const double speeds[static RECORD]) {
    enum { GUST = 3 * HERTZ };
    double strongest = 0;
    for (int i = 0; i + GUST <= RECORD; i++) {
        strongest = fmax(strongest, mean_of(speeds + i, GUST));
    }
    return strongest;
}

TEST_ROUNDS(it_has_the_figures_of_open_country, SPX_COUNT(WINDS)) {
    double mean = 0, intensity = 0, gust_factor = 0, low_mean = 0, speeds[RECORD];
    for (int r = 0; r < RECORDS; r++) {
        record(_i, r, 10, speeds);
        double its_mean = mean_of(speeds, RECORD);
        mean += its_mean / RECORDS;
        intensity += deviation_of(speeds, RECORD) / its_mean / RECORDS;
        gust_factor += strongest_gust(speeds) / its_mean / RECORDS;
        record(_i, r, 2, speeds);
        low_mean += mean_of(speeds, RECORD) / RECORDS;
    }
    printf("%g m/s: mean %.2f, intensity %.3f, gust factor %.2f, at 2 m %.3f\n",
           WINDS[_i].speed_mps, mean, intensity, gust_factor, low_mean / mean);
    fflush(stdout);
    ck_assert_double_eq_tol(mean / WINDS[_i].speed_mps, 1, 0.02);
    ck_assert_double_eq_tol(intensity, 0.17, 0.02);
    ck_assert_double_eq_tol(gust_factor, 1.5, 0.15);
    ck_assert_double_eq_tol(low_mean / mean, 0.7, 0.02);
}

/* A least-squares line through the log of the power, over eddies from 160 m down to 10 m. */
TEST_ROUNDS(the_spectrum_falls_as_minus_five_thirds, SPX_COUNT(WINDS) - 1) {
    enum { BANDS = 17 };
    double x[BANDS], y[BANDS] = {0}, speeds[RECORD];
    for (int r = 0; r < RECORDS; r++) {
        record(_i, r, 10, speeds);
        for (int b = 0; b < BANDS; b++) {
            x[b] = log(WINDS[_i].speed_mps / 160) + b * log(2) / 4;
            y[b] += power_at(speeds, RECORD, exp(x[b]) / HERTZ);
        }
    }
    for (int b = 0; b < BANDS; b++) {
        y[b] = log(y[b]);
    }
    double slope = correlation_of(x, y, BANDS) * deviation_of(y, BANDS) / deviation_of(x, BANDS);
    printf("%g m/s: spectral slope %.2f\n", WINDS[_i].speed_mps, slope);
    fflush(stdout);
    ck_assert_double_eq_tol(slope, -5.0 / 3, 0.15);
}

TEST(gusts_travel_downwind_unchanged) {
    spx_wind wind = spx_wind_default(3, EPOCH_S);
    change(&wind, EPOCH_S, "{\"direction\": [3, -4], \"speed\": 10}");
    spx_air here = air_at(&wind, EPOCH_S + 100, 0, 2, 0);
    ck_assert_double_lt(air_gap(here, air_at(&wind, EPOCH_S + 105, 30, 2, -40)), 1e-9);
    ck_assert_double_gt(air_gap(here, air_at(&wind, EPOCH_S + 105, 0, 2, 0)), 0.1);
}

TEST(dust_lifts_from_eight_metres_a_second) {
    spx_wind wind = spx_wind_default(3, EPOCH_S);
    change(&wind, EPOCH_S, "{\"speed\": 8, \"gustiness\": 0}");
    ck_assert(air_at(&wind, EPOCH_S + 10, 0, 1, 0).dust == 0);
    change(&wind, EPOCH_S + 10, "{\"speed\": 18}");
    ck_assert_double_eq_tol(air_at(&wind, EPOCH_S + 20, 0, 0, 0).dust, 0.2, 1e-9);
    ck_assert_double_eq_tol(air_at(&wind, EPOCH_S + 20, 0, 20, 0).dust, 0.1, 1e-9);
}

/* Another texture would be another model. */
TEST(the_texture_is_the_published_one) {
    const uint8_t *bytes = (const uint8_t *)&spx_gust_texels;
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < sizeof spx_gust_texels; i++) {
        hash = (hash ^ bytes[i]) * 16777619u;
    }
    ck_assert_uint_eq(hash, 1812251809);
}
