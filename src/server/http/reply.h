/* What is written to a client: the reply functions of http.h, and these. Private to this folder. */
#ifndef SPX_HTTP_REPLY_H
#define SPX_HTTP_REPLY_H

#include "server/http/http.h"
#include "server/http/output.h"

/* Writes, and sees that a backlog or a failure is attended to. */
void spx_reply_write(spx_exchange *exchange, spx_frame frame);

/* Sends "101 Switching Protocols", after which pieces are WebSocket messages. */
void spx_reply_switch(spx_exchange *exchange, const char *headers);

/* Sends "100 Continue". */
void spx_reply_continue(spx_exchange *exchange);

/* Sends, ahead of time, a byte that leaves the reply as it would have been: one more of
 * "HTTP/1.1 ", or a leading zero of the next chunk's size. When those have run out it sends
 * nothing. False for a stream that has no such bytes. */
bool spx_reply_probe(spx_exchange *exchange);

#endif
