#include "core/wind/wind.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/exact.h"
#include "core/wind/fields.h"

static const double DEFAULT_TRANSITION_S = 3;

/* A change starts at least this far ahead by default, so that clients hold it before it begins. */
static const double LEAD_S = 0.25;

/* Default starts fall on multiples of this. However fast changes come, they share a few eases, and
 * none has to give way when a client may already be following it. */
static const double TICK_S = 0.125;

typedef struct timing {
    double start_s, duration_s;
    bool stated; /* by the body, rather than by default */
} timing;

static spx_eased_value steady(double since_s, double x, double z, uint32_t seed) {
    return (spx_eased_value){1, {{.start_s = since_s, .from = {x, z}, .to = {x, z}, .seed = seed}}};
}

spx_wind spx_wind_default(uint32_t seed, double server_time_s) {
    spx_wind_base breeze = {.direction = {1, 0}, .speed_mps = 5, .gustiness = 0.5, .seed = seed};
    return (spx_wind){
        .revision = 1,
        .valid_from_s = server_time_s,
        .base = breeze,
        .wind_clock = {1, {{.rate = 1}}},
        .flow = steady(server_time_s, breeze.speed_mps, 0, 0),
        .gusts = steady(server_time_s, breeze.gustiness, 0, seed),
    };
}

static spx_wind_base read_base(const spx_json *body, spx_wind_base base) {
    base.direction = spx_wind_read_direction(spx_json_at(body, "direction"), base.direction);
    base.speed_mps =
        spx_json_number(spx_json_at(body, "speed"), 0, SPX_WIND_MAX_SPEED_MPS, base.speed_mps);
    base.gustiness = spx_json_number(spx_json_at(body, "gustiness"), 0, 1, base.gustiness);
    base.seed = (uint32_t)spx_json_integer(spx_json_at(body, "seed"), 0, UINT32_MAX, base.seed);
    return base;
}

static double next_tick_s(double time_s) {
    return ceil(time_s / TICK_S) * TICK_S;
}

/* The wind time that a change is made at. */
static double present_s(const spx_wind *wind, double server_time_s) {
    return SPX_MAX(spx_wind_time(wind, server_time_s), wind->valid_from_s);
}

static double default_start_s(const spx_wind *wind, double server_time_s) {
    return next_tick_s(present_s(wind, server_time_s + LEAD_S));
}

/* By the clock that now_s and default_s are of. */
static double read_start_s(const spx_json *body, double now_s, double default_s) {
    spx_json wait = spx_json_at(body, "starts_in");
    return spx_json_present(wait) ? now_s + spx_json_number(wait, 0, SPX_WIND_SPAN_S, 0)
                                  : default_s;
}

static timing read_timing(const spx_json *body, const spx_wind *wind, double server_time_s) {
    double duration_s =
        spx_json_number(spx_json_at(body, "transition"), 0, SPX_WIND_SPAN_S, DEFAULT_TRANSITION_S);
    return (timing){
        .start_s = read_start_s(body, present_s(wind, server_time_s),
                                default_start_s(wind, server_time_s)),
        .duration_s = SPX_MAX(duration_s, SPX_WIND_INSTANT_S),
        .stated = spx_wind_has(body, "transition") || spx_wind_has(body, "starts_in"),
    };
}

/* Asking again for a track's target changes it only by getting there sooner, so a repeated request
 * changes nothing. The millisecond allows for rounding. */
static bool hurries(timing when, const spx_eased_value *track) {
    return when.stated &&
           when.start_s + when.duration_s < spx_ease_end_s(spx_eased_value_last(track)) - 1e-3;
}

/* Velocity eases as a vector: that keeps its integral in closed form, and takes a reversal through
 * a calm rather than round to one side or the other. */
static void ease_flow(spx_eased_value *flow, const spx_wind_base *base, timing when) {
    const double to[2] = {base->direction.x * base->speed_mps, base->direction.z * base->speed_mps};
    spx_eased_value_cut(flow, when.start_s, 1);
    spx_eased_value_ease(flow, when.start_s, when.duration_s, to, 0);
}

/* Another seed is another pattern of gusts, so it is swapped in a lull. Gusts that are already
 * dying away keep their deadline, or a stream of changes would put the swap off for ever. */
static void ease_gusts(spx_eased_value *gusts, const spx_wind_base *base, timing when) {
    spx_eased_value_cut(gusts, when.start_s, 2);
    const spx_ease *last = spx_eased_value_last(gusts);
    if (last->seed != base->seed && spx_eased_value_at(gusts, when.start_s).value[0] != 0) {
        double lull_s = when.duration_s / 2;
        if (last->to[0] == 0) {
            lull_s = SPX_MIN(lull_s, spx_ease_end_s(last) - when.start_s);
        }
        spx_eased_value_ease(gusts, when.start_s, lull_s, (const double[2]){0}, last->seed);
        when.start_s += lull_s;
        when.duration_s -= lull_s;
    }
    spx_eased_value_ease(gusts, when.start_s, when.duration_s, (const double[2]){base->gustiness},
                         base->seed);
}

static bool changes_flow(const spx_wind *wind, const spx_json *body, const spx_wind_base *base,
                         timing when) {
    return base->direction.x != wind->base.direction.x ||
           base->direction.z != wind->base.direction.z || base->speed_mps != wind->base.speed_mps ||
           ((spx_wind_has(body, "direction") || spx_wind_has(body, "speed")) &&
            hurries(when, &wind->flow));
}

static bool changes_gusts(const spx_wind *wind, const spx_json *body, const spx_wind_base *base,
                          timing when) {
    return base->gustiness != wind->base.gustiness || base->seed != wind->base.seed ||
           ((spx_wind_has(body, "gustiness") || spx_wind_has(body, "seed")) &&
            hurries(when, &wind->gusts));
}

static bool changes_wind_clock(const spx_wind_clock *wind_clock, const spx_json *body,
                               spx_clock_segment leg) {
    const spx_clock_segment *last = spx_wind_clock_last(wind_clock);
    return leg.rate != last->rate || (spx_wind_has(body, "clock") && leg.server_s < last->server_s);
}

/* All but its local_s. */
static spx_clock_segment read_leg(const spx_json *body, const spx_wind_clock *wind_clock,
                                  double server_time_s) {
    spx_json clock = spx_json_at(body, "clock");
    spx_json_object(clock, "rate");
    return (spx_clock_segment){
        .server_s = read_start_s(body, server_time_s, next_tick_s(server_time_s + LEAD_S)),
        .rate = spx_json_number(spx_json_need(&clock, "rate"), 0, SPX_WIND_CLOCK_MAX_RATE,
                                spx_wind_clock_last(wind_clock)->rate),
    };
}

static void drop_event(spx_wind *wind, size_t index) {
    spx_wind_event *event = &wind->events[index];
    memmove(event, event + 1, (--wind->event_count - index) * sizeof *event);
}

void spx_wind_expire(spx_wind *wind, double server_time_s) {
    double now_s = present_s(wind, server_time_s);
    for (size_t i = wind->event_count; i-- > 0;) {
        double end_s = spx_wind_event_end_s(&wind->events[i]);
        if (end_s <= now_s) {
            wind->valid_from_s = SPX_MAX(wind->valid_from_s, end_s);
            drop_event(wind, i);
        }
    }
}

/* Starts the next revision, which knows nothing of the past. */
static void revise(spx_wind *wind, double server_time_s) {
    spx_wind_expire(wind, server_time_s);
    wind->valid_from_s = present_s(wind, server_time_s);
    spx_wind_clock_forget(&wind->wind_clock, server_time_s);
    spx_eased_value_forget(&wind->flow, wind->valid_from_s);
    spx_eased_value_forget(&wind->gusts, wind->valid_from_s);
    wind->revision++;
}

static spx_err restore(spx_wind *wind, spx_json document, double server_time_s) {
    spx_wind saved;
    double time_s;
    SPX_TRY(spx_wind_read_saved(document, &saved, &time_s));
    saved.revision = wind->revision;
    saved.valid_from_s = time_s;
    saved.wind_clock = (spx_wind_clock){
        1, {{server_time_s, time_s, spx_wind_clock_last(&saved.wind_clock)->rate}}};
    *wind = saved;
    revise(wind, server_time_s);
    return SPX_OK;
}

spx_err spx_wind_change(spx_wind *wind, spx_json body, double server_time_s, bool *out_changed) {
    *out_changed = false;
    if (spx_json_is_object(body) && spx_wind_has(&body, "model")) {
        SPX_TRY(restore(wind, body, server_time_s));
        *out_changed = true;
        return SPX_OK;
    }
    spx_json_object(body, SPX_WIND_BASE_FIELDS " transition starts_in clock");
    spx_wind_base base = read_base(&body, wind->base);
    timing when = read_timing(&body, wind, server_time_s);
    spx_clock_segment leg = read_leg(&body, &wind->wind_clock, server_time_s);
    SPX_TRY(spx_json_status(body));

    bool flow = changes_flow(wind, &body, &base, when);
    bool gusts = changes_gusts(wind, &body, &base, when);
    bool wind_clock = changes_wind_clock(&wind->wind_clock, &body, leg);
    *out_changed = flow || gusts || wind_clock;
    if (*out_changed) {
        revise(wind, server_time_s);
        wind->base = base;
    }
    if (flow) {
        ease_flow(&wind->flow, &base, when);
    }
    if (gusts) {
        ease_gusts(&wind->gusts, &base, when);
    }
    if (wind_clock) {
        spx_wind_clock_change(&wind->wind_clock, leg.server_s, leg.rate);
    }
    return SPX_OK;
}

/* event_count if there is none. */
static size_t find_event(const spx_wind *wind, const char *id) {
    size_t index = 0;
    while (index < wind->event_count && strcmp(wind->events[index].id, id) != 0) {
        index++;
    }
    return index;
}

static size_t events_left(const spx_wind *wind, double now_s) {
    size_t count = 0;
    for (size_t i = 0; i < wind->event_count; i++) {
        count += spx_wind_event_end_s(&wind->events[i]) > now_s;
    }
    return count;
}

spx_err spx_wind_add_event(spx_wind *wind, spx_json body, spx_rect scene, double server_time_s) {
    spx_wind_setting setting = {
        .scene = scene,
        .direction = wind->base.direction,
        .now_s = present_s(wind, server_time_s),
        .start_s = default_start_s(wind, server_time_s),
    };
    spx_wind_event event = spx_wind_event_plan(body, &setting);
    SPX_TRY(spx_json_status(body));
    if (events_left(wind, setting.now_s) == SPX_MAX_WIND_EVENTS) {
        return SPX_JSON_FAIL(body, LIMIT_EXCEEDED,
                             "The wind has %d events, which is the limit 'wind_events'. Delete "
                             "one and let it fade, or wait for one to end.",
                             SPX_MAX_WIND_EVENTS);
    }
    revise(wind, server_time_s);
    /* Its id is its revision, unless an event of a restored document has that. */
    uint64_t number = wind->revision;
    do {
        snprintf(event.id, sizeof event.id, "%" PRIu64, number++);
    } while (find_event(wind, event.id) < wind->event_count);
    wind->events[wind->event_count++] = event;
    return SPX_OK;
}

spx_err spx_wind_cancel_event(spx_wind *wind, const char *id, double server_time_s,
                              bool *out_changed, spx_problem *problem) {
    *out_changed = false;
    size_t index = find_event(wind, id);
    if (index == wind->event_count ||
        spx_wind_event_end_s(&wind->events[index]) <= present_s(wind, server_time_s)) {
        return SPX_FAIL(problem, NOT_FOUND,
                        "The wind has no event '%.64s'. It may have ended: the wind's 'events' "
                        "lists the others.",
                        id);
    }
    double start_s = default_start_s(wind, server_time_s);
    if (wind->events[index].cancelled_s <= start_s) {
        return SPX_OK;
    }
    revise(wind, server_time_s);
    index = find_event(wind, id);
    if (wind->events[index].start_s >= start_s) {
        drop_event(wind, index);
    } else {
        wind->events[index].cancelled_s = start_s;
    }
    *out_changed = true;
    return SPX_OK;
}
