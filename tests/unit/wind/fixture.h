/* What the wind's tests share. */
#ifndef SPX_TESTS_WIND_FIXTURE_H
#define SPX_TESTS_WIND_FIXTURE_H

#include "harness.h"
#include "wind/wind.h"

/* A server time of today's size, where doubles are a quarter of a microsecond apart. */
#define EPOCH_S 1800000000.0
#define MONTH_S (30 * 86400.0)

spx_err try_change(spx_wind *wind, double time_s, const char *body, bool *out_changed,
                   spx_problem *problem);

/* Applies a body that must be valid, and says whether it changed anything. */
bool change(spx_wind *wind, double time_s, const char *format, ...) SPX_PRINTF(3);

/* Applies a body with a random choice of fields, their extremes included. */
void change_at_random(spx_wind *wind, double time_s, bool with_starts_in, test_random *random);

/* A whole JSON object, with the members that `write` gives. The caller frees it. */
spx_buffer written(const spx_wind *wind, void (*write)(const spx_wind *, spx_buffer *));

/* The greatest difference in any number; infinite if the seeds differ. */
double state_gap(spx_wind_state a, spx_wind_state b);

#endif
