/* One client's socket, from accept to close: when to read, what to wait for, and for how long.
 * Private to this folder.
 *
 * Invariants:
 * - The application is called only from a connection's own turn, which starts at the loop. What
 *   happens elsewhere (a reply, a finished write) changes state and wakes the connection. So
 *   nothing recurses, and nothing is freed under a caller.
 * - A request is begun only once the socket has taken all of the reply before it. So a connection
 *   holds one request, one reply, and at most about one read of what comes next. */
#ifndef SPX_HTTP_CONNECTION_H
#define SPX_HTTP_CONNECTION_H

#include "server/http/output.h"
#include "server/http/server.h"

typedef enum spx_phase {
    SPX_PHASE_IDLE,      /* between requests */
    SPX_PHASE_EXCHANGE,  /* the exchange's stage says more */
    SPX_PHASE_FLUSHING,  /* the exchange has ended, and its reply is still being written */
    SPX_PHASE_LINGERING, /* all is written, and the client should close first */
    SPX_PHASE_CLOSED,    /* the application may still hold the exchange */
} spx_phase;

struct spx_connection {
    spx_http_server *server;
    spx_server_slot slot;
    uv_tcp_t socket;
    uv_timer_t timer;
    uv_shutdown_t shutdown;
    int open_handles;

    spx_phase phase;
    spx_exchange *exchange;
    spx_output output;

    spx_buffer unread; /* read before it could be used */
    size_t unread_start;

    bool in_turn, reading;
    bool input_ended; /* the client has closed its socket, or only its sending half */
    bool last_reply;  /* no further request will be read, so input is dropped */

    size_t waiting_reply_bytes; /* its share of the budget for replies, while it is flushing */

    uint64_t phase_start_ms, last_read_ms;
    uint64_t close_by_ms;             /* whatever else happens */
    uint64_t probe_ms, probe_wait_ms; /* the next probe, and the wait before it */
    uint64_t timer_ms;                /* when the timer fires, which may be too early */
};

/* As spx_client_fn. */
bool spx_connection_open(spx_http_server *server, int socket, bool is_on_spare);

/* Sets its share of the budget for replies. */
void spx_connection_charge(spx_connection *connection, size_t reply_bytes);

/* Takes a turn, which may free the connection. */
void spx_connection_run(spx_connection *connection);

/* Asks for a turn. */
void spx_connection_wake(spx_connection *connection);

/* The application has ended the exchange. Frees it. */
void spx_connection_end_exchange(spx_connection *connection);

#endif
