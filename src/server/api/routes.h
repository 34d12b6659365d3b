/* The route table. A test holds it to proto/openapi.json, both ways. */
#ifndef SPX_API_ROUTES_H
#define SPX_API_ROUTES_H

#include "server/api/call.h"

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

spx_request_pool *spx_api_request_pool(const spx_api *api, spx_thread thread);

typedef enum spx_body { SPX_NO_BODY, SPX_JSON_BODY, SPX_FILE_BODY, SPX_MODEL_BODY } spx_body;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the table reads */
typedef struct spx_route {
    const char *method; /* GET answers HEAD too */
    const char *path;   /* with {names} for segments */
    spx_handler handle;
    spx_role role;
    spx_thread thread;
    spx_body body;
    const char *query;   /* the words that it takes */
    bool may_lack_scene; /* so it is not opened for the handler */
} spx_route;

extern const spx_route spx_routes[];
extern const size_t spx_route_count;

/* Sets call->route from its method and URL, or fails with 404 or 405. */
spx_err spx_route_find(spx_call *call, const char *method);

/* Adds a header that lists the methods of the call's path. False if it has none. */
bool spx_route_list_methods(spx_call *call, const char *header);

/* Refuses an unknown query parameter, and a segment that should be a name and is not. */
spx_err spx_route_check(spx_call *call);

#endif
