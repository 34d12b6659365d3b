/* Replies that are too long to hold, made a piece at a time as the client reads them.
 *
 * A download has a thread only while it makes a piece, and makes none while its client is more than
 * the limit reader_backlog_bytes behind. If its first piece fails, the reply is that problem. If a
 * later one does, the connection is reset, so that the part cannot pass for the whole. */
#ifndef SPX_CALLS_DOWNLOAD_H
#define SPX_CALLS_DOWNLOAD_H

#include "server/calls/call.h"

typedef struct spx_download {
    /* In the route's pool: appends the next piece to call->out, or nothing at the end. */
    spx_err (*next)(spx_call *call, void *user);
    void (*free)(void *user);
    void *user;
    const char *content_type;
    const char *extension; /* of the file's name, which is otherwise the scene's */
} spx_download;

/* Those in progress. For the loop's thread. Zeroed is empty. */
typedef struct spx_downloads {
    spx_call *calls[SPX_MAX_EXPORTS];
} spx_downloads;

/* A handler that succeeds may set call->download. The API then calls this each time that the call
 * comes back to the loop, and it frees the call in the end. */
void spx_download_advance(spx_call *call);

/* Cuts off those that wait for their clients. The rest end when they come back. */
void spx_downloads_stop(spx_downloads *downloads);

#endif
