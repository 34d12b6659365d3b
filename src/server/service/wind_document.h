/* A wind as it is kept and served: its document's text. That is a tenth the size of a spx_wind or
 * less, and what most readers want. Immutable and shared. */
#ifndef SPX_SERVICE_WIND_DOCUMENT_H
#define SPX_SERVICE_WIND_DOCUMENT_H

#include "core/wind/wind.h"

typedef struct spx_bulletin {
    spx_shared shared;
    uint64_t revision;
    spx_pace pace;
    double first_end_s; /* the wind time at which it first holds an event that has ended */
    char json[];
} spx_bulletin;

spx_err spx_bulletin_new(const spx_wind *wind, const spx_bulletin **out, spx_problem *problem);

/* The wind of a bulletin's text, without the events that have ended by then. */
spx_err spx_bulletin_read(const char *json, double server_time_s, spx_wind *out,
                          spx_problem *problem);

/* Both steps: a bulletin from the text of an older one. */
spx_err spx_bulletin_renew(const char *json, double server_time_s, const spx_bulletin **out,
                           spx_problem *problem);

static inline bool spx_bulletin_is_stale(const spx_bulletin *bulletin, double server_time_s) {
    return spx_pace_time(&bulletin->pace, server_time_s) >= bulletin->first_end_s;
}

#endif
