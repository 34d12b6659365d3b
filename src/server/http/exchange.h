/* One request, from its first byte until the application has answered it. Private to this folder.
 * The functions that take the request further call the application, which may end the exchange:
 * do not use it after them. */
#ifndef SPX_HTTP_EXCHANGE_H
#define SPX_HTTP_EXCHANGE_H

#include "server/http/connection.h"
#include "server/http/parser.h"
#include "server/http/websocket.h"

typedef enum spx_stage {
    SPX_STAGE_HEAD,
    SPX_STAGE_BODY,
    SPX_STAGE_STORING, /* all has arrived, but not all is on disk */
    SPX_STAGE_HELD,    /* by the application */
} spx_stage;

/* How the pieces of a stream are sent. */
typedef enum spx_framing {
    SPX_FRAMING_NOT_BEGUN,
    SPX_FRAMING_CHUNKED,
    SPX_FRAMING_UNTIL_CLOSE,
    SPX_FRAMING_NO_BODY,
    SPX_FRAMING_WEBSOCKET,
} spx_framing;

struct spx_exchange {
    spx_connection *connection;
    spx_stage stage;
    spx_parser parser;
    spx_body body;
    spx_http_request request;

    /* Each byte of the body buys its sender a millisecond, though none in advance. This is the time
     * that is paid for, and the body times out when that is a stall timeout ago. */
    uint64_t body_paid_ms;

    spx_framing framing;
    spx_websocket *websocket; /* with that framing */
    size_t sent_ahead; /* bytes of the status line or next chunk size that probes have sent */

    spx_exchange_watcher watcher;
    bool gone, told_gone;
    bool had_backlog; /* since on_drained was last due */
};

/* NULL when memory is short. */
spx_exchange *spx_exchange_new(spx_connection *connection);
void spx_exchange_free(spx_exchange *exchange);

bool spx_exchange_wants_input(const spx_exchange *exchange);

/* Returns how many bytes it used. */
size_t spx_exchange_receive(spx_exchange *exchange, const char *data, size_t size);

/* Each ends an unfinished request with a fault: the client stopped sending, it was too slow, or
 * there is no connection or no descriptor for it. */
void spx_exchange_cut_short(spx_exchange *exchange);
void spx_exchange_time_out(spx_exchange *exchange);
void spx_exchange_turn_away(spx_exchange *exchange, bool lacks_descriptor);

/* Acts on what the disk or the socket has done meanwhile. */
void spx_exchange_attend(spx_exchange *exchange);

/* Whether the watcher has yet to be told something. */
bool spx_exchange_has_news(const spx_exchange *exchange);

#endif
