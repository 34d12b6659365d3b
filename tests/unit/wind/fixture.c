#include "fixture.h"

#include <stdio.h>

#include "core/base/json_write.h"

spx_err try_change(spx_wind *wind, double time_s, const char *body, bool *out_changed,
                   spx_problem *problem) {
    spx_json json;
    spx_err err = spx_json_parse(body, strlen(body), &json, problem);
    if (!err) {
        err = spx_wind_change(wind, json, time_s, out_changed);
    }
    spx_json_free(&json);
    return err;
}

bool change(spx_wind *wind, double time_s, const char *format, ...) {
    char body[512];
    va_list args;
    va_start(args, format);
    vsnprintf(body, sizeof body, format, args);
    va_end(args);
    spx_problem problem = {0};
    bool changed = false;
    uint64_t before = wind->revision;
    expect(!try_change(wind, time_s, body, &changed, &problem), "%s: %s", body, problem.detail);
    expect(wind->revision == before + changed, "revision after %s", body);
    return changed;
}

static void maybe_put(spx_buffer *body, const char *key, double max, test_random *random) {
    const double choices[] = {0, max, random_between(random, 0, max),
                              random_between(random, 0, max / 20)};
    int choice = random_below(random, 7);
    if (choice < (int)SPX_COUNT(choices)) {
        spx_put_number(body, key, choices[choice]);
    }
}

void change_at_random(spx_wind *wind, double time_s, bool with_starts_in, test_random *random) {
    spx_buffer body = {0};
    spx_put_object(&body, NULL);
    if (random_below(random, 2)) {
        double angle = random_between(random, 0, 2 * SPX_PI);
        double length = pow(10, random_between(random, -200, 8));
        spx_put_point(&body, "direction", (spx_point){cos(angle) * length, sin(angle) * length});
    }
    if (random_below(random, 4) == 0) {
        spx_put_integer(&body, "seed", UINT32_MAX - (int64_t)random_below(random, 3));
    }
    maybe_put(&body, "speed", 100, random);
    maybe_put(&body, "gustiness", 1, random);
    maybe_put(&body, "transition", 20, random);
    if (with_starts_in) {
        maybe_put(&body, "starts_in", 5, random);
    }
    spx_end_object(&body);
    change(wind, time_s, "%s", spx_buffer_text(&body));
    spx_buffer_free(&body);
}

spx_buffer written(const spx_wind *wind, void (*write)(const spx_wind *, spx_buffer *)) {
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    write(wind, &text);
    spx_end_object(&text);
    expect(!text.failed, "out of memory");
    return text;
}

spx_err try_event(spx_wind *wind, double time_s, spx_rect scene, const char *body,
                  spx_problem *problem) {
    spx_json json;
    spx_err err = spx_json_parse(body, strlen(body), &json, problem);
    if (!err) {
        err = spx_wind_add_event(wind, json, scene, time_s);
    }
    spx_json_free(&json);
    return err;
}

spx_wind_event add_event(spx_wind *wind, double time_s, const char *format, ...) {
    char body[512];
    va_list args;
    va_start(args, format);
    vsnprintf(body, sizeof body, format, args);
    va_end(args);
    spx_problem problem = {0};
    expect(!try_event(wind, time_s, SCENE, body, &problem), "%s: %s", body, problem.detail);
    return wind->events[wind->event_count - 1];
}

bool cancel_event(spx_wind *wind, double time_s, const char *id) {
    spx_problem problem = {0};
    bool changed;
    expect(!spx_wind_cancel_event(wind, id, time_s, &changed, &problem), "%s", problem.detail);
    return changed;
}

spx_air air_at(const spx_wind *wind, double time_s, double x, double y, double z) {
    spx_wind_moment moment;
    spx_wind_at(wind, time_s, &moment);
    return spx_wind_sample(&moment, (const double[]){x, y, z});
}

double air_gap(spx_air a, spx_air b) {
    double greatest = fmax(fabs(a.dust - b.dust), fabs(a.ripple - b.ripple));
    for (int i = 0; i < 3; i++) {
        expect(isfinite(a.velocity_mps[i] + a.dust + a.ripple), "the air is not finite");
        greatest = fmax(greatest, fabs(a.velocity_mps[i] - b.velocity_mps[i]));
    }
    return greatest;
}

wind_state state_at(const spx_wind *wind, double time_s) {
    spx_wind_moment moment;
    spx_wind_at(wind, time_s, &moment);
    return (wind_state){moment.mean_mps, moment.offset_m, moment.gustiness, moment.seed};
}

double state_gap(wind_state a, wind_state b) {
    const double gaps[] = {a.velocity_mps.x - b.velocity_mps.x, a.velocity_mps.z - b.velocity_mps.z,
                           a.offset_m.x - b.offset_m.x, a.offset_m.z - b.offset_m.z,
                           a.gustiness - b.gustiness};
    double greatest = a.seed == b.seed ? 0 : INFINITY;
    for (size_t i = 0; i < SPX_COUNT(gaps); i++) {
        expect(isfinite(gaps[i]), "number %zu is not finite", i);
        greatest = fmax(greatest, fabs(gaps[i]));
    }
    return greatest;
}
