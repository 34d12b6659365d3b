/* How fast wind time runs: the document's `clock`.
 * Invariant: wind time is continuous in server time, and never runs backwards. */
#ifndef SPX_WIND_WIND_CLOCK_H
#define SPX_WIND_WIND_CLOCK_H

#include <stddef.h>

enum { SPX_PACE_LEGS = 4, SPX_PACE_MAX_RATE = 10 };

/* From server_s on, wind time runs from local_s at this rate. */
typedef struct spx_leg {
    double server_s, local_s, rate;
} spx_leg;

/* Never empty, and server_s strictly rises. */
typedef struct spx_pace {
    size_t count;
    spx_leg legs[SPX_PACE_LEGS];
} spx_pace;

static inline const spx_leg *spx_pace_last(const spx_pace *pace) {
    return &pace->legs[pace->count - 1];
}

double spx_pace_time(const spx_pace *pace, double server_time_s);

/* Drops the legs that only matter before server_time_s. */
void spx_pace_forget(spx_pace *pace, double server_time_s);

/* Runs at `rate` from start_s on, in place of the legs due from then, and of the latest if there
 * is no room. */
void spx_pace_change(spx_pace *pace, double start_s, double rate);

#endif
