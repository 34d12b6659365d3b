/* Long polls: requests for the wind that wait for its next revision. They hold a timer and no
 * thread. For the loop's thread, except spx_poll_ask. */
#ifndef SPX_HANDLERS_WIND_LONG_POLL_H
#define SPX_HANDLERS_WIND_LONG_POLL_H

#include "server/calls/call.h"

typedef struct spx_polls {
    uv_loop_t *loop;

    /* Zero at first. */
    struct spx_poll *first;
    bool is_stopped;
} spx_polls;

/* For a handler: has the call answered once the wind of call->room is not at this revision, or at
 * the timeout. */
spx_err spx_poll_ask(spx_call *call, uint64_t revision, double timeout_s);

/* Some wind has changed or gone. */
void spx_polls_update(spx_polls *polls);

/* Answers every poll as if it had timed out. */
void spx_polls_stop(spx_polls *polls);

#endif
