/* What a call may use of the API that dispatched it. The API fills it in, so that neither calls nor
 * handlers depend on the API itself. */
#ifndef SPX_CALLS_DISPATCHER_H
#define SPX_CALLS_DISPATCHER_H

#include "server/calls/request_tally.h"
#include "server/service/request_pool.h"
#include "server/service/service.h"

/* What it points to must outlive the API. */
typedef struct spx_api_def {
    spx_service *service;
    const spx_access *access;
    const spx_embedded *openapi, *biome_schema;
    const spx_embedded *web_files; /* a list, which is empty in a build without the editor */
    spx_http_def http;             /* its callbacks are filled in */
    bool is_cache_public;          /* shared caches may keep immutable buffers */
    uint64_t heartbeat_ms;
} spx_api_def;

typedef struct spx_dispatcher {
    spx_api_def def;
    spx_request_pool *pools[SPX_REQUEST_POOL_COUNT];

    /* For the loop's thread. */
    spx_tally *tally;
    struct spx_downloads *downloads;
    struct spx_polls *polls;
    struct spx_streams *streams;
    spx_err (*resume)(struct spx_call *call); /* sends it to its pool again */

    /* From any thread: sends a line of JSON ahead of the reply, which then becomes the last line of
     * an NDJSON stream. Frees the buffer. */
    void (*send_line)(struct spx_call *call, spx_buffer *line);
} spx_dispatcher;

#endif
