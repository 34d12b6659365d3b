/* The wind's clock, which turns server time into wind time, so that wind can be paused or sped up.
 * It is the document's `clock`.
 * Invariant: wind time is continuous in server time, and never runs backwards. */
#ifndef SPX_WIND_WIND_CLOCK_H
#define SPX_WIND_WIND_CLOCK_H

#include <stddef.h>

enum { SPX_WIND_CLOCK_LEGS = 4, SPX_WIND_CLOCK_MAX_RATE = 10 };

/* From server_s on, wind time runs from local_s at this rate. */
typedef struct spx_clock_segment {
    double server_s, local_s, rate;
} spx_clock_segment;

/* Never empty, and server_s strictly rises. */
typedef struct spx_wind_clock {
    size_t count;
    spx_clock_segment legs[SPX_WIND_CLOCK_LEGS];
} spx_wind_clock;

static inline const spx_clock_segment *spx_wind_clock_last(const spx_wind_clock *wind_clock) {
    return &wind_clock->legs[wind_clock->count - 1];
}

double spx_wind_clock_time(const spx_wind_clock *wind_clock, double server_time_s);

/* Drops the legs that only matter before server_time_s. */
void spx_wind_clock_forget(spx_wind_clock *wind_clock, double server_time_s);

/* Runs at `rate` from start_s on, in place of the legs due from then, and of the latest if there
 * is no room. */
void spx_wind_clock_change(spx_wind_clock *wind_clock, double start_s, double rate);

#endif
