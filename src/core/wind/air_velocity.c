/* The air at a run of points: step 5 of proto/wind.md. */
#include "core/base/simd.h"
#include "core/wind/fields.h"
#include "core/wind/gusts.h"
#include "core/wind/wind_at_time.h"

enum { RUN = SPX_GUST_RUN };

static const double ROUGHNESS_M = 0.05;
static const double PROFILE_TOP_M = 300;
static const double LOG_AT_10_M = 5.303304908059076; /* ln(1 + 10 / ROUGHNESS_M) */
static const double STORM_GUSTINESS = 0.5;
static const double RING_GAIN = 3.493856214843422; /* makes q (1 - q^2)^2 peak at 1 */

/* Samples in the making, as columns. */
typedef struct probes {
    size_t count;
    double x_m[RUN], height_m[RUN], z_m[RUN];
    double profile[RUN]; /* the mean speed here, over that at 10 m */
    double spread[RUN];  /* gusts lose less than the mean does near the ground, as real ones do */
    double velocity_mps[3][RUN], dust[RUN], ripple[RUN];
    spx_gusts gusts;
} probes;

/* Within 1e-10, for a value from 1 to 1e9; exactly 0 for 1. The C library's does not vectorise. */
static inline double logarithm(double value) {
    int32_t exponent = (int32_t)(spx_float_bits((float)value * 1.41421356f) >> 23) - 127;
    double near_one = value * spx_float_from_bits((uint32_t)(127 - exponent) << 23);
    double t = (near_one - 1) / (near_one + 1), u = t * t;
    double series = 1 + u * (1.0 / 3 + u * (0.2 + u * (1.0 / 7 + u * (1.0 / 9 + u * (1.0 / 11)))));
    return exponent * 0.6931471805599453 + 2 * t * series;
}

SPX_KERNEL(begin, (probes *restrict p, const double *restrict points_m), (p, points_m)) {
    for (size_t i = 0, count = p->count; i < count; i++) {
        p->x_m[i] = points_m[3 * i];
        p->height_m[i] = spx_wind_positive(points_m[3 * i + 1]);
        p->z_m[i] = points_m[3 * i + 2];
        p->profile[i] = SPX_MIN(p->height_m[i], PROFILE_TOP_M);
        p->velocity_mps[0][i] = p->velocity_mps[1][i] = p->velocity_mps[2][i] = 0;
    }
    for (size_t i = 0, count = p->count; i < count; i++) {
        p->profile[i] = logarithm(1 + p->profile[i] * (1 / ROUGHNESS_M)) * (1 / LOG_AT_10_M);
        p->spread[i] = sqrt(p->profile[i]);
    }
}

/* Of a mean wind that is `times` this velocity, whose length is speed_mps. */
static inline void add_flow(probes *restrict p, size_t i, spx_point mean_mps, double speed_mps,
                            double times, double gustiness) {
    double spread = times * (gustiness / 3) * p->spread[i];
    double along = times * p->profile[i] + spread * p->gusts.along[i];
    double across = 0.75 * spread * p->gusts.across[i];
    p->velocity_mps[0][i] += along * mean_mps.x + across * mean_mps.z;
    p->velocity_mps[1][i] += 0.5 * spread * p->gusts.up[i] * speed_mps;
    p->velocity_mps[2][i] += along * mean_mps.z - across * mean_mps.x;
}

static double length_of(spx_point v) {
    return sqrt(v.x * v.x + v.z * v.z);
}

static inline double dust_lifted_by(double speed_mps) {
    return 0.4 * spx_wind_smooth((speed_mps - 8) * 0.05);
}

double spx_wind_mean_dust(const spx_wind_moment *moment) {
    return dust_lifted_by(length_of(moment->mean_mps));
}

SPX_KERNEL(add_base, (probes *restrict p, spx_point mean_mps, double gustiness),
           (p, mean_mps, gustiness)) {
    const double speed_mps = length_of(mean_mps);
    for (size_t i = 0, count = p->count; i < count; i++) {
        add_flow(p, i, mean_mps, speed_mps, 1, gustiness);
        double gust_mps = speed_mps * (1 + gustiness / 3 * p->gusts.along[i]);
        p->dust[i] = dust_lifted_by(gust_mps) / (1 + p->height_m[i] * 0.05);
        p->ripple[i] = gustiness * p->gusts.fine[i];
    }
}

static inline double ceiling(const spx_wind_feature *f, double height_m) {
    return spx_wind_smooth(2 - height_m * (2 / f->height_m));
}

SPX_KERNEL(add_storm, (probes *restrict p, spx_wind_feature f), (p, f)) {
    const double length = length_of(f.direction);
    for (size_t i = 0, count = p->count; i < count; i++) {
        double behind_m =
            (f.centre_m.x - p->x_m[i]) * f.direction.x + (f.centre_m.z - p->z_m[i]) * f.direction.z;
        double cover = spx_wind_smooth(behind_m * (1 / f.radius_m) + 0.125 * p->gusts.across[i]) *
                       ceiling(&f, p->height_m[i]);
        double speed_mps = cover * f.strength_mps;
        add_flow(p, i, f.direction, length, speed_mps, STORM_GUSTINESS);
        p->dust[i] +=
            (1 - p->dust[i]) * cover * f.dust * spx_wind_share(0.9 + 0.07 * p->gusts.along[i]);
        p->ripple[i] +=
            (STORM_GUSTINESS * p->gusts.fine[i] - p->ripple[i]) * speed_mps / (speed_mps + 5);
    }
}

SPX_KERNEL(add_local, (probes *restrict p, spx_wind_feature f), (p, f)) {
    const double out = RING_GAIN * f.outflow, swirl = RING_GAIN * f.swirl;
    for (size_t i = 0, count = p->count; i < count; i++) {
        double x = (p->x_m[i] - f.centre_m.x) * (1 / f.radius_m);
        double z = (p->z_m[i] - f.centre_m.z) * (1 / f.radius_m);
        double inside = spx_wind_positive(1 - (x * x + z * z));
        double weight = inside * inside * ceiling(&f, p->height_m[i]);
        double speed_mps = weight * f.strength_mps;
        p->velocity_mps[0][i] += speed_mps * (f.push * f.direction.x + out * x + swirl * z);
        p->velocity_mps[1][i] += speed_mps * f.lift * p->height_m[i] / (p->height_m[i] + 1);
        p->velocity_mps[2][i] += speed_mps * (f.push * f.direction.z + out * z - swirl * x);
        p->dust[i] += (1 - p->dust[i]) * weight * f.dust;
    }
}

static void sample_run(const spx_wind_moment *moment, const double *points_m, probes *p) {
    begin(p, points_m);
    spx_gusts_read(p->x_m, p->z_m, p->count, moment->offset_m, moment->seed, &p->gusts);
    add_base(p, moment->mean_mps, moment->gustiness);
    for (size_t k = 0; k < moment->storm_count; k++) {
        spx_gusts_read(p->x_m, p->z_m, p->count, moment->features[k].centre_m, 0, &p->gusts);
        add_storm(p, moment->features[k]);
    }
    for (size_t k = moment->storm_count; k < moment->feature_count; k++) {
        add_local(p, moment->features[k]);
    }
}

void spx_wind_sample_all(const spx_wind_moment *moment, const double *points_m, size_t count,
                         spx_air *out) {
    probes p;
    for (size_t first = 0; first < count; first += RUN) {
        p.count = SPX_MIN(count - first, RUN);
        sample_run(moment, points_m + 3 * first, &p);
        for (size_t i = 0; i < p.count; i++) {
            out[first + i] =
                (spx_air){{p.velocity_mps[0][i], p.velocity_mps[1][i], p.velocity_mps[2][i]},
                          p.dust[i],
                          p.ripple[i]};
        }
    }
}
