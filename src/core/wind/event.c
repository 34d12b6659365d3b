#include "core/wind/event.h"

#include <stdio.h>
#include <string.h>

#include "core/base/exact.h"
#include "core/base/json_write.h"
#include "core/wind/fields.h"

#define SHAPE_FIELDS "position direction speed radius height strength dust"
#define COMMON_FIELDS "type start duration fade_in fade_out " SHAPE_FIELDS

static const double LEAST_SIZE_M = 0.1, GREATEST_SIZE_M = 100000;
static const double FURTHEST_M = 1e7; /* past any start from which an event can reach a scene */

/* A storm is at its full this many radii behind its front, however the front billows. */
static const double STORM_DEPTH = 1.6;
static const double FASTEST_FRONT_MPS = 28;

/* clang-format off */
static const spx_wind_event PUSH = {
    .duration_s = 6, .fade_in_s = 1.5, .fade_out_s = 2.5,
    .radius_m = 30, .height_m = 60, .strength_mps = 12};
static const spx_wind_event BLAST = {
    .duration_s = 1.5, .fade_in_s = 0.1, .fade_out_s = 1.2,
    .radius_m = 20, .height_m = 40, .strength_mps = 25, .dust = 0.4};
static const spx_wind_event DEVIL = {
    .duration_s = 40, .fade_in_s = 3, .fade_out_s = 5, .speed_mps = 3,
    .radius_m = 10, .height_m = 60, .strength_mps = 16, .dust = 0.8};
static const spx_wind_event STORM = {
    .duration_s = 90, .fade_in_s = 4, .fade_out_s = 15, .speed_mps = 18,
    .radius_m = 50, .height_m = 600, .strength_mps = 14, .dust = 0.9};
/* clang-format on */

double spx_wind_event_end_s(const spx_wind_event *event) {
    return SPX_MIN(event->start_s + event->duration_s, event->cancelled_s + event->fade_out_s);
}

double spx_wind_event_presence(const spx_wind_event *event, double time_s) {
    double age_s = time_s - event->start_s;
    return spx_wind_smooth(age_s / event->fade_in_s) *
           spx_wind_smooth((event->duration_s - age_s) / event->fade_out_s) *
           spx_wind_smooth(1 - fmax(time_s - event->cancelled_s, 0) / event->fade_out_s);
}

/* Short numbers keep a document of 64 events within one message of the stream. */
static double tidy(double value) {
    return round(value * 1e6) / 1e6 + 0.0;
}

static spx_point tidy_point(spx_point point) {
    return (spx_point){tidy(point.x), tidy(point.z)};
}

static double read_number(const spx_json *json, const char *key, double min, double max,
                          double fallback) {
    return tidy(spx_json_number(spx_json_at(json, key), min, max, fallback));
}

/* Whatever `json` has of the fields that need no setting. */
static void read_figures(const spx_json *json, spx_wind_event *e) {
    e->duration_s =
        read_number(json, "duration", 2 * SPX_WIND_INSTANT_S, SPX_WIND_SPAN_S, e->duration_s);
    e->speed_mps = read_number(json, "speed", 0, SPX_WIND_MAX_SPEED_MPS, e->speed_mps);
    e->radius_m = read_number(json, "radius", LEAST_SIZE_M, GREATEST_SIZE_M, e->radius_m);
    e->height_m = read_number(json, "height", LEAST_SIZE_M, GREATEST_SIZE_M, e->height_m);
    e->strength_mps = read_number(json, "strength", 0, SPX_WIND_MAX_SPEED_MPS, e->strength_mps);
    e->dust = read_number(json, "dust", 0, 1, e->dust);
    e->is_blast = spx_json_bool(spx_json_at(json, "blast"), false);
    e->is_clockwise = spx_json_bool(spx_json_at(json, "clockwise"), false);
}

static double read_fade(const spx_json *json, const char *key, double fallback_s) {
    double fade_s = read_number(json, key, 0, SPX_WIND_SPAN_S, fallback_s);
    return SPX_MAX(fade_s, SPX_WIND_INSTANT_S);
}

/* Refuses members that are neither an event's of this type, nor among `more`. */
static void check_fields(spx_json json, spx_wind_event_type type, const char *more) {
    static const char *const own[] = {[SPX_GUST] = " blast", [SPX_DUST_DEVIL] = " clockwise", ""};
    char fields[256];
    snprintf(fields, sizeof fields, COMMON_FIELDS " %s%s", more, own[type]);
    spx_json_object(json, fields);
}

static spx_wind_event_type read_type(const spx_json *json) {
    return (spx_wind_event_type)spx_json_choice(spx_json_need(json, "type"), SPX_WIND_EVENT_TYPES,
                                                SPX_GUST);
}

static double along(spx_point point, spx_point direction) {
    return point.x * direction.x + point.z * direction.z;
}

static spx_point moved(spx_point from, spx_point direction, double distance_m) {
    return (spx_point){from.x + direction.x * distance_m, from.z + direction.z * distance_m};
}

static spx_point middle(spx_rect rect) {
    return (spx_point){(rect.x0 + rect.x1) / 2, (rect.z0 + rect.z1) / 2};
}

/* Chooses what the body leaves out so that the storm is thick over the scene by half its duration.
 * If the front has time, it starts outside the scene, and has faded in when it arrives. */
static void plan_storm(const spx_json *body, spx_rect scene, spx_wind_event *e) {
    spx_point d = e->direction, centre = middle(scene);
    double half_m = (fabs(d.x) * (scene.x1 - scene.x0) + fabs(d.z) * (scene.z1 - scene.z0)) / 2;
    double goal_m = half_m + STORM_DEPTH * e->radius_m; /* these two count from the centre */
    double from_m = -half_m - e->speed_mps * e->fade_in_s;
    bool is_placed = spx_wind_has(body, "position");
    if (is_placed) {
        from_m = along(e->position_m, d) - along(centre, d);
    }
    if (!spx_wind_has(body, "duration") && e->speed_mps > 0) {
        e->duration_s =
            spx_clamp(ceil(2 * (goal_m - from_m) / e->speed_mps), e->duration_s, SPX_WIND_SPAN_S);
    } else if (!spx_wind_has(body, "speed")) {
        e->speed_mps =
            tidy(spx_clamp(2 * (goal_m - from_m) / e->duration_s, e->speed_mps, FASTEST_FRONT_MPS));
    }
    if (!is_placed) {
        e->position_m = moved(centre, d, fmax(from_m, goal_m - e->speed_mps * e->duration_s / 2));
    }
}

/* One that was due already starts now, since it could not join in without a jump. */
static double read_start_s(const spx_json *body, const spx_wind_setting *setting,
                           double duration_s) {
    int which;
    spx_json at = spx_json_one_of(body, "start starts_in", false, &which);
    if (which != 0) {
        return which < 0 ? setting->start_s
                         : setting->now_s + spx_json_number(at, 0, SPX_WIND_SPAN_S, 0);
    }
    double start_s = spx_json_number(at, -INFINITY, INFINITY, setting->now_s);
    if (start_s + duration_s <= setting->now_s || start_s > setting->now_s + SPX_WIND_SPAN_S) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE,
                      "'start' is a wind time in seconds, and that is now %.3f, so the event %s. "
                      "To count from now, give 'starts_in' instead.",
                      setting->now_s,
                      start_s < setting->now_s ? "is already over" : "is more than a day away");
    }
    return SPX_MAX(start_s, setting->now_s);
}

spx_wind_event spx_wind_event_plan(spx_json body, const spx_wind_setting *setting) {
    spx_json_object(body, COMMON_FIELDS " starts_in blast clockwise");
    spx_wind_event_type type = read_type(&body);
    check_fields(body, type, "starts_in");
    const spx_wind_event *usual = type == SPX_DUST_STORM                              ? &STORM
                                  : type == SPX_DUST_DEVIL                            ? &DEVIL
                                  : spx_json_bool(spx_json_at(&body, "blast"), false) ? &BLAST
                                                                                      : &PUSH;
    spx_wind_event e = *usual;
    e.type = type;
    e.cancelled_s = INFINITY;
    read_figures(&body, &e);
    double brevity = SPX_MIN(e.duration_s / usual->duration_s, 1);
    e.fade_in_s = read_fade(&body, "fade_in", usual->fade_in_s * brevity);
    e.fade_out_s = read_fade(&body, "fade_out", usual->fade_out_s * brevity);
    e.direction =
        tidy_point(spx_wind_read_direction(spx_json_at(&body, "direction"), setting->direction));

    /* It passes the middle of the scene halfway through. */
    spx_point upwind = moved(middle(setting->scene), e.direction, -e.speed_mps * e.duration_s / 2);
    e.position_m = spx_json_point(spx_json_at(&body, "position"), upwind);
    if (type == SPX_DUST_STORM) {
        plan_storm(&body, setting->scene, &e);
    }
    e.position_m = tidy_point(e.position_m);
    e.start_s = read_start_s(&body, setting, e.duration_s);
    return e;
}

void spx_wind_event_write(const spx_wind_event *event, spx_buffer *out) {
    spx_put_string(out, "id", event->id);
    spx_put_string(out, "type", spx_words_at(SPX_WIND_EVENT_TYPES, (int)event->type).text);
    spx_put_number(out, "start", event->start_s);
    spx_put_number(out, "duration", event->duration_s);
    spx_put_number(out, "fade_in", event->fade_in_s);
    spx_put_number(out, "fade_out", event->fade_out_s);
    if (isfinite(event->cancelled_s)) {
        spx_put_number(out, "cancelled", event->cancelled_s);
    }
    spx_put_point(out, "position", event->position_m);
    spx_put_point(out, "direction", event->direction);
    spx_put_number(out, "speed", event->speed_mps);
    spx_put_number(out, "radius", event->radius_m);
    spx_put_number(out, "height", event->height_m);
    spx_put_number(out, "strength", event->strength_mps);
    spx_put_number(out, "dust", event->dust);
    if (event->type == SPX_GUST) {
        spx_put_bool(out, "blast", event->is_blast);
    } else if (event->type == SPX_DUST_DEVIL) {
        spx_put_bool(out, "clockwise", event->is_clockwise);
    }
}

static spx_point need_point(const spx_json *json, const char *key, double limit) {
    double n[2] = {0};
    spx_json_numbers(spx_json_need(json, key), 2, -limit, limit, n);
    return tidy_point((spx_point){n[0], n[1]});
}

static void read_id(spx_json at, spx_wind_event *out) {
    spx_name id = spx_json_name(at);
    if (strlen(id.text) > SPX_WIND_ID_LENGTH) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "An event's id has at most %d characters.",
                      SPX_WIND_ID_LENGTH);
    }
    snprintf(out->id, sizeof out->id, "%s", id.text);
}

bool spx_wind_event_read(spx_json json, bool is_strict, spx_wind_event *out) {
    spx_json_object(json, NULL);
    const char *type = spx_json_string(spx_json_need(&json, "type"), SPX_NAME_LENGTH, "");
    if (!is_strict && spx_words_find(SPX_WIND_EVENT_TYPES, type) < 0) {
        return false;
    }
    *out = (spx_wind_event){.type = read_type(&json)};
    if (is_strict) {
        check_fields(json, out->type, "id cancelled");
    }
    spx_name key;
    for (int i = 0; *(key = spx_words_at(COMMON_FIELDS, i)).text; i++) {
        spx_json_need(&json, key.text);
    }
    read_id(spx_json_need(&json, "id"), out);
    read_figures(&json, out);
    out->start_s = spx_wind_need(&json, "start", -SPX_WIND_LAST_S, SPX_WIND_LAST_S);
    out->fade_in_s = read_fade(&json, "fade_in", 0);
    out->fade_out_s = read_fade(&json, "fade_out", 0);
    out->cancelled_s = spx_json_number(spx_json_at(&json, "cancelled"), -SPX_WIND_LAST_S,
                                       SPX_WIND_LAST_S, INFINITY);
    out->position_m = need_point(&json, "position", FURTHEST_M);
    out->direction = need_point(&json, "direction", 1);
    if (fabs(along(out->direction, out->direction) - 1) > 1e-5) {
        spx_json_fail(spx_json_at(&json, "direction"), SPX_ERR_INVALID_VALUE,
                      "An event's 'direction' has length 1. Use it as the server wrote it.");
    }
    return spx_json_status(json) == SPX_OK;
}
