#include "wind/wind.h"

#include "base/exact.h"

static const double DEFAULT_TRANSITION_S = 3;
static const double MIN_TRANSITION_S = 0.1; /* what "at once" gets, since the wind never jumps */
static const double MAX_SPAN_S = 86400;

/* A change starts at least this far ahead by default, so that clients hold it before it begins. */
static const double LEAD_S = 0.25;

/* Default starts fall on multiples of this. However fast changes come, they share a few eases, and
 * none has to give way when a client may already be following it. */
static const double TICK_S = 0.125;

typedef struct timing {
    double start_s, duration_s;
    bool stated; /* by the body, rather than by default */
} timing;

static spx_track steady(double since_s, double x, double z, uint32_t seed) {
    return (spx_track){1, {{.start_s = since_s, .from = {x, z}, .to = {x, z}, .seed = seed}}};
}

spx_wind spx_wind_default(uint32_t seed, double server_time_s) {
    spx_wind_base breeze = {.direction = {1, 0}, .speed_mps = 5, .gustiness = 0.5, .seed = seed};
    return (spx_wind){
        .revision = 1,
        .valid_from_s = server_time_s,
        .base = breeze,
        .flow = steady(server_time_s, breeze.speed_mps, 0, 0),
        .gusts = steady(server_time_s, breeze.gustiness, 0, seed),
    };
}

spx_wind_state spx_wind_at(const spx_wind *wind, double time_s) {
    spx_track_state flow = spx_track_at(&wind->flow, time_s);
    spx_track_state gusts = spx_track_at(&wind->gusts, time_s);
    return (spx_wind_state){
        .velocity_mps = {flow.value[0], flow.value[1]},
        .offset_m = {flow.integral[0], flow.integral[1]},
        .gustiness = gusts.value[0],
        .seed = gusts.seed,
    };
}

/* One that is of unit length already is left alone, or each round trip could move its last bit. */
static spx_point read_direction(spx_json at, spx_point fallback) {
    double n[2] = {0};
    if (!spx_json_numbers(at, 2, -1e9, 1e9, n)) {
        return fallback;
    }
    double longer = SPX_MAX(fabs(n[0]), fabs(n[1]));
    if (longer == 0) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE,
                      "'direction' is zero, so it points nowhere. Give [x, z] of where the wind "
                      "blows to, such as [1, 0]. For still air, set 'speed' to 0.");
        return fallback;
    }
    if (fabs(n[0] * n[0] + n[1] * n[1] - 1) < 1e-14) {
        return (spx_point){n[0], n[1]};
    }
    double x = n[0] / longer;
    double z = n[1] / longer;
    double length = sqrt(x * x + z * z);
    return (spx_point){x / length, z / length};
}

static spx_wind_base read_base(const spx_json *body, spx_wind_base base) {
    base.direction = read_direction(spx_json_at(body, "direction"), base.direction);
    base.speed_mps =
        spx_json_number(spx_json_at(body, "speed"), 0, SPX_WIND_MAX_SPEED_MPS, base.speed_mps);
    base.gustiness = spx_json_number(spx_json_at(body, "gustiness"), 0, 1, base.gustiness);
    base.seed = (uint32_t)spx_json_integer(spx_json_at(body, "seed"), 0, UINT32_MAX, base.seed);
    return base;
}

static bool has(const spx_json *body, const char *key) {
    return spx_json_present(spx_json_at(body, key));
}

static timing read_timing(const spx_json *body, double now_s) {
    double duration_s =
        spx_json_number(spx_json_at(body, "transition"), 0, MAX_SPAN_S, DEFAULT_TRANSITION_S);
    double wait_s = spx_json_number(spx_json_at(body, "starts_in"), 0, MAX_SPAN_S, 0);
    double next_tick_s = ceil((now_s + LEAD_S) / TICK_S) * TICK_S;
    return (timing){
        .start_s = has(body, "starts_in") ? now_s + wait_s : next_tick_s,
        .duration_s = SPX_MAX(duration_s, MIN_TRANSITION_S),
        .stated = has(body, "transition") || has(body, "starts_in"),
    };
}

/* Asking again for a track's target changes it only by getting there sooner, so a repeated request
 * changes nothing. The millisecond allows for rounding. */
static bool hurries(timing when, const spx_track *track) {
    return when.stated &&
           when.start_s + when.duration_s < spx_ease_end_s(spx_track_last(track)) - 1e-3;
}

/* Velocity eases as a vector: that keeps its integral in closed form, and takes a reversal through
 * a calm rather than round to one side or the other. */
static void ease_flow(spx_track *flow, const spx_wind_base *base, timing when) {
    const double to[2] = {base->direction.x * base->speed_mps, base->direction.z * base->speed_mps};
    spx_track_cut(flow, when.start_s, 1);
    spx_track_ease(flow, when.start_s, when.duration_s, to, 0);
}

/* Another seed is another pattern of gusts, so it is swapped in a lull. Gusts that are already
 * dying away keep their deadline, or a stream of changes would put the swap off for ever. */
static void ease_gusts(spx_track *gusts, const spx_wind_base *base, timing when) {
    spx_track_cut(gusts, when.start_s, 2);
    const spx_ease *last = spx_track_last(gusts);
    if (last->seed != base->seed && spx_track_at(gusts, when.start_s).value[0] != 0) {
        double lull_s = when.duration_s / 2;
        if (last->to[0] == 0) {
            lull_s = SPX_MIN(lull_s, spx_ease_end_s(last) - when.start_s);
        }
        spx_track_ease(gusts, when.start_s, lull_s, (const double[2]){0}, last->seed);
        when.start_s += lull_s;
        when.duration_s -= lull_s;
    }
    spx_track_ease(gusts, when.start_s, when.duration_s, (const double[2]){base->gustiness},
                   base->seed);
}

static bool changes_flow(const spx_wind *wind, const spx_json *body, const spx_wind_base *base,
                         timing when) {
    return base->direction.x != wind->base.direction.x ||
           base->direction.z != wind->base.direction.z || base->speed_mps != wind->base.speed_mps ||
           ((has(body, "direction") || has(body, "speed")) && hurries(when, &wind->flow));
}

static bool changes_gusts(const spx_wind *wind, const spx_json *body, const spx_wind_base *base,
                          timing when) {
    return base->gustiness != wind->base.gustiness || base->seed != wind->base.seed ||
           ((has(body, "gustiness") || has(body, "seed")) && hurries(when, &wind->gusts));
}

spx_err spx_wind_change(spx_wind *wind, spx_json body, double server_time_s, bool *out_changed) {
    *out_changed = false;
    double now_s = SPX_MAX(server_time_s, wind->valid_from_s);
    spx_json_object(body, SPX_WIND_BASE_FIELDS " transition starts_in");
    spx_wind_base base = read_base(&body, wind->base);
    timing when = read_timing(&body, now_s);
    SPX_TRY(spx_json_status(body));

    bool flow = changes_flow(wind, &body, &base, when);
    bool gusts = changes_gusts(wind, &body, &base, when);
    if (!flow && !gusts) {
        return SPX_OK;
    }
    spx_track_forget(&wind->flow, now_s);
    spx_track_forget(&wind->gusts, now_s);
    if (flow) {
        ease_flow(&wind->flow, &base, when);
    }
    if (gusts) {
        ease_gusts(&wind->gusts, &base, when);
    }
    wind->base = base;
    wind->valid_from_s = now_s;
    wind->revision++;
    *out_changed = true;
    return SPX_OK;
}
