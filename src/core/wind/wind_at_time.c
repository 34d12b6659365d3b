#include "core/wind/wind_at_time.h"

#include <string.h>

#include "core/wind/gusts.h"

static const double SWAY_PERIOD_S = 256;

/* An event's past is its presence at this many earlier times, and its place at one. */
enum { PAST_STEPS = 24 };
static const double PAST_STEP_S = 0.25;
static const double PAST_PLACE_S = 1.5;

static spx_wind_feature feature_of(const spx_wind *wind, size_t index, double time_s,
                                   double presence) {
    const spx_wind_event *event = &wind->events[index];
    double travelled_m = event->speed_mps * (time_s - event->start_s);
    spx_wind_feature feature = {
        .event = index,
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
            moment->features[moment->feature_count++] =
                feature_of(wind, i, moment->time_s, presence);
        }
    }
}

/* A mean in which the latest times count most. The weights are squares, and sum to 4,900. */
static double past_presence(const spx_wind_event *event, double time_s) {
    double sum = 0;
    for (int step = 1; step <= PAST_STEPS; step++) {
        int nearness = PAST_STEPS + 1 - step;
        sum += nearness * nearness * spx_wind_event_presence(event, time_s - step * PAST_STEP_S);
    }
    return sum / 4900;
}

static void add_past_features(const spx_wind *wind, spx_wind_moment *moment) {
    size_t count = moment->feature_count;
    for (size_t i = 0; i < wind->event_count && count < SPX_MAX_WIND_EVENTS; i++) {
        const spx_wind_event *event = &wind->events[i];
        double presence = event->type == SPX_DUST_STORM ? 0 : past_presence(event, moment->time_s);
        if (presence > 0) {
            moment->features[count] = feature_of(wind, i, moment->time_s - PAST_PLACE_S, presence);
            moment->features[count++].dust = 0;
        }
    }
    moment->past_count = count - moment->feature_count;
}

void spx_wind_at(const spx_wind *wind, double time_s, spx_wind_moment *out) {
    spx_eased_value_state flow = spx_eased_value_at(&wind->flow, time_s);
    spx_eased_value_state gusts = spx_eased_value_at(&wind->gusts, time_s);
    out->time_s = time_s;
    out->mean_mps = (spx_point){flow.value[0], flow.value[1]};
    out->offset_m = (spx_point){flow.integral[0], flow.integral[1]};
    out->gustiness = gusts.value[0];
    out->seed = gusts.seed;
    out->feature_count = 0;
    add_features(wind, true, out);
    out->storm_count = out->feature_count;
    add_features(wind, false, out);
    add_past_features(wind, out);
}

static bool has_event(const spx_wind *wind, const char *id) {
    for (size_t i = 0; i < wind->event_count; i++) {
        if (strcmp(wind->events[i].id, id) == 0) {
            return true;
        }
    }
    return false;
}

void spx_wind_keep_ended(spx_wind *wind, const spx_wind *before) {
    for (size_t i = 0; i < before->event_count && wind->event_count < SPX_MAX_WIND_EVENTS; i++) {
        const spx_wind_event *event = &before->events[i];
        double since_s = wind->valid_from_s - spx_wind_event_end_s(event);
        if (since_s >= 0 && since_s < PAST_STEPS * PAST_STEP_S && !has_event(wind, event->id)) {
            wind->events[wind->event_count++] = *event;
        }
    }
}

static spx_point minus(spx_point a, spx_point b) {
    return (spx_point){a.x - b.x, a.z - b.z};
}

static double dot(spx_point a, spx_point b) {
    return a.x * b.x + a.z * b.z;
}

static float *put_row(float *row, double x, double y, double z, double w) {
    row[0] = (float)x;
    row[1] = (float)y;
    row[2] = (float)z;
    row[3] = (float)w;
    return row + 4;
}

static float *put_coordinates(float *row, spx_point place_m, uint32_t seed) {
    spx_point broad = spx_gust_coordinates(SPX_BROAD, place_m, seed),
              fine = spx_gust_coordinates(SPX_FINE, place_m, seed);
    return put_row(row, broad.x, broad.z, fine.x, fine.z);
}

size_t spx_wind_uniforms(const spx_wind_moment *moment, spx_point origin_m,
                         float out[static 4 * SPX_WIND_ROWS]) {
    float *row = put_row(out, moment->mean_mps.x, moment->mean_mps.z, moment->gustiness,
                         SWAY_PERIOD_S * spx_fraction(moment->time_s / SWAY_PERIOD_S));
    row = put_coordinates(row, minus(origin_m, moment->offset_m), moment->seed);
    row = put_row(row, (double)moment->storm_count, (double)moment->feature_count,
                  (double)moment->past_count, 0);
    for (size_t i = 0; i < moment->feature_count + moment->past_count; i++) {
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
