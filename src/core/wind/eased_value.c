#include "core/wind/eased_value.h"

#include <assert.h>
#include <string.h>

#include "core/base/exact.h"

/* The share of the way that an ease has come, its rate a second, and its integral in seconds. */
typedef struct progress {
    double share, rate, integral_s;
} progress;

/* The cubic from 0 to 1 that starts at the ease's slope and ends level. */
static progress progress_at(const spx_ease *ease, double time_s) {
    double duration_s = ease->duration_s;
    double elapsed_s = time_s - ease->start_s;
    double a = ease->slope;
    if (time_s >= spx_ease_end_s(ease)) {
        return (progress){1, 0, elapsed_s - duration_s * (6 - a) / 12};
    }
    if (elapsed_s < 0) {
        return (progress){0};
    }
    double b = 3 - 2 * a;
    double c = a - 2;
    double u = elapsed_s / duration_s;
    return (progress){
        .share = spx_clamp(u * (a + u * (b + u * c)), 0, 1),
        .rate = (a + u * (2 * b + u * 3 * c)) / duration_s,
        .integral_s = duration_s * u * u * (a / 2 + u * (b / 3 + u * c / 4)),
    };
}

static size_t index_at(const spx_eased_value *track, double time_s) {
    size_t index = track->count - 1;
    while (index > 0 && track->eases[index].start_s > time_s) {
        index--;
    }
    return index;
}

spx_eased_value_state spx_eased_value_at(const spx_eased_value *track, double time_s) {
    const spx_ease *ease = &track->eases[index_at(track, time_s)];
    progress done = progress_at(ease, time_s);
    spx_eased_value_state state = {.seed = ease->seed};
    for (int i = 0; i < 2; i++) {
        double way = ease->to[i] - ease->from[i];
        state.value[i] = done.share == 1 ? ease->to[i] : ease->from[i] + way * done.share;
        state.rate[i] = way * done.rate;
        state.integral[i] =
            ease->integral[i] + (ease->from[i] * (time_s - ease->start_s) + way * done.integral_s);
    }
    return state;
}

void spx_eased_value_forget(spx_eased_value *track, double time_s) {
    size_t past = index_at(track, time_s);
    track->count -= past;
    memmove(track->eases, track->eases + past, track->count * sizeof *track->eases);
}

void spx_eased_value_cut(spx_eased_value *track, double start_s, size_t room) {
    while (track->count > 1 && (spx_eased_value_last(track)->start_s >= start_s ||
                                track->count + room > SPX_TRACK_EASES)) {
        track->count--;
    }
}

/* An ease keeps as much of the value's rate as leads to its target. If each set out from rest, a
 * stream of changes would hold the value still. */
static double opening_slope(const spx_eased_value_state *now, const double to[2],
                            double duration_s) {
    double x = to[0] - now->value[0];
    double z = to[1] - now->value[1];
    double squared = x * x + z * z;
    double along = (now->rate[0] * x + now->rate[1] * z) * duration_s;
    return squared > 0 ? spx_clamp(along / squared, 0, SPX_EASE_MAX_SLOPE) : 0;
}

void spx_eased_value_ease(spx_eased_value *track, double start_s, double duration_s,
                          const double to[2], uint32_t seed) {
    spx_eased_value_state now = spx_eased_value_at(track, start_s);
    if (spx_eased_value_last(track)->start_s >= start_s) {
        track->count--;
    }
    assert(track->count < SPX_TRACK_EASES);
    track->eases[track->count++] = (spx_ease){
        .start_s = start_s,
        .duration_s = duration_s,
        .from = {now.value[0], now.value[1]},
        .to = {to[0], to[1]},
        .slope = opening_slope(&now, to, duration_s),
        .integral = {now.integral[0], now.integral[1]},
        .seed = seed,
    };
}
