/* The wind document of proto/wind.md: changing it, storing it, and what it says at any time.
 *
 * Invariant: a change alters nothing before it starts, and from there it carries on from the
 * velocity, gustiness and gust offset that it finds. Times are seconds since 1970. */
#ifndef SPX_WIND_WIND_H
#define SPX_WIND_WIND_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/geometry.h"
#include "base/json_read.h"
#include "wind/track.h"

enum { SPX_WIND_MODEL = 1, SPX_WIND_MAX_SPEED_MPS = 100 };

/* What the wind settles to. */
typedef struct spx_wind_base {
    spx_point direction; /* unit length; where it blows to */
    double speed_mps;    /* at 10 m */
    double gustiness;    /* 0 to 1 */
    uint32_t seed;
} spx_wind_base;

#define SPX_WIND_BASE_FIELDS "direction speed gustiness seed"

/* A plain value: copy it freely. */
typedef struct spx_wind {
    uint64_t revision;
    double valid_from_s;
    spx_wind_base base;
    spx_track flow;  /* of the mean velocity, whose integral is the gust offset */
    spx_track gusts; /* of gustiness, with the seed */
} spx_wind;

/* A steady breeze, at revision 1. */
spx_wind spx_wind_default(uint32_t seed, double server_time_s);

/* Applies a change body. The wind is untouched on error, or if the body changes nothing; otherwise
 * its revision rises by one. A time before valid_from_s counts as that. */
spx_err spx_wind_change(spx_wind *wind, spx_json body, double server_time_s, bool *out_changed);

/* The document's members, into an object that the caller has opened. */
void spx_wind_write(const spx_wind *wind, spx_buffer *out);

/* Reads exactly what spx_wind_write wrote. `out` is untouched on error. */
spx_err spx_wind_read(spx_json document, spx_wind *out);

/* The members direction, speed, gustiness and seed alone. They are canonical: as a change body
 * they give any wind a base that writes the same bytes. */
void spx_wind_write_base(const spx_wind *wind, spx_buffer *out);

typedef struct spx_wind_state {
    spx_point velocity_mps; /* the mean, at 10 m */
    spx_point offset_m;     /* how far the gusts have travelled */
    double gustiness;
    uint32_t seed; /* changes only while gustiness is 0 */
} spx_wind_state;

/* For any wind time from valid_from_s on. Earlier times get a continuous estimate. */
spx_wind_state spx_wind_at(const spx_wind *wind, double time_s);

#endif
