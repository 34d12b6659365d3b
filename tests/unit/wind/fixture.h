/* What the wind's tests share. */
#ifndef SPX_TESTS_WIND_FIXTURE_H
#define SPX_TESTS_WIND_FIXTURE_H

#include "core/wind/wind_at_time.h"
#include "harness.h"

/* A server time of today's size, where doubles are a quarter of a microsecond apart. */
#define EPOCH_S 1800000000.0
#define MONTH_S (30 * 86400.0)
#define SCENE ((spx_rect){-256, -256, 256, 256})

spx_err try_change(spx_wind *wind, double time_s, const char *body, bool *out_changed,
                   spx_problem *problem);

/* Applies a body that must be valid, and says whether it changed anything. */
bool change(spx_wind *wind, double time_s, const char *format, ...) SPX_PRINTF(3);

/* Applies a body with a random choice of fields, their extremes included. */
void change_at_random(spx_wind *wind, double time_s, bool with_starts_in, test_random *random);

/* A whole JSON object, with the members that `write` gives. The caller frees it. */
spx_buffer written(const spx_wind *wind, void (*write)(const spx_wind *, spx_buffer *));

/* Adds an event that must be valid, over SCENE. */
spx_wind_event add_event(spx_wind *wind, double time_s, const char *format, ...) SPX_PRINTF(3);
spx_err try_event(spx_wind *wind, double time_s, spx_rect scene, const char *body,
                  spx_problem *problem);

/* Deletes an event that must be there, and says whether that changed anything. */
bool cancel_event(spx_wind *wind, double time_s, const char *id);

spx_air air_at(const spx_wind *wind, double time_s, double x, double y, double z);

/* The greatest difference in any number. */
double air_gap(spx_air a, spx_air b);

/* A moment's base wind. */
typedef struct wind_state {
    spx_point velocity_mps, offset_m;
    double gustiness;
    uint32_t seed;
} wind_state;

wind_state state_at(const spx_wind *wind, double time_s);

/* The greatest difference in any number; infinite if the seeds differ. */
double state_gap(wind_state a, wind_state b);

#endif
