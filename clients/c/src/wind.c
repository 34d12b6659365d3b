/* The wind. Invariant: `moment` is the document's at the time last set, so reading is const. */
#include <string.h>

#include "abi.h"
#include "core/base/json_write.h"
#include "core/wind/texture.h"
#include "core/wind/wind_at_time.h"

_Static_assert(SPX_UNIFORM_FLOATS == 4 * SPX_WIND_ROWS, "uniforms");
_Static_assert((int)SPX_TEXTURE_SIDE == SPX_GUST_SIDE, "texture");
_Static_assert((int)SPX_WIND_GUST == SPX_GUST && (int)SPX_WIND_DUST_DEVIL == SPX_DUST_DEVIL &&
                   (int)SPX_WIND_DUST_STORM == SPX_DUST_STORM,
               "events");

static const double FURTHEST_M = 1e9;
static const double LATEST_S = 1e11;

typedef enum time_kind { UNSET, SERVER_TIME, WIND_TIME } time_kind;

struct spx_wind_t {
    bool has_document;
    spx_wind document;
    time_kind kind;
    double given_s;
    spx_wind_moment moment;
    spx_buffer text; /* of the last spx_wind_save */
};

static void find_moment(spx_wind_t *wind) {
    if (!wind->has_document) {
        wind->moment.time_s = wind->given_s;
        return;
    }
    double time_s = wind->kind == UNSET ? wind->document.valid_from_s : wind->given_s;
    if (wind->kind == SERVER_TIME) {
        time_s = spx_wind_time(&wind->document, time_s);
    }
    spx_wind_at(&wind->document, time_s, &wind->moment);
}

spx_result_t spx_wind_create(spx_wind_t **out) {
    SPX_REQUIRE(out);
#ifdef SPX_COMPUTE_TABLES
    static bool has_texture;
    if (!has_texture) {
        spx_gust_texture_compute(spx_gust_texels);
        has_texture = true;
    }
#endif
    *out = spx_alloc(1, sizeof **out);
    return *out ? SPX_SUCCESS : spx_refuse_memory();
}

void spx_wind_destroy(spx_wind_t *wind) {
    if (wind) {
        spx_buffer_free(&wind->text);
        spx_free(wind);
    }
}

spx_result_t spx_wind_parse(spx_wind_t *wind, const void *json, size_t size) {
    SPX_REQUIRE(wind);
    SPX_REQUIRE(json);
    spx_problem problem = {0};
    spx_json document;
    spx_wind next;
    if (!spx_document_parse(json, size, &document, &problem) && !spx_wind_read(document, &next)) {
        spx_wind_keep_ended(&next, &wind->document);
        wind->document = next;
        wind->has_document = true;
        find_moment(wind);
    }
    spx_json_free(&document);
    return spx_refuse_problem(SPX_ERROR_DATA, "The wind document", &problem);
}

static spx_result_t set_time(spx_wind_t *wind, time_kind kind, double time_s) {
    if (!(fabs(time_s) <= LATEST_S)) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "The time is %g. Give seconds, within 1e11.", time_s);
    }
    wind->kind = kind;
    wind->given_s = time_s;
    find_moment(wind);
    return SPX_SUCCESS;
}

spx_result_t spx_wind_set_server_time(spx_wind_t *wind, double server_time_s) {
    SPX_REQUIRE(wind);
    return set_time(wind, SERVER_TIME, server_time_s);
}

spx_result_t spx_wind_set_time(spx_wind_t *wind, double wind_time_s) {
    SPX_REQUIRE(wind);
    return set_time(wind, WIND_TIME, wind_time_s);
}

spx_result_t spx_wind_get_info(const spx_wind_t *wind, spx_wind_info_t *out) {
    SPX_REQUIRE(wind);
    spx_wind_info_t info = {
        .event_count = (uint32_t)wind->moment.feature_count,
        .revision = wind->document.revision,
        .valid_from_s = wind->document.valid_from_s,
        .time_s = wind->moment.time_s,
        .mean_mps = {wind->moment.mean_mps.x, wind->moment.mean_mps.z},
        .gustiness = wind->moment.gustiness,
        .offset_m = {wind->moment.offset_m.x, wind->moment.offset_m.z},
        .dust = spx_wind_mean_dust(&wind->moment),
    };
    return spx_struct_give(out, &info, sizeof info);
}

spx_result_t spx_wind_get_event(const spx_wind_t *wind, uint32_t index, spx_wind_event_t *out) {
    SPX_REQUIRE(wind);
    if (index >= wind->moment.feature_count) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "'index' is %u, and %zu events are under way.", index,
                          wind->moment.feature_count);
    }
    const spx_wind_feature *feature = &wind->moment.features[index];
    const spx_wind_event *event = &wind->document.events[feature->event];
    spx_wind_event_t shown = {
        .type = event->type,
        .centre_m = {feature->centre_m.x, feature->centre_m.z},
        .direction = {event->direction.x, event->direction.z},
        .radius_m = event->radius_m,
        .height_m = event->height_m,
        .strength_mps = event->strength_mps,
        .dust = event->dust,
        .presence = spx_wind_event_presence(event, wind->moment.time_s),
        .age_s = wind->moment.time_s - event->start_s,
        .duration_s = event->duration_s,
        .is_clockwise = event->is_clockwise,
    };
    return spx_struct_give(out, &shown, sizeof shown);
}

static spx_result_t check_places(const double *values_m, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values_m[i]) <= FURTHEST_M)) {
            return spx_refuse(SPX_ERROR_ARGUMENT,
                              "Point %zu has the coordinate %g. Give metres, within 1e9.", i / 3,
                              values_m[i]);
        }
    }
    return SPX_SUCCESS;
}

spx_result_t spx_wind_evaluate(const spx_wind_t *wind, const double *points_m, size_t count,
                               float *out) {
    SPX_REQUIRE(wind);
    if (count == 0) {
        return SPX_SUCCESS;
    }
    SPX_REQUIRE(points_m);
    SPX_REQUIRE(out);
    SPX_PASS(check_places(points_m, 3 * count));
    spx_air run[128];
    for (size_t i = 0; i < count; i++, out += 4) {
        if (i % SPX_COUNT(run) == 0) {
            size_t length = count - i < SPX_COUNT(run) ? count - i : SPX_COUNT(run);
            spx_wind_sample_all(&wind->moment, points_m + 3 * i, length, run);
        }
        const spx_air *air = &run[i % SPX_COUNT(run)];
        for (int axis = 0; axis < 3; axis++) {
            out[axis] = (float)air->velocity_mps[axis];
        }
        out[3] = (float)air->dust;
    }
    return SPX_SUCCESS;
}

spx_result_t spx_wind_get_uniforms(const spx_wind_t *wind, double origin_x_m, double origin_z_m,
                                   float *out) {
    SPX_REQUIRE(wind);
    SPX_REQUIRE(out);
    SPX_PASS(check_places((const double[]){origin_x_m, origin_z_m}, 2));
    size_t filled = 4 * spx_wind_uniforms(&wind->moment, (spx_point){origin_x_m, origin_z_m}, out);
    memset(out + filled, 0, (SPX_UNIFORM_FLOATS - filled) * sizeof *out);
    return SPX_SUCCESS;
}

/* Every document of model 1 has this one. */
const uint8_t *spx_wind_get_texture(const spx_wind_t *wind) {
    (void)wind;
    return (const uint8_t *)spx_gust_texels;
}

static spx_result_t check_steerable(const spx_wind_t *wind) {
    SPX_REQUIRE(wind);
    if (!wind->has_document || wind->kind != SERVER_TIME) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "Call spx_wind_parse and spx_wind_set_server_time before you steer or "
                          "save a wind.");
    }
    return SPX_SUCCESS;
}

/* Takes `next` unless there is a problem. */
static spx_result_t finish_steering(spx_wind_t *wind, spx_wind *next, const spx_problem *problem) {
    SPX_PASS(spx_refuse_problem(SPX_ERROR_ARGUMENT, "The change of wind", problem));
    spx_wind_keep_ended(next, &wind->document);
    wind->document = *next;
    find_moment(wind);
    return SPX_SUCCESS;
}

spx_result_t spx_wind_patch(spx_wind_t *wind, const char *json) {
    SPX_PASS(check_steerable(wind));
    SPX_REQUIRE(json);
    spx_problem problem = {0};
    spx_json body;
    spx_wind next = wind->document;
    bool has_changed;
    if (!spx_document_parse(json, strlen(json), &body, &problem)) {
        spx_wind_change(&next, body, wind->given_s, &has_changed);
    }
    spx_json_free(&body);
    return finish_steering(wind, &next, &problem);
}

spx_result_t spx_wind_start_event(spx_wind_t *wind, const char *json, const double *rect_m,
                                  char *out_id, size_t capacity) {
    SPX_PASS(check_steerable(wind));
    SPX_REQUIRE(json);
    SPX_REQUIRE(rect_m);
    SPX_REQUIRE(out_id);
    SPX_PASS(check_places(rect_m, 4));
    spx_rect scene = {rect_m[0], rect_m[1], rect_m[2], rect_m[3]};
    spx_problem problem = {0};
    spx_json body;
    spx_wind next = wind->document;
    if (!spx_document_parse(json, strlen(json), &body, &problem)) {
        spx_wind_add_event(&next, body, scene, wind->given_s);
    }
    spx_json_free(&body);
    if (!problem.code) {
        SPX_PASS(spx_text_give(out_id, capacity, next.events[next.event_count - 1].id));
    }
    return finish_steering(wind, &next, &problem);
}

spx_result_t spx_wind_stop_event(spx_wind_t *wind, const char *id) {
    SPX_PASS(check_steerable(wind));
    SPX_REQUIRE(id);
    spx_problem problem = {0};
    spx_wind next = wind->document;
    bool has_changed;
    spx_wind_cancel_event(&next, id, wind->given_s, &has_changed, &problem);
    return finish_steering(wind, &next, &problem);
}

spx_result_t spx_wind_save(spx_wind_t *wind, const char **out_json) {
    SPX_PASS(check_steerable(wind));
    SPX_REQUIRE(out_json);
    spx_locale previous = spx_locale_enter();
    if (!previous) {
        return spx_refuse_memory();
    }
    spx_wind now = wind->document;
    spx_wind_expire(&now, wind->given_s);
    spx_buffer_free(&wind->text);
    spx_put_object(&wind->text, NULL);
    spx_wind_write(&now, &wind->text);
    spx_put_number(&wind->text, "time", wind->moment.time_s);
    spx_end_object(&wind->text);
    spx_locale_leave(previous);
    *out_json = spx_buffer_text(&wind->text);
    return wind->text.failed ? spx_refuse_memory() : SPX_SUCCESS;
}
