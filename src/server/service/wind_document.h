/* A wind as it is kept and served: its document's text. That is a tenth the size of a spx_wind or
 * less, and what most readers want. Immutable and shared. */
#ifndef SPX_SERVICE_WIND_DOCUMENT_H
#define SPX_SERVICE_WIND_DOCUMENT_H

#include "core/wind/wind.h"

typedef struct spx_wind_document {
    spx_shared shared;
    uint64_t revision;
    spx_wind_clock wind_clock;
    double first_end_s; /* the wind time at which it first holds an event that has ended */
    char json[];
} spx_wind_document;

spx_err spx_wind_document_new(const spx_wind *wind, const spx_wind_document **out,
                              spx_problem *problem);

/* Parses a document's text into a wind, without the events that have ended by then. */
spx_err spx_wind_document_read(const char *json, double server_time_s, spx_wind *out,
                               spx_problem *problem);

/* Both of those: a document from the text of an older one, without its ended events. */
spx_err spx_wind_document_renew(const char *json, double server_time_s,
                                const spx_wind_document **out, spx_problem *problem);

static inline bool spx_wind_document_is_stale(const spx_wind_document *document,
                                              double server_time_s) {
    return spx_wind_clock_time(&document->wind_clock, server_time_s) >= document->first_end_s;
}

#endif
