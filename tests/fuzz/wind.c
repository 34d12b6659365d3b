/* Wind documents, and the bodies that change them. An input is a script, whose lines are
 * "VERB SECONDS JSON": after those seconds, a change, an event, or a document as a client
 * receives it. For "cancel", the seconds are also the id of the event. */
#include <math.h>

#include "core/base/json_write.h"
#include "core/wind/wind_at_time.h"
#include "fuzz.h"

typedef struct wind_state {
    spx_wind wind;
    double now_s;
} wind_state;

static spx_buffer document_of(const spx_wind *wind) {
    spx_buffer out = {0};
    spx_put_object(&out, NULL);
    spx_wind_write(wind, &out);
    spx_end_object(&out);
    return out;
}

static void check_round_trip(const spx_wind *wind) {
    spx_buffer first = document_of(wind);
    spx_problem problem = {0};
    spx_json json;
    spx_wind again;
    expect_ok(spx_json_parse(first.data, first.size, &json, &problem), &problem);
    expect_ok(spx_wind_read(json, &again), &problem);
    spx_buffer second = document_of(&again);
    fuzz_expect_same("a wind that was read again", &first, &second);
    spx_json_free(&json);
    spx_buffer_free(&first);
    spx_buffer_free(&second);
}

static void check_moment(const spx_wind *wind, double time_s) {
    spx_wind_moment moment;
    spx_wind_at(wind, time_s, &moment);
    spx_point eye = moment.feature_count ? moment.features[0].centre_m : (spx_point){0};
    const double points_m[][3] = {{0, 0, 0}, {3, 2, -4}, {1e9, 1e9, -1e9}, {eye.x, 1, eye.z}};
    size_t count = SPX_COUNT(points_m) - !(fabs(eye.x) <= 1e9 && fabs(eye.z) <= 1e9);
    spx_air air[SPX_COUNT(points_m)];
    spx_wind_sample_all(&moment, (const double *)points_m, count, air);
    for (size_t i = 0; i < count; i++) {
        const double *v = air[i].velocity_mps;
        fuzz_expect_finite("the air", (float[]){v[0], v[1], v[2], air[i].ripple}, 4);
        expect(air[i].dust >= 0 && air[i].dust <= 1, "the dust is %g", air[i].dust);
    }
    float rows[4 * SPX_WIND_ROWS];
    fuzz_expect_finite("the uniforms", rows, 4 * spx_wind_uniforms(&moment, (spx_point){0}, rows));
}

static void check_wind(const spx_wind *wind, double now_s) {
    check_round_trip(wind);
    const spx_ease *ease = spx_eased_value_last(&wind->flow);
    const spx_wind_event *event = &wind->events[wind->event_count ? wind->event_count - 1 : 0];
    const double times_s[] = {spx_wind_time(wind, now_s), ease->start_s + ease->duration_s / 2,
                              event->start_s + event->duration_s / 2,
                              -1e11, /* libspinifex takes any time between these two */
                              1e11};
    for (size_t i = 0; i < SPX_COUNT(times_s); i++) {
        check_moment(wind, times_s[i]);
    }
}

static void run_step(void *user, fuzz_step *step) {
    enum { CHANGE, EVENT, CANCEL };
    wind_state *d = user;
    double wait_s;
    if (spx_parse_number(step->name, strlen(step->name), &wait_s) && fabs(wait_s) < 1e8) {
        d->now_s += wait_s; /* a clock can be set back */
    }
    spx_wind wind = d->wind;
    bool is_changed = true;
    spx_err err;
    switch (spx_words_find("change event cancel", step->verb.text)) {
    case CHANGE:
        err = spx_wind_change(&wind, step->body, d->now_s, &is_changed);
        break;
    case EVENT:
        err = spx_wind_add_event(&wind, step->body, (spx_rect){-64, -64, 192, 64}, d->now_s);
        break;
    case CANCEL:
        err = spx_wind_cancel_event(&wind, step->name, d->now_s, &is_changed, &step->problem);
        break;
    default:
        if (fuzz_accepts(spx_wind_read(step->body, &wind), &step->problem)) {
            check_wind(&wind, d->now_s);
        }
        return;
    }
    is_changed = fuzz_accepts(err, &step->problem) && is_changed;
    expect(wind.revision == d->wind.revision + is_changed, "the revision does not count changes");
    if (is_changed) {
        check_wind(&wind, d->now_s);
        d->wind = wind;
    }
}

void fuzz_one(fuzz_bytes input) {
    const double start_s = 1.8e9;
    wind_state d = {spx_wind_default(7, start_s), start_s};
    fuzz_run_script(input, 2 * SPX_MAX_WIND_EVENTS, run_step, &d);
}
