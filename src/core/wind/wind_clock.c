#include "core/wind/wind_clock.h"

#include <string.h>

static size_t index_at(const spx_pace *pace, double server_time_s) {
    size_t index = pace->count - 1;
    while (index > 0 && pace->legs[index].server_s > server_time_s) {
        index--;
    }
    return index;
}

double spx_pace_time(const spx_pace *pace, double server_time_s) {
    const spx_leg *leg = &pace->legs[index_at(pace, server_time_s)];
    return leg->local_s + (server_time_s - leg->server_s) * leg->rate;
}

void spx_pace_forget(spx_pace *pace, double server_time_s) {
    size_t past = index_at(pace, server_time_s);
    pace->count -= past;
    memmove(pace->legs, pace->legs + past, pace->count * sizeof *pace->legs);
}

void spx_pace_change(spx_pace *pace, double start_s, double rate) {
    while (pace->count > 1 &&
           (spx_pace_last(pace)->server_s >= start_s || pace->count == SPX_PACE_LEGS)) {
        pace->count--;
    }
    spx_leg leg = {start_s, spx_pace_time(pace, start_s), rate};
    if (spx_pace_last(pace)->server_s >= start_s) {
        pace->count--;
    }
    pace->legs[pace->count++] = leg;
}
