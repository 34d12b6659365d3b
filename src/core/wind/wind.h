/* The wind document of proto/wind.md: changing it, and storing it.
 *
 * Invariant: a change alters nothing before it starts, and from there it carries on from the wind
 * that it finds. Only restoring a saved document jumps. A `server_time_s` is by the server's clock,
 * and every other time is wind time. A function that fails leaves the wind as it was, and one that
 * changes it raises its revision by one. */
#ifndef SPX_WIND_WIND_H
#define SPX_WIND_WIND_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/geometry.h"
#include "core/base/json_read.h"
#include "core/base/limits.h"
#include "core/wind/eased_value.h"
#include "core/wind/event.h"
#include "core/wind/wind_clock.h"

enum { SPX_WIND_MODEL = 1, SPX_WIND_MAX_SPEED_MPS = 100 };

/* What the wind settles to. */
typedef struct spx_wind_base {
    spx_point direction; /* unit length; where it blows to */
    double speed_mps;    /* at 10 m */
    double gustiness;    /* 0 to 1 */
    uint32_t seed;
} spx_wind_base;

#define SPX_WIND_BASE_FIELDS "direction speed gustiness seed"

/* A plain value of about 10 KiB: copy it freely. */
typedef struct spx_wind {
    uint64_t revision;
    double valid_from_s;
    spx_wind_base base;
    spx_wind_clock wind_clock; /* the document's `clock` */
    spx_eased_value flow;      /* of the mean velocity, whose integral is the gust offset */
    spx_eased_value gusts;     /* of gustiness, with the seed */
    size_t event_count;
    spx_wind_event events[SPX_MAX_WIND_EVENTS]; /* oldest first */
} spx_wind;

/* A steady breeze, at revision 1. */
spx_wind spx_wind_default(uint32_t seed, double server_time_s);

static inline double spx_wind_time(const spx_wind *wind, double server_time_s) {
    return spx_wind_clock_time(&wind->wind_clock, server_time_s);
}

/* Applies the body of a PUT: a change of base wind or clock, or a saved document to restore. */
spx_err spx_wind_change(spx_wind *wind, spx_json body, double server_time_s, bool *out_changed);

/* Adds an event as the last of `events`. What the body leaves out is chosen to suit the scene. */
spx_err spx_wind_add_event(spx_wind *wind, spx_json body, spx_rect scene, double server_time_s);

/* Fades an event out, or drops it if it has not begun. Fails if there is none of that id. */
spx_err spx_wind_cancel_event(spx_wind *wind, const char *id, double server_time_s,
                              bool *out_changed, spx_problem *problem);

/* Drops the events that have ended. That alters no wind to come, so it makes no revision. */
void spx_wind_expire(spx_wind *wind, double server_time_s);

/* The document's members, into an object that the caller has opened. */
void spx_wind_write(const spx_wind *wind, spx_buffer *out);

/* Reads what spx_wind_write wrote, and ignores members that it does not know. */
spx_err spx_wind_read(spx_json document, spx_wind *out);

/* The members direction, speed, gustiness and seed alone. They are canonical: as a change body
 * they give any wind a base that writes the same bytes. */
void spx_wind_write_base(const spx_wind *wind, spx_buffer *out);

/* The same as an object, in place of the buffer's content. */
spx_err spx_wind_base_text(const spx_wind *wind, spx_buffer *out, spx_problem *problem);

/* Eases the wind to such a base. */
spx_err spx_wind_take_base(spx_wind *wind, const char *text, double server_time_s,
                           spx_problem *problem);

/* A wind that eased to such a base long before time 0. */
spx_err spx_wind_make_steady(const char *base, spx_wind *out, spx_problem *problem);

#endif
