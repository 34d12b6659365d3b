/* The subscribers to scenes' wind and changes, over Server-Sent Events or WebSocket. For the loop's
 * thread.
 *
 * Nothing is queued for a subscriber. Each has only a place in its scene's feed, and is brought up
 * to date whenever its socket has room. So a slow one costs bounded memory, skips to the newest
 * wind, and is told to resync once the feed has passed it by. */
#ifndef SPX_HANDLERS_WIND_STREAM_H
#define SPX_HANDLERS_WIND_STREAM_H

#include "server/calls/call.h"

typedef struct spx_streams spx_streams;

/* NULL when memory is short. */
spx_streams *spx_streams_new(uv_loop_t *loop, spx_clock clock, uint64_t heartbeat_ms);

/* Some open scene or room has changed or gone. */
void spx_streams_update(spx_streams *streams);

/* Ends every stream. Free it once the loop has run out. Both take NULL. */
void spx_streams_stop(spx_streams *streams);
void spx_streams_free(spx_streams *streams);

#endif
