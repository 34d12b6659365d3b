/* What is written to a client: the reply functions of http.h, and these two. Private to net. */
#ifndef SPX_NET_REPLY_H
#define SPX_NET_REPLY_H

#include "net/http.h"

/* Sends "100 Continue". */
void spx_reply_continue(spx_exchange *exchange);

/* Sends, ahead of time, a byte that leaves the reply as it would have been: one more of
 * "HTTP/1.1 ", or a leading zero of the next chunk's size. When those have run out it sends
 * nothing. False for a stream that has no such bytes. */
bool spx_reply_probe(spx_exchange *exchange);

#endif
