#include "core/wind/wind_clock.h"

#include <string.h>

static size_t index_at(const spx_wind_clock *wind_clock, double server_time_s) {
    size_t index = wind_clock->count - 1;
    while (index > 0 && wind_clock->legs[index].server_s > server_time_s) {
        index--;
    }
    return index;
}

double spx_wind_clock_time(const spx_wind_clock *wind_clock, double server_time_s) {
    const spx_clock_segment *leg = &wind_clock->legs[index_at(wind_clock, server_time_s)];
    return leg->local_s + (server_time_s - leg->server_s) * leg->rate;
}

void spx_wind_clock_forget(spx_wind_clock *wind_clock, double server_time_s) {
    size_t past = index_at(wind_clock, server_time_s);
    wind_clock->count -= past;
    memmove(wind_clock->legs, wind_clock->legs + past,
            wind_clock->count * sizeof *wind_clock->legs);
}

void spx_wind_clock_change(spx_wind_clock *wind_clock, double start_s, double rate) {
    while (wind_clock->count > 1 && (spx_wind_clock_last(wind_clock)->server_s >= start_s ||
                                     wind_clock->count == SPX_WIND_CLOCK_LEGS)) {
        wind_clock->count--;
    }
    spx_clock_segment leg = {start_s, spx_wind_clock_time(wind_clock, start_s), rate};
    if (spx_wind_clock_last(wind_clock)->server_s >= start_s) {
        wind_clock->count--;
    }
    wind_clock->legs[wind_clock->count++] = leg;
}
