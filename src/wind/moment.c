#include "wind/moment.h"

#include "wind/fields.h"
#include "wind/texture.h"

/* The texture is read twice: for the broad gusts, and for the fine ones. Each layer is turned, so
 * that a wind along an axis does not meet the same gusts again a tile later. */
enum { BROAD, FINE, LAYERS };
static const struct {
    double cos, sin; /* over the period, in metres */
} TURNS[LAYERS] = {{24.0 / 25 / 1024, 7.0 / 25 / 1024}, {20.0 / 29 / 128, -21.0 / 29 / 128}};

static const double ROUGHNESS_M = 0.05;
static const double PROFILE_TOP_M = 300;
static const double STORM_GUSTINESS = 0.5;
static const double RING_GAIN = 3.493856214843422; /* makes q (1 - q^2)^2 peak at 1 */
static const double SWAY_PERIOD_S = 256;

static spx_wind_feature feature_of(const spx_wind_event *event, double time_s, double presence) {
    double travelled_m = event->speed_mps * (time_s - event->start_s);
    spx_wind_feature feature = {
        .centre_m = {event->position_m.x + event->direction.x * travelled_m,
                     event->position_m.z + event->direction.z * travelled_m},
        .direction = event->direction,
        .radius_m = event->radius_m,
        .height_m = event->height_m,
        .strength_mps = event->strength_mps * presence,
        .dust = event->dust * presence,
    };
    if (event->type == SPX_DUST_DEVIL) {
        feature.outflow = -0.25;
        feature.swirl = event->is_clockwise ? -1 : 1;
        feature.lift = 0.6;
    } else if (event->type == SPX_GUST) {
        feature.outflow = event->is_blast;
        feature.push = !event->is_blast;
    }
    return feature;
}

static void add_features(const spx_wind *wind, bool storms, spx_wind_moment *moment) {
    for (size_t i = 0; i < wind->event_count; i++) {
        const spx_wind_event *event = &wind->events[i];
        double presence = spx_wind_event_presence(event, moment->time_s);
        if ((event->type == SPX_DUST_STORM) == storms && presence > 0) {
            moment->features[moment->feature_count++] = feature_of(event, moment->time_s, presence);
        }
    }
}

void spx_wind_at(const spx_wind *wind, double time_s, spx_wind_moment *out) {
    spx_track_state flow = spx_track_at(&wind->flow, time_s);
    spx_track_state gusts = spx_track_at(&wind->gusts, time_s);
    out->time_s = time_s;
    out->mean_mps = (spx_point){flow.value[0], flow.value[1]};
    out->offset_m = (spx_point){flow.integral[0], flow.integral[1]};
    out->gustiness = gusts.value[0];
    out->seed = gusts.seed;
    out->feature_count = 0;
    add_features(wind, true, out);
    out->storm_count = out->feature_count;
    add_features(wind, false, out);
}

static spx_point minus(spx_point a, spx_point b) {
    return (spx_point){a.x - b.x, a.z - b.z};
}

static double dot(spx_point a, spx_point b) {
    return a.x * b.x + a.z * b.z;
}

static double fraction(double value) {
    return value - floor(value);
}

/* Where in the texture a layer is read, from 0 to 1, for a place in the moving pattern. */
static spx_point coordinates(int layer, spx_point place_m, uint32_t seed) {
    uint32_t shift = seed * 2654435761u;
    double c = TURNS[layer].cos, s = TURNS[layer].sin;
    return (spx_point){fraction(c * place_m.x + s * place_m.z + (shift & 0xffff) / 65536.0),
                       fraction(c * place_m.z - s * place_m.x + (shift >> 16) / 65536.0)};
}

/* Bilinear and repeating, as a GPU reads it. In standard deviations. */
static void read_texture(spx_point at, double out[SPX_GUST_CHANNELS]) {
    enum { LAST = SPX_GUST_SIDE - 1 };
    double x = at.x * SPX_GUST_SIDE - 0.5, y = at.z * SPX_GUST_SIDE - 0.5;
    int32_t i = spx_floor(x), j = spx_floor(y);
    double u = x - i, v = y - j;
    const uint8_t *a = spx_gust_texels[j & LAST][i & LAST];
    const uint8_t *b = spx_gust_texels[j & LAST][(i + 1) & LAST];
    const uint8_t *c = spx_gust_texels[(j + 1) & LAST][i & LAST];
    const uint8_t *d = spx_gust_texels[(j + 1) & LAST][(i + 1) & LAST];
    for (int k = 0; k < SPX_GUST_CHANNELS; k++) {
        double upper = a[k] + (b[k] - a[k]) * u, lower = c[k] + (d[k] - c[k]) * u;
        out[k] = (upper + (lower - upper) * v - SPX_GUST_MEAN) / SPX_GUST_SPREAD;
    }
}

/* Each has a mean of 0 and a standard deviation of about 1. */
typedef struct gusts {
    double along, across, up, fine;
} gusts;

static gusts gusts_at(spx_point place_m, uint32_t seed) {
    const double unit = 0.8574929257125441; /* 1 / sqrt(1 + 0.6^2) */
    double broad[SPX_GUST_CHANNELS], fine[SPX_GUST_CHANNELS];
    read_texture(coordinates(BROAD, place_m, seed), broad);
    read_texture(coordinates(FINE, place_m, seed), fine);
    double along = (broad[0] + 0.6 * fine[0]) * unit;
    /* Real gusts rise further above the mean than lulls fall below it. */
    return (gusts){along + 0.12 * (along * along - 1), (broad[1] + 0.6 * fine[1]) * unit,
                   (broad[2] + 0.6 * fine[2]) * unit, fine[0]};
}

/* A sample in the making. */
typedef struct probe {
    spx_point place_m;
    double height_m;
    double profile; /* the mean speed here, over that at 10 m */
    spx_air air;
} probe;

static void add_dust(probe *p, double dust) {
    p->air.dust += (1 - p->air.dust) * dust;
}

/* Gusts lose less than the mean does near the ground, as real ones do. */
static void add_flow(probe *p, spx_point mean_mps, double gustiness, const gusts *n) {
    double spread = gustiness / 3 * sqrt(p->profile);
    double along = p->profile + spread * n->along, across = 0.75 * spread * n->across;
    p->air.velocity_mps[0] += along * mean_mps.x + across * mean_mps.z;
    p->air.velocity_mps[1] += 0.5 * spread * n->up * sqrt(dot(mean_mps, mean_mps));
    p->air.velocity_mps[2] += along * mean_mps.z - across * mean_mps.x;
}

static void add_base(probe *p, const spx_wind_moment *moment) {
    gusts n = gusts_at(minus(p->place_m, moment->offset_m), moment->seed);
    add_flow(p, moment->mean_mps, moment->gustiness, &n);
    double speed_mps =
        sqrt(dot(moment->mean_mps, moment->mean_mps)) * (1 + moment->gustiness / 3 * n.along);
    add_dust(p, 0.4 * spx_wind_smooth((speed_mps - 8) / 20) / (1 + p->height_m / 20));
    p->air.ripple = moment->gustiness * n.fine;
}

static double ceiling(const probe *p, const spx_wind_feature *f) {
    return spx_wind_smooth(2 - 2 * p->height_m / f->height_m);
}

static void add_storm(probe *p, const spx_wind_feature *f) {
    spx_point place_m = minus(p->place_m, f->centre_m);
    gusts n = gusts_at(place_m, 0);
    double behind = -dot(place_m, f->direction) / f->radius_m;
    double cover = spx_wind_smooth(behind + 0.125 * n.across) * ceiling(p, f);
    double speed_mps = cover * f->strength_mps;
    add_flow(p, (spx_point){f->direction.x * speed_mps, f->direction.z * speed_mps},
             STORM_GUSTINESS, &n);
    add_dust(p, cover * f->dust * spx_clamp(0.9 + 0.07 * n.along, 0, 1));
    p->air.ripple += (STORM_GUSTINESS * n.fine - p->air.ripple) * speed_mps / (speed_mps + 5);
}

static void add_local(probe *p, const spx_wind_feature *f) {
    spx_point q = minus(p->place_m, f->centre_m);
    q = (spx_point){q.x / f->radius_m, q.z / f->radius_m};
    double inside = 1 - dot(q, q);
    if (inside <= 0) {
        return;
    }
    double weight = inside * inside * ceiling(p, f), speed_mps = weight * f->strength_mps;
    double out = RING_GAIN * f->outflow, swirl = RING_GAIN * f->swirl;
    p->air.velocity_mps[0] += speed_mps * (f->push * f->direction.x + out * q.x + swirl * q.z);
    p->air.velocity_mps[1] += speed_mps * f->lift * p->height_m / (p->height_m + 1);
    p->air.velocity_mps[2] += speed_mps * (f->push * f->direction.z + out * q.z - swirl * q.x);
    add_dust(p, weight * f->dust);
}

spx_air spx_wind_sample(const spx_wind_moment *moment, const double point_m[3]) {
    probe p = {.place_m = {point_m[0], point_m[2]}, .height_m = SPX_MAX(point_m[1], 0)};
    p.profile =
        log(1 + SPX_MIN(p.height_m, PROFILE_TOP_M) / ROUGHNESS_M) / log(1 + 10 / ROUGHNESS_M);
    add_base(&p, moment);
    for (size_t i = 0; i < moment->feature_count; i++) {
        (i < moment->storm_count ? add_storm : add_local)(&p, &moment->features[i]);
    }
    return p.air;
}

static float *put_row(float *row, double x, double y, double z, double w) {
    row[0] = (float)x;
    row[1] = (float)y;
    row[2] = (float)z;
    row[3] = (float)w;
    return row + 4;
}

static float *put_coordinates(float *row, spx_point place_m, uint32_t seed) {
    spx_point broad = coordinates(BROAD, place_m, seed), fine = coordinates(FINE, place_m, seed);
    return put_row(row, broad.x, broad.z, fine.x, fine.z);
}

size_t spx_wind_uniforms(const spx_wind_moment *moment, spx_point origin_m,
                         float out[static 4 * SPX_WIND_ROWS]) {
    float *row = put_row(out, moment->mean_mps.x, moment->mean_mps.z, moment->gustiness,
                         SWAY_PERIOD_S * fraction(moment->time_s / SWAY_PERIOD_S));
    row = put_coordinates(row, minus(origin_m, moment->offset_m), moment->seed);
    row = put_row(row, (double)moment->storm_count, (double)moment->feature_count, 0, 0);
    for (size_t i = 0; i < moment->feature_count; i++) {
        const spx_wind_feature *f = &moment->features[i];
        spx_point centre_m = minus(f->centre_m, origin_m), d = f->direction;
        bool is_storm = i < moment->storm_count;
        row = is_storm ? put_row(row, dot(centre_m, d), 0, f->radius_m, f->height_m)
                       : put_row(row, centre_m.x, centre_m.z, f->radius_m, f->height_m);
        row = put_row(row, d.x, d.z, f->strength_mps, f->dust);
        row = is_storm ? put_coordinates(row, minus(origin_m, f->centre_m), 0)
                       : put_row(row, f->push, f->outflow, f->swirl, f->lift);
    }
    return (size_t)(row - out) / 4;
}
