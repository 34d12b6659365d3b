/* The ranges, readers and curve that the files of this folder share. Private to it. */
#ifndef SPX_WIND_FIELDS_H
#define SPX_WIND_FIELDS_H

#include "core/base/exact.h"
#include "core/wind/wind.h"

/* What "at once" gets, since the wind never jumps. */
#define SPX_WIND_INSTANT_S 0.1

/* The longest transition, event or wait. */
#define SPX_WIND_SPAN_S 86400.0

/* Far past any time that is written, yet small enough that evaluating cannot overflow. */
#define SPX_WIND_LAST_S 1e12

/* At least 0, in a form that vectorises. The value is finite. */
static inline double spx_wind_positive(double x) {
    return (x + fabs(x)) * 0.5;
}

/* From 0 to 1, likewise. */
static inline double spx_wind_share(double x) {
    return 1 - spx_wind_positive(1 - spx_wind_positive(x));
}

/* S of proto/wind.md. */
static inline double spx_wind_smooth(double x) {
    double u = spx_wind_share(x);
    return u * u * (3 - 2 * u);
}

static inline bool spx_wind_has(const spx_json *object, const char *key) {
    return spx_json_present(spx_json_at(object, key));
}

static inline double spx_wind_need(const spx_json *object, const char *key, double min,
                                   double max) {
    return spx_json_number(spx_json_need(object, key), min, max, min);
}

/* Scaled to unit length. */
spx_point spx_wind_read_direction(spx_json at, spx_point fallback);

/* Reads a document that a user sent back, with its `time`: nothing unknown is ignored. */
spx_err spx_wind_read_saved(spx_json document, spx_wind *out, double *out_time_s);

#endif
