/* What a client's thread does: set the clock, follow the stream, send the caller's requests, and
 * begin again after any fault. It never resumes a stream: each one opens with a resync, and the
 * view's hashes see to it that only what has changed is fetched again. */
#ifndef SPX_CLIENT_SESSION_H
#define SPX_CLIENT_SESSION_H

#include "core/base/sse.h"
#include "transport/fetcher.h"

/* The caller sets `remote` and the fetcher's view. All else starts as zero. */
typedef struct spx_session {
    spx_remote remote;
    spx_fetcher fetcher;

    spx_transfer ping;
    unsigned ping_count; /* since the last fault */
    double next_ping_s;
    unsigned failure_count; /* since a connection last lasted beyond its first pings */
    uint32_t told_status;   /* of the fault that the caller was last told of */
    bool has_told_fault;

    spx_transfer stream;
    spx_sse_reader events;
    bool is_connected; /* the stream's first resync has come */

    spx_transfer request_transfer;
    spx_mailbox_item *request; /* the one being sent, or NULL */
} spx_session;

/* Does what is due, and then waits for more to do, or for spx_http_wake. */
void spx_session_step(spx_session *session);

/* Ends every transfer. */
void spx_session_end(spx_session *session);

#endif
