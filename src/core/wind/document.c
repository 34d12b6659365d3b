/* The wind as JSON. Every number reads back to the same double, so a restart moves nothing. */
#include <string.h>

#include "core/base/json_write.h"
#include "core/wind/fields.h"

static const double MAX_VELOCITY_MPS = 2 * SPX_WIND_MAX_SPEED_MPS;
static const int64_t MAX_REVISION = INT64_C(1) << 53;

#define DOCUMENT_FIELDS "model revision valid_from " SPX_WIND_BASE_FIELDS " clock flow gusts events"
#define EASE_FIELDS "start duration slope from to"
#define LEG_FIELDS "server local rate"

/* A saved document has narrower ranges, so that what grows from it can always be read back. */
typedef struct rules {
    bool is_strict;
    double last_s, furthest_m;
} rules;

static const rules WRITTEN = {false, SPX_WIND_LAST_S, 1e15};
static const rules SAVED = {true, SPX_WIND_LAST_S / 20, 5e13};

void spx_wind_write_base(const spx_wind *wind, spx_buffer *out) {
    spx_put_point(out, "direction", wind->base.direction);
    spx_put_number(out, "speed", wind->base.speed_mps);
    spx_put_number(out, "gustiness", wind->base.gustiness);
    spx_put_integer(out, "seed", wind->base.seed);
}

static void write_flow_values(const spx_ease *ease, spx_buffer *out) {
    spx_put_numbers(out, "from", ease->from, 2);
    spx_put_numbers(out, "to", ease->to, 2);
    spx_put_numbers(out, "offset", ease->integral, 2);
}

static void write_gust_values(const spx_ease *ease, spx_buffer *out) {
    spx_put_number(out, "from", ease->from[0]);
    spx_put_number(out, "to", ease->to[0]);
    spx_put_integer(out, "seed", ease->seed);
}

static void write_track(const spx_eased_value *track, const char *key,
                        void (*write_values)(const spx_ease *, spx_buffer *), spx_buffer *out) {
    spx_put_array(out, key);
    for (size_t i = 0; i < track->count; i++) {
        const spx_ease *ease = &track->eases[i];
        spx_put_object(out, NULL);
        spx_put_number(out, "start", ease->start_s);
        spx_put_number(out, "duration", ease->duration_s);
        spx_put_number(out, "slope", ease->slope);
        write_values(ease, out);
        spx_end_object(out);
    }
    spx_end_array(out);
}

static void write_leg(const spx_clock_segment *leg, spx_buffer *out) {
    spx_put_number(out, "server", leg->server_s);
    spx_put_number(out, "local", leg->local_s);
    spx_put_number(out, "rate", leg->rate);
}

static void write_wind_clock(const spx_wind_clock *wind_clock, spx_buffer *out) {
    spx_put_object(out, "clock");
    write_leg(spx_wind_clock_last(wind_clock), out);
    if (wind_clock->count > 1) {
        spx_put_array(out, "before");
        for (size_t i = 0; i + 1 < wind_clock->count; i++) {
            spx_put_object(out, NULL);
            write_leg(&wind_clock->legs[i], out);
            spx_end_object(out);
        }
        spx_end_array(out);
    }
    spx_end_object(out);
}

void spx_wind_write(const spx_wind *wind, spx_buffer *out) {
    spx_put_integer(out, "model", SPX_WIND_MODEL);
    spx_put_integer(out, "revision", (int64_t)wind->revision);
    spx_put_number(out, "valid_from", wind->valid_from_s);
    spx_wind_write_base(wind, out);
    write_wind_clock(&wind->wind_clock, out);
    write_track(&wind->flow, "flow", write_flow_values, out);
    write_track(&wind->gusts, "gusts", write_gust_values, out);
    spx_put_array(out, "events");
    for (size_t i = 0; i < wind->event_count; i++) {
        spx_put_object(out, NULL);
        spx_wind_event_write(&wind->events[i], out);
        spx_end_object(out);
    }
    spx_end_array(out);
}

static void check_fields(spx_json object, const rules *by, const char *fields) {
    spx_json_object(object, by->is_strict ? fields : NULL);
}

static double need_time(const spx_json *object, const char *key, const rules *by) {
    return spx_wind_need(object, key, -by->last_s, by->last_s);
}

static void need_pair(const spx_json *object, const char *key, double limit, double out[2]) {
    spx_json_numbers(spx_json_need(object, key), 2, -limit, limit, out);
}

static uint32_t need_seed(const spx_json *object) {
    return (uint32_t)spx_json_integer(spx_json_need(object, "seed"), 0, UINT32_MAX, 0);
}

static void fail_order(const spx_json *item, const char *key) {
    spx_json_fail(spx_json_at(item, key), SPX_ERR_INVALID_VALUE,
                  "Each '%s' must come after the one before. Use the document as the server "
                  "wrote it.",
                  key);
}

static void read_flow_values(const spx_json *item, const rules *by, spx_ease *out) {
    check_fields(*item, by, EASE_FIELDS " offset");
    need_pair(item, "from", MAX_VELOCITY_MPS, out->from);
    need_pair(item, "to", MAX_VELOCITY_MPS, out->to);
    need_pair(item, "offset", by->furthest_m, out->integral);
}

static void read_gust_values(const spx_json *item, const rules *by, spx_ease *out) {
    check_fields(*item, by, EASE_FIELDS " seed");
    out->from[0] = spx_wind_need(item, "from", 0, 1);
    out->to[0] = spx_wind_need(item, "to", 0, 1);
    out->seed = need_seed(item);
}

static void read_track(spx_json list, const rules *by,
                       void (*read_values)(const spx_json *, const rules *, spx_ease *),
                       spx_eased_value *out) {
    out->count = spx_json_array(list, 1, SPX_TRACK_EASES);
    SPX_JSON_EACH (item, &list) {
        spx_ease *ease = &out->eases[item.index];
        read_values(&item, by, ease);
        ease->start_s = need_time(&item, "start", by);
        ease->duration_s = spx_wind_need(&item, "duration", 0, SPX_WIND_SPAN_S);
        ease->slope = spx_wind_need(&item, "slope", 0, SPX_EASE_MAX_SLOPE);
        if (item.index > 0 && ease->start_s <= ease[-1].start_s) {
            fail_order(&item, "start");
        }
    }
}

static void read_leg(const spx_json *item, const rules *by, spx_wind_clock *out) {
    spx_clock_segment *leg = &out->legs[out->count++];
    leg->server_s = need_time(item, "server", by);
    leg->local_s = need_time(item, "local", by);
    leg->rate = spx_wind_need(item, "rate", 0, SPX_WIND_CLOCK_MAX_RATE);
    if (out->count > 1 && leg->server_s <= leg[-1].server_s) {
        fail_order(item, "server");
    }
}

static void read_wind_clock(spx_json clock, const rules *by, spx_wind_clock *out) {
    check_fields(clock, by, LEG_FIELDS " before");
    spx_json before = spx_json_at(&clock, "before");
    spx_json_array(before, 0, SPX_WIND_CLOCK_LEGS - 1);
    SPX_JSON_EACH (item, &before) {
        check_fields(item, by, LEG_FIELDS);
        read_leg(&item, by, out);
    }
    read_leg(&clock, by, out);
}

static void read_events(spx_json list, const rules *by, spx_wind *out) {
    spx_json_array(list, 0, SPX_MAX_WIND_EVENTS);
    SPX_JSON_EACH (item, &list) {
        spx_wind_event *event = &out->events[out->event_count];
        if (!spx_wind_event_read(item, by->is_strict, event)) {
            continue;
        }
        for (size_t i = 0; i < out->event_count; i++) {
            if (strcmp(out->events[i].id, event->id) == 0) {
                spx_json_fail(spx_json_at(&item, "id"), SPX_ERR_INVALID_VALUE,
                              "Two events have the id '%s'. Give each its own.", event->id);
            }
        }
        out->event_count++;
    }
}

/* The model is read first, since another model may have other fields. */
static void check_model(const spx_json *document, const rules *by) {
    spx_json_object(*document, NULL);
    spx_json at = spx_json_need(document, "model");
    int model = (int)spx_json_integer(at, 1, INT32_MAX, SPX_WIND_MODEL);
    if (model != SPX_WIND_MODEL) {
        spx_json_fail(at, by->is_strict ? SPX_ERR_INVALID_VALUE : SPX_ERR_NEWER_FORMAT,
                      "The wind has model %d, and this version knows model %d. Upgrade Spinifex.",
                      model, SPX_WIND_MODEL);
    }
}

static spx_wind_base read_stored_base(const spx_json *document) {
    double direction[2] = {0};
    need_pair(document, "direction", 2, direction);
    spx_wind_base base = {.direction = {direction[0], direction[1]}};
    base.speed_mps = spx_wind_need(document, "speed", 0, SPX_WIND_MAX_SPEED_MPS);
    base.gustiness = spx_wind_need(document, "gustiness", 0, 1);
    base.seed = need_seed(document);
    return base;
}

/* Changes are judged against the base, so one that the tracks do not lead to would stick. */
static bool settles_to_base(const spx_wind *wind) {
    const spx_wind_base *base = &wind->base;
    spx_point d = base->direction;
    const spx_ease *flow = spx_eased_value_last(&wind->flow);
    const spx_ease *gusts = spx_eased_value_last(&wind->gusts);
    return fabs(d.x * d.x + d.z * d.z - 1) < 1e-9 &&
           fabs(flow->to[0] - d.x * base->speed_mps) < 1e-9 &&
           fabs(flow->to[1] - d.z * base->speed_mps) < 1e-9 && gusts->to[0] == base->gustiness &&
           gusts->seed == base->seed;
}

static spx_err read_document(spx_json document, const rules *by, spx_wind *out) {
    check_model(&document, by);
    /* A saved document may be the stream's message, as it came. */
    check_fields(document, by, DOCUMENT_FIELDS " time type");
    spx_wind wind = {0};
    wind.revision =
        (uint64_t)spx_json_integer(spx_json_need(&document, "revision"), 0, MAX_REVISION, 0);
    wind.valid_from_s = need_time(&document, "valid_from", by);
    wind.base = read_stored_base(&document);
    read_wind_clock(spx_json_need(&document, "clock"), by, &wind.wind_clock);
    read_track(spx_json_need(&document, "flow"), by, read_flow_values, &wind.flow);
    read_track(spx_json_need(&document, "gusts"), by, read_gust_values, &wind.gusts);
    read_events(spx_json_need(&document, "events"), by, &wind);
    SPX_TRY(spx_json_status(document));
    if (!settles_to_base(&wind)) {
        return SPX_JSON_FAIL(document, INVALID_VALUE,
                             "'flow' and 'gusts' must end at the document's unit 'direction', "
                             "'speed', 'gustiness' and 'seed'. Use it as the server wrote it.");
    }
    *out = wind;
    return SPX_OK;
}

spx_err spx_wind_read(spx_json document, spx_wind *out) {
    return read_document(document, &WRITTEN, out);
}

spx_err spx_wind_read_saved(spx_json document, spx_wind *out, double *out_time_s) {
    if (!spx_wind_has(&document, "time")) {
        spx_json_fail(spx_json_at(&document, "time"), SPX_ERR_MISSING_FIELD,
                      "A body with 'model' restores a whole document, and needs the wind 'time' "
                      "to resume at. To change the wind instead, send only the fields that "
                      "change.");
    }
    *out_time_s = need_time(&document, "time", &SAVED);
    return read_document(document, &SAVED, out);
}

spx_err spx_wind_base_text(const spx_wind *wind, spx_buffer *out, spx_problem *problem) {
    spx_buffer_free(out);
    spx_put_object(out, NULL);
    spx_wind_write_base(wind, out);
    spx_end_object(out);
    return out->failed ? spx_no_memory(problem) : SPX_OK;
}

spx_err spx_wind_take_base(spx_wind *wind, const char *text, double server_time_s,
                           spx_problem *problem) {
    spx_json body;
    bool has_changed;
    if (!spx_json_parse(text, strlen(text), &body, problem)) {
        spx_wind_change(wind, body, server_time_s, &has_changed);
    }
    spx_json_free(&body);
    return problem->code;
}

spx_err spx_wind_make_steady(const char *base, spx_wind *out, spx_problem *problem) {
    const double long_ago_s = -3600;
    *out = spx_wind_default(0, long_ago_s);
    SPX_TRY(spx_wind_take_base(out, base, long_ago_s, problem));
    out->valid_from_s = spx_wind_time(out, 0);
    return SPX_OK;
}
