/* HTTP transfers that run side by side on one thread. Nothing else knows of libcurl. */
#ifndef SPX_CLIENT_HTTP_H
#define SPX_CLIENT_HTTP_H

#include "abi.h"
#include "core/base/buffer.h"
#include "platform/steady_clock.h"

typedef struct spx_http spx_http;

typedef struct spx_transfer_def {
    const char *method, *url;
    const char *json; /* the body, or NULL */
    double timeout_s; /* it fails after this much silence */
    bool is_once;     /* it must never be sent twice, as it may be on a stale connection */
} spx_transfer_def;

typedef enum spx_transfer_state { SPX_IDLE, SPX_RUNNING, SPX_DONE } spx_transfer_state;

/* Zeroed is idle. It must not move while it runs. */
typedef struct spx_transfer {
    spx_transfer_state state;
    uint32_t status; /* 0 until the reply starts, and again if it fails */
    spx_buffer body; /* so far; its reader may take from the front */
    char failure[320];
    double started_s, last_byte_s, timeout_s;
    bool has_socket;    /* it has opened one of its own */
    bool is_looking_up; /* its name lookup has begun, and it has no socket yet */
    void *handle;
    struct spx_transfer *next;
} spx_transfer;

/* `token` may be NULL. Close it with no transfer running. */
spx_result_t spx_http_open(const char *token, spx_http **out);
void spx_http_close(spx_http *http);

/* The transfer is idle. If it cannot start, it is done at once, with its failure. */
void spx_http_start(spx_http *http, spx_transfer *transfer, const spx_transfer_def *def);

/* Makes it idle, from any state. */
void spx_http_reset(spx_http *http, spx_transfer *transfer);

/* Moves every transfer on, after waiting for a socket, spx_http_wake, or this time by spx_uptime_s.
 */
void spx_http_run(spx_http *http, double until_s);

/* The one call that any thread may make. */
void spx_http_wake(spx_http *http);

#endif
