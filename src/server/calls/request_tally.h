/* The count of requests, by route and outcome. For the loop's thread.
 * Labels come from our own tables and never from a request, so the series are few and fixed. */
#ifndef SPX_CALLS_REQUEST_TALLY_H
#define SPX_CALLS_REQUEST_TALLY_H

#include "core/base/buffer.h"
#include "server/calls/route.h"

typedef struct spx_tally spx_tally;

/* It borrows the table. NULL when memory is short. Free it with spx_free. */
spx_tally *spx_tally_new(const spx_route *table, size_t count);

/* `route` is NULL for a request that had none. */
void spx_tally_count(spx_tally *tally, const spx_route *route, int status, spx_err problem,
                     double duration_s);

/* Writes its families of metrics. */
void spx_tally_expose(const spx_tally *tally, spx_buffer *out);

/* When it began, in Unix time. */
double spx_tally_start_time_s(const spx_tally *tally);

#endif
