/* The wind as JSON. Every number reads back to the same double, so a restart moves nothing. */
#include "wind/wind.h"

#include "base/json_write.h"

/* Far past anything that is written, yet small enough that evaluating cannot overflow. */
static const double MAX_TIME_S = 1e12;
static const double MAX_OFFSET_M = 1e15;
static const double MAX_VELOCITY_MPS = 2 * SPX_WIND_MAX_SPEED_MPS;
static const int64_t MAX_REVISION = INT64_C(1) << 53;

#define EASE_FIELDS "start duration slope from to"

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

static void write_track(const spx_track *track, const char *key,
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

void spx_wind_write(const spx_wind *wind, spx_buffer *out) {
    spx_put_integer(out, "model", SPX_WIND_MODEL);
    spx_put_integer(out, "revision", (int64_t)wind->revision);
    spx_put_number(out, "valid_from", wind->valid_from_s);
    spx_wind_write_base(wind, out);
    spx_put_raw(out, "clock", "{\"server\":0,\"local\":0,\"rate\":1}");
    write_track(&wind->flow, "flow", write_flow_values, out);
    write_track(&wind->gusts, "gusts", write_gust_values, out);
    spx_put_raw(out, "events", "[]");
}

static double need_number(const spx_json *object, const char *key, double min, double max) {
    return spx_json_number(spx_json_need(object, key), min, max, 0);
}

static void need_pair(const spx_json *object, const char *key, double limit, double out[2]) {
    spx_json_numbers(spx_json_need(object, key), 2, -limit, limit, out);
}

static uint32_t need_seed(const spx_json *object) {
    return (uint32_t)spx_json_integer(spx_json_need(object, "seed"), 0, UINT32_MAX, 0);
}

static void read_flow_values(const spx_json *item, spx_ease *out) {
    spx_json_object(*item, EASE_FIELDS " offset");
    need_pair(item, "from", MAX_VELOCITY_MPS, out->from);
    need_pair(item, "to", MAX_VELOCITY_MPS, out->to);
    need_pair(item, "offset", MAX_OFFSET_M, out->integral);
}

static void read_gust_values(const spx_json *item, spx_ease *out) {
    spx_json_object(*item, EASE_FIELDS " seed");
    out->from[0] = need_number(item, "from", 0, 1);
    out->to[0] = need_number(item, "to", 0, 1);
    out->seed = need_seed(item);
}

static void read_track(spx_json list, double valid_from_s,
                       void (*read_values)(const spx_json *, spx_ease *), spx_track *out) {
    out->count = spx_json_array(list, 1, SPX_TRACK_EASES);
    SPX_JSON_EACH (item, &list) {
        spx_ease *ease = &out->eases[item.index];
        read_values(&item, ease);
        ease->start_s = need_number(&item, "start", -MAX_TIME_S, MAX_TIME_S);
        ease->duration_s = need_number(&item, "duration", 0, MAX_TIME_S);
        ease->slope = need_number(&item, "slope", 0, SPX_EASE_MAX_SLOPE);
        if (item.index == 0 ? ease->start_s > valid_from_s : ease->start_s <= ease[-1].start_s) {
            spx_json_fail(spx_json_at(&item, "start"), SPX_ERR_INVALID_VALUE,
                          "The first ease must start by 'valid_from', and each of the others after "
                          "the one before. Use the document as the server wrote it.");
        }
    }
}

/* The model is read first, since another model may have other fields. */
static void check_model(const spx_json *document) {
    spx_json_object(*document, NULL);
    spx_json at = spx_json_need(document, "model");
    int model = (int)spx_json_integer(at, 1, INT32_MAX, SPX_WIND_MODEL);
    if (model != SPX_WIND_MODEL) {
        spx_json_fail(at, SPX_ERR_NEWER_FORMAT,
                      "The wind has model %d, and this version knows model %d. Upgrade Spinifex.",
                      model, SPX_WIND_MODEL);
    }
}

static void check_clock(spx_json clock) {
    spx_json_object(clock, "server local rate");
    double server_s = need_number(&clock, "server", -MAX_TIME_S, MAX_TIME_S);
    double local_s = need_number(&clock, "local", -MAX_TIME_S, MAX_TIME_S);
    if (need_number(&clock, "rate", 0, MAX_TIME_S) != 1 || server_s != local_s) {
        spx_json_fail(clock, SPX_ERR_INVALID_VALUE,
                      "Wind time is server time. Give 'clock' a 'rate' of 1, and the same 'server' "
                      "and 'local'.");
    }
}

static spx_wind_base read_stored_base(const spx_json *document) {
    double direction[2] = {0};
    need_pair(document, "direction", 2, direction);
    spx_wind_base base = {.direction = {direction[0], direction[1]}};
    base.speed_mps = need_number(document, "speed", 0, SPX_WIND_MAX_SPEED_MPS);
    base.gustiness = need_number(document, "gustiness", 0, 1);
    base.seed = need_seed(document);
    return base;
}

/* Changes are judged against the base, so one that the tracks do not lead to would stick. */
static bool settles_to_base(const spx_wind *wind) {
    const spx_wind_base *base = &wind->base;
    spx_point d = base->direction;
    const spx_ease *flow = spx_track_last(&wind->flow);
    const spx_ease *gusts = spx_track_last(&wind->gusts);
    return fabs(d.x * d.x + d.z * d.z - 1) < 1e-9 &&
           fabs(flow->to[0] - d.x * base->speed_mps) < 1e-9 &&
           fabs(flow->to[1] - d.z * base->speed_mps) < 1e-9 && gusts->to[0] == base->gustiness &&
           gusts->seed == base->seed;
}

spx_err spx_wind_read(spx_json document, spx_wind *out) {
    check_model(&document);
    spx_json_object(document,
                    "model revision valid_from " SPX_WIND_BASE_FIELDS " clock flow gusts events");
    spx_wind wind = {0};
    wind.revision =
        (uint64_t)spx_json_integer(spx_json_need(&document, "revision"), 0, MAX_REVISION, 0);
    wind.valid_from_s = need_number(&document, "valid_from", -MAX_TIME_S, MAX_TIME_S);
    wind.base = read_stored_base(&document);
    check_clock(spx_json_need(&document, "clock"));
    read_track(spx_json_need(&document, "flow"), wind.valid_from_s, read_flow_values, &wind.flow);
    read_track(spx_json_need(&document, "gusts"), wind.valid_from_s, read_gust_values, &wind.gusts);
    spx_json_array(spx_json_need(&document, "events"), 0, 0);
    SPX_TRY(spx_json_status(document));
    if (!settles_to_base(&wind)) {
        return SPX_JSON_FAIL(document, INVALID_VALUE,
                             "'flow' and 'gusts' must end at the document's unit 'direction', "
                             "'speed', 'gustiness' and 'seed'. Use it as the server wrote it.");
    }
    *out = wind;
    return SPX_OK;
}
