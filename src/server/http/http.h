/* An HTTP/1.1 server on a libuv loop. It knows nothing of scenes or routes.
 *
 * Everything here runs on the loop's thread, except that an exchange's request may be read from
 * any thread. A connection has one exchange at a time: pipelined requests wait their turn.
 * The application is never called from within a function of this header. It must ignore SIGPIPE. */
#ifndef SPX_HTTP_HTTP_H
#define SPX_HTTP_HTTP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "platform/libuv.h"

/* A body or a reply of up to this size needs no room in a budget. So whoever fills those, a dab, a
 * camera or a change of wind gets through. */
enum { SPX_SMALL_BODY_BYTES = 16 << 10, SPX_SMALL_REPLY_BYTES = 64 << 10 };

typedef struct spx_http_server spx_http_server;

/* One request and its reply. From on_request or on_fault until the application calls
 * spx_exchange_reply or spx_exchange_end, it stays valid, request and body too, even if the client
 * has left or the server is closing. What is sent to a client that has left is dropped. */
typedef struct spx_exchange spx_exchange;

typedef struct spx_http_request {
    const char *method;  /* "" where a fault came before it, and so for path and query */
    const char *path;    /* as sent, not percent-decoded */
    const char *query;   /* after the '?', or "" */
    const uint8_t *body; /* never NULL; empty in on_head and on_fault */
    size_t body_size;
} spx_http_request;

typedef struct spx_http_reply {
    int status;
    const char *content_type; /* or NULL */
    const char *headers;      /* further lines, each ending in CRLF; or NULL */
    const spx_bytes *body;    /* retained until written, never copied; or NULL */
} spx_http_reply;

typedef struct spx_http_def {
    const char *host;         /* an IPv4 or IPv6 address, or "localhost" */
    int port;                 /* 0 picks a free one */
    const char *spool_folder; /* large bodies wait in unlinked files here */
    size_t max_connections;
    size_t body_budget_bytes;  /* for all bodies held in memory; more gets SPX_ERR_OVERLOADED */
    size_t reply_budget_bytes; /* for all whole replies that wait for their readers */
    uint64_t idle_timeout_ms;  /* between requests */
    uint64_t head_timeout_ms;  /* for a whole head, from its first byte */
    uint64_t stall_timeout_ms; /* for a body that stops or trickles, or a reply that is not read */

    void *user;

    /* The head has arrived. Sets how large a body may follow, or refuses the request before any
     * "100 Continue" is sent. A refusal goes to on_fault. The exchange may only be read here, and
     * is not heard of again if the client leaves before its body is in. */
    spx_err (*on_head)(void *user, spx_exchange *exchange, size_t *out_max_body_bytes,
                       spx_problem *problem);

    /* The whole request has arrived. The application replies, now or later. */
    void (*on_request)(void *user, spx_exchange *exchange);

    /* The request is malformed, too large, too slow or refused. The application replies at once.
     * The connection is kept only if the whole request was read. A connection past the limit comes
     * here before any request. */
    void (*on_fault)(void *user, spx_exchange *exchange, const spx_problem *problem);
} spx_http_def;

spx_http_def spx_http_defaults(void);

/* On failure, run the loop once more before closing it. */
spx_err spx_http_listen(uv_loop_t *loop, const spx_http_def *def, spx_http_server **out,
                        spx_problem *problem);
int spx_http_port(const spx_http_server *server);

/* Stops accepting, and closes each connection as soon as the application has no exchange on it
 * and its last reply is written, or has had two seconds to be. The server frees itself after the
 * last. */
void spx_http_close(spx_http_server *server);

const spx_http_request *spx_exchange_request(const spx_exchange *exchange);

/* The header's value, whatever the case of its name; NULL if absent. Repeats are joined by ", ".
 * Host is that of the target, if the target is a whole URL. */
const char *spx_exchange_header(const spx_exchange *exchange, const char *name);

/* Ask this just before a whole reply that may be refused. If the budget has no room for it, readers
 * that have stalled for a second are dropped, and if that is not enough the answer is
 * SPX_ERR_OVERLOADED. A reply of any size fits while no other waits. */
spx_err spx_exchange_make_room(spx_exchange *exchange, size_t reply_bytes, spx_problem *problem);

/* Sends a whole reply and ends the exchange. Adds Date, Content-Length (not for 204 and 304) and
 * Connection, and leaves the body out for HEAD. */
void spx_exchange_reply(spx_exchange *exchange, const spx_http_reply *reply);

/* A reply of unknown length: its head (reply->body is unused), pieces, and an end.
 * Pieces are retained, never copied. For HEAD they are dropped, and on_gone follows the head. */
void spx_exchange_begin(spx_exchange *exchange, const spx_http_reply *reply);
void spx_exchange_send(spx_exchange *exchange, const spx_bytes *piece);
void spx_exchange_end(spx_exchange *exchange);

/* In place of the end, for a reply that failed midway: resets the connection, so that no client
 * takes the part for the whole. */
void spx_exchange_abort(spx_exchange *exchange);

/* Bytes sent that the socket has not yet taken; 0 once the client has left. Only the application
 * bounds it. A backlog that does not move for stall_timeout_ms drops the client. */
size_t spx_exchange_backlog(const spx_exchange *exchange);

/* Neither is called from within a function of this header, nor after the exchange has ended.
 * Either may be NULL, and either may end the exchange.
 *
 * A client that only ends its sending half has not left, and gets its replies. To tell it from
 * one that closed its socket, the server sends single bytes that the reply would start with
 * anyway, which a closed socket answers with a reset. So on_gone comes about 75 ms after a close.
 * A stream to an HTTP/1.0 client has no such bytes: there, a half-close counts as leaving. */
typedef struct spx_exchange_watcher {
    void *user;
    void (*on_gone)(void *user);    /* the client has left, even before the watch; once at most */
    void (*on_drained)(void *user); /* there was a backlog, and it has fallen to 0 */
} spx_exchange_watcher;

void spx_exchange_watch(spx_exchange *exchange, spx_exchange_watcher watcher);

#endif
