/* GET /metrics, and the tally of requests that it reports. For the loop's thread.
 * Labels come from our own tables and never from a request, so the series are few and fixed. */
#ifndef SPX_API_METRICS_H
#define SPX_API_METRICS_H

#include "server/api/call.h"

typedef struct spx_metrics spx_metrics;

/* NULL when memory is short. Free it with spx_free. */
spx_metrics *spx_metrics_new(void);
spx_metrics *spx_api_metrics(const spx_api *api);

/* `route` is NULL for a request that had none. */
void spx_metrics_count(spx_metrics *metrics, const struct spx_route *route, int status,
                       spx_err problem, double duration_s);

#endif
