/* The wind at one moment, and the air that it gives at any place: "Evaluating it" in
 * proto/wind.md. What depends on time alone is worked out once, so a sample is cheap. */
#ifndef SPX_WIND_WIND_AT_TIME_H
#define SPX_WIND_WIND_AT_TIME_H

#include "core/wind/wind.h"

/* An event where it stands at the moment, with its fade applied. */
typedef struct spx_wind_feature {
    size_t event;       /* its index in the wind */
    spx_point centre_m; /* for a storm, a point on its front */
    spx_point direction;
    double radius_m, height_m;
    double strength_mps, dust;
    double push, outflow, swirl, lift; /* of a local event, as shares of its strength */
} spx_wind_feature;

/* A plain value. */
typedef struct spx_wind_moment {
    double time_s;
    spx_point mean_mps; /* at 10 m */
    spx_point offset_m; /* how far the gusts have travelled */
    double gustiness;
    uint32_t seed; /* changes only while gustiness is 0 */
    size_t storm_count, feature_count, past_count;
    /* The `feature_count` under way, storms first. Then, as far as there is room, `past_count`
     * local events as they lately were: plants recoil from those, and the air ignores them. */
    spx_wind_feature features[SPX_MAX_WIND_EVENTS];
} spx_wind_moment;

/* Exact for any wind time from valid_from_s on. Earlier times get a continuous estimate. */
void spx_wind_at(const spx_wind *wind, double time_s, spx_wind_moment *out);

/* A server's documents leave out the events that have ended. This gives `wind` back those of the
 * document before it that plants may still be recoiling from, as far as there is room. */
void spx_wind_keep_ended(spx_wind *wind, const spx_wind *before);

typedef struct spx_air {
    double velocity_mps[3];
    double dust;   /* 0 to 1 */
    double ripple; /* the finest gusts alone, about 0; they run through grass */
} spx_air;

/* Each point is x, the height above the ground, and z: finite, and within 1e9 m. */
void spx_wind_sample_all(const spx_wind_moment *moment, const double *points_m, size_t count,
                         spx_air *out);

/* The dust that the mean wind lifts from the ground, with no gusts or events. */
double spx_wind_mean_dust(const spx_wind_moment *moment);

/* The same bits for one point, at several times the cost. */
static inline spx_air spx_wind_sample(const spx_wind_moment *moment, const double point_m[3]) {
    spx_air air;
    spx_wind_sample_all(moment, point_m, 1, &air);
    return air;
}

/* The shaders' uniform array holds a head, and then each feature. Each row is four floats. */
enum {
    SPX_WIND_HEAD_ROWS = 3,
    SPX_WIND_FEATURE_ROWS = 3,
    SPX_WIND_ROWS = SPX_WIND_HEAD_ROWS + SPX_WIND_FEATURE_ROWS * SPX_MAX_WIND_EVENTS,
};

/* For shaders whose positions count from `origin_m`. Returns how many rows it filled. */
size_t spx_wind_uniforms(const spx_wind_moment *moment, spx_point origin_m,
                         float out[static 4 * SPX_WIND_ROWS]);

#endif
