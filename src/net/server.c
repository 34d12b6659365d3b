#include "net/server.h"

#include <assert.h>
#include <string.h>

#include "base/limits.h"
#include "base/meter.h"
#include "net/connection.h"

enum { LISTEN_BACKLOG = 4096, ACCEPT_RETRY_MS = 100 };

spx_http_def spx_http_defaults(void) {
    return (spx_http_def){
        .host = "127.0.0.1",
        .spool_folder = "/var/tmp", /* /tmp is often in memory */
        .max_connections = SPX_MAX_CONNECTIONS,
        .body_budget_bytes = (size_t)16 * SPX_MAX_JSON_BYTES,
        .idle_timeout_ms = 75000, /* outlasts a proxy's usual 60 s, so that it closes first */
        .head_timeout_ms = 30000,
        .stall_timeout_ms = (uint64_t)SPX_MAX_READER_STALL_S * 1000,
    };
}

/* ---- Closing ---- */

static void on_handle_closed(uv_handle_t *handle) {
    spx_http_server *server = handle->data;
    if (--server->open_handles == 0) {
        spx_buffer_free(&server->reply_head);
        spx_free(server->spool_folder);
        spx_free(server);
    }
}

static void finish_if_deserted(spx_http_server *server) {
    if (server->closing && !server->seats) {
        uv_close((uv_handle_t *)&server->waker, on_handle_closed);
    }
}

void spx_http_close(spx_http_server *server) {
    assert(!server->closing);
    server->closing = true;
    uv_close((uv_handle_t *)&server->listener, on_handle_closed);
    uv_close((uv_handle_t *)&server->accept_retry, on_handle_closed);
    for (spx_seat *seat = server->seats; seat; seat = seat->next) {
        spx_server_wake(server, seat);
    }
    finish_if_deserted(server);
}

/* ---- Seats ---- */

void spx_server_join(spx_http_server *server, spx_seat *seat) {
    seat->surplus = server->admitted_count >= server->def.max_connections;
    ++*(seat->surplus ? &server->surplus_count : &server->admitted_count);
    seat->next = server->seats;
    if (seat->next) {
        seat->next->previous = seat;
    }
    server->seats = seat;
    spx_meter_add(SPX_METER_CONNECTIONS, 1);
    spx_meter_add(SPX_METER_ACCEPTED_CONNECTIONS, 1);
}

void spx_server_leave(spx_http_server *server, spx_seat *seat) {
    assert(!seat->woken);
    spx_meter_add(SPX_METER_CONNECTIONS, -1);
    --*(seat->surplus ? &server->surplus_count : &server->admitted_count);
    *(seat->previous ? &seat->previous->next : &server->seats) = seat->next;
    if (seat->next) {
        seat->next->previous = seat->previous;
    }
    finish_if_deserted(server);
}

/* Seats woken meanwhile wait for the next turn of the loop, so none can starve the sockets. */
static void run_woken(uv_idle_t *waker) {
    spx_http_server *server = waker->data;
    spx_seat *seat = server->first_woken;
    server->first_woken = server->last_woken = NULL;
    uv_idle_stop(waker);
    while (seat) {
        spx_seat *next = seat->next_woken;
        seat->woken = false;
        spx_connection_run(seat->connection);
        seat = next;
    }
}

void spx_server_wake(spx_http_server *server, spx_seat *seat) {
    if (seat->woken) {
        return;
    }
    seat->woken = true;
    seat->next_woken = NULL;
    *(server->last_woken ? &server->last_woken->next_woken : &server->first_woken) = seat;
    server->last_woken = seat;
    uv_idle_start(&server->waker, run_woken);
}

/* ---- Listening ---- */

/* libuv offers no further client until this one is taken, so a lack of memory means a retry. */
static void accept_client(uv_timer_t *accept_retry) {
    if (!spx_connection_accept(accept_retry->data)) {
        uv_timer_start(accept_retry, accept_client, ACCEPT_RETRY_MS, 0);
    }
}

static void on_client(uv_stream_t *listener, int status) {
    spx_http_server *server = listener->data;
    if (status == 0) {
        accept_client(&server->accept_retry);
    }
}

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static spx_err parse_address(const spx_http_def *def, socket_address *out, spx_problem *problem) {
    if (def->port < 0 || def->port > UINT16_MAX) {
        return SPX_FAIL(problem, INVALID_VALUE, "There is no port %d. Give one from 0 to 65535.",
                        def->port);
    }
    const char *host = strcmp(def->host, "localhost") == 0 ? "127.0.0.1" : def->host;
    if (uv_ip4_addr(host, def->port, &out->v4) < 0 && uv_ip6_addr(host, def->port, &out->v6) < 0) {
        return SPX_FAIL(problem, INVALID_VALUE,
                        "Cannot listen on '%.64s'. Give an IPv4 or IPv6 address, or 'localhost'.",
                        host);
    }
    return SPX_OK;
}

static spx_err start_listening(spx_http_server *server, socket_address address,
                               spx_problem *problem) {
    int size = sizeof address;
    int result = uv_tcp_bind(&server->listener, &address.any, 0);
    if (result == 0) {
        result = uv_listen((uv_stream_t *)&server->listener, LISTEN_BACKLOG, on_client);
    }
    if (result == 0) {
        result = uv_tcp_getsockname(&server->listener, &address.any, &size);
    }
    if (result < 0) {
        return SPX_FAIL(problem, SYSTEM, "Cannot listen on %s port %d: %s. %s", server->def.host,
                        server->def.port, uv_strerror(result),
                        result == UV_EADDRINUSE ? "Stop what listens there, or choose another port."
                                                : "Choose another address or port.");
    }
    bool is_v6 = address.any.sa_family == AF_INET6;
    server->port = ntohs(is_v6 ? address.v6.sin6_port : address.v4.sin_port);
    return SPX_OK;
}

static spx_http_server *new_server(uv_loop_t *loop, const spx_http_def *def) {
    spx_http_server *server = spx_alloc(1, sizeof *server);
    char *spool_folder = spx_duplicate(def->spool_folder);
    if (!server || !spool_folder) {
        spx_free(server);
        spx_free(spool_folder);
        return NULL;
    }
    server->def = *def;
    server->loop = loop;
    server->spool_folder = spool_folder;
    server->bodies = (spx_body_store){loop, spool_folder, def->body_budget_bytes};
    uv_tcp_init(loop, &server->listener);
    uv_idle_init(loop, &server->waker);
    uv_timer_init(loop, &server->accept_retry);
    server->listener.data = server->waker.data = server->accept_retry.data = server;
    server->open_handles = 3;
    return server;
}

spx_err spx_http_listen(uv_loop_t *loop, const spx_http_def *def, spx_http_server **out,
                        spx_problem *problem) {
    assert(def->host && def->spool_folder && def->on_head && def->on_request && def->on_fault);
    *out = NULL;
    socket_address address;
    SPX_TRY(parse_address(def, &address, problem));
    spx_http_server *server = new_server(loop, def);
    if (!server) {
        return spx_no_memory(problem);
    }
    spx_err err = start_listening(server, address, problem);
    if (err) {
        spx_http_close(server);
        return err;
    }
    *out = server;
    return SPX_OK;
}

int spx_http_port(const spx_http_server *server) {
    return server->port;
}
