/* What a route says of its requests: who may send them, what they carry, and where they run. */
#ifndef SPX_CALLS_ROUTE_H
#define SPX_CALLS_ROUTE_H

#include "server/calls/access.h"

struct spx_call;

/* Where a handler runs. Those on the loop move to SPX_READS when they would have to wait.
 * Those in SPX_READS move to SPX_SLOW_READS when they fail with SPX_ERR_OVERLOADED, as they do if
 * they find much to grow or to hold. Readers and editors share no pool. */
typedef enum spx_thread {
    SPX_READS,
    SPX_SLOW_READS,
    SPX_BULK_READS,
    SPX_EDITS,
    SPX_BULK_EDITS,
    SPX_WINDS,
    SPX_LOOP
} spx_thread;
enum { SPX_REQUEST_POOL_COUNT = SPX_LOOP };
#define SPX_REQUEST_POOL_NAMES "reads slow_reads bulk_reads edits bulk_edits winds"

typedef enum spx_body { SPX_NO_BODY, SPX_JSON_BODY, SPX_FILE_BODY, SPX_MODEL_BODY } spx_body;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the table reads */
typedef struct spx_route {
    const char *method; /* GET answers HEAD too */
    const char *path;   /* with {names} for segments */
    spx_err (*handle)(struct spx_call *call);
    spx_role role;
    spx_thread thread;
    spx_body body;
    const char *query;   /* the words that it takes */
    bool may_lack_scene; /* so it is not opened for the handler */
} spx_route;

#endif
