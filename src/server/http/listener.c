#include "server/http/listener.h"

#include <string.h>

#include "core/base/memory.h"
#include "platform/sockets.h"

enum {
    CLIENTS_A_TURN = 64, /* so that newcomers cannot starve those who are in */
    PAUSE_MS = 25,
};

struct spx_listener {
    spx_client_fn on_client;
    void *user;
    int socket, port;
    int spare;  /* negative while a client has its place */
    int client; /* accepted and not yet taken, or negative */
    bool is_client_on_spare;
    uv_poll_t poll;
    uv_timer_t pause;
    int open_handles;
};

static void close_descriptor(int *fd) {
    spx_socket_close(*fd);
    *fd = -1;
}

/* ---- Accepting ---- */

static void keep_spare(spx_listener *listener) {
    if (listener->spare < 0) {
        listener->spare = spx_socket_spare(listener->socket);
    }
}

/* Gives libuv's code for the error, or 0. */
static int accept_client(spx_listener *listener) {
    keep_spare(listener);
    listener->client = spx_socket_accept(listener->socket);
    listener->is_client_on_spare =
        (listener->client == UV_EMFILE || listener->client == UV_ENFILE) && listener->spare >= 0;
    if (listener->is_client_on_spare) {
        close_descriptor(&listener->spare);
        listener->client = spx_socket_accept(listener->socket);
    }
    if (listener->client >= 0) {
        return 0;
    }
    keep_spare(listener);
    return listener->client;
}

/* False if a client may be waiting whom it cannot take for now. */
static bool take_clients(spx_listener *listener) {
    for (int i = 0; i < CLIENTS_A_TURN; i++) {
        int error = listener->client < 0 ? accept_client(listener) : 0;
        if (error) {
            return error == UV_EAGAIN || error == UV_ECONNABORTED || error == UV_EINTR;
        }
        if (!listener->on_client(listener->user, listener->client, listener->is_client_on_spare)) {
            return false;
        }
        listener->client = -1;
    }
    return true;
}

static void on_pause_over(uv_timer_t *pause);

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)events;
    spx_listener *listener = poll->data;
    if (status < 0 || !take_clients(listener)) {
        uv_poll_stop(poll);
        uv_timer_start(&listener->pause, on_pause_over, PAUSE_MS, 0);
    }
}

static void on_pause_over(uv_timer_t *pause) {
    spx_listener *listener = pause->data;
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
    on_readable(&listener->poll, 0, UV_READABLE);
}

/* ---- Opening and closing ---- */

static spx_err parse_address(const char *host, int port, spx_socket_address *out,
                             spx_problem *problem) {
    if (port < 0 || port > UINT16_MAX) {
        return SPX_FAIL(problem, INVALID_VALUE, "There is no port %d. Give one from 0 to 65535.",
                        port);
    }
    host = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    if (uv_ip4_addr(host, port, &out->v4) < 0 && uv_ip6_addr(host, port, &out->v6) < 0) {
        return SPX_FAIL(problem, INVALID_VALUE,
                        "Cannot listen on '%.64s'. Give an IPv4 or IPv6 address, or 'localhost'.",
                        host);
    }
    return SPX_OK;
}

spx_err spx_listener_open(uv_loop_t *loop, const char *host, int port, spx_client_fn on_client,
                          void *user, spx_listener **out, spx_problem *problem) {
    spx_socket_address address;
    SPX_TRY(parse_address(host, port, &address, problem));
    spx_listener *listener = spx_alloc(1, sizeof *listener);
    if (!listener) {
        return spx_no_memory(problem);
    }
    *listener = (spx_listener){on_client, user, .spare = -1, .client = -1, .open_handles = 2};
    listener->socket = spx_socket_listen(address, &listener->port);
    int result = listener->socket < 0
                     ? listener->socket
                     : uv_poll_init_socket(loop, &listener->poll, listener->socket);
    if (result < 0) {
        close_descriptor(&listener->socket);
        spx_free(listener);
        return SPX_FAIL(problem, SYSTEM, "Cannot listen on %s port %d: %s. %s", host, port,
                        uv_strerror(result),
                        result == UV_EADDRINUSE ? "Stop what listens there, or choose another port."
                                                : "Choose another address or port.");
    }
    keep_spare(listener);
    uv_timer_init(loop, &listener->pause);
    listener->poll.data = listener->pause.data = listener;
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
    *out = listener;
    return SPX_OK;
}

int spx_listener_port(const spx_listener *listener) {
    return listener->port;
}

static void on_handle_closed(uv_handle_t *handle) {
    spx_listener *listener = handle->data;
    if (--listener->open_handles == 0) {
        spx_free(listener);
    }
}

void spx_listener_close(spx_listener *listener) {
    if (listener) {
        uv_close((uv_handle_t *)&listener->poll, on_handle_closed);
        uv_close((uv_handle_t *)&listener->pause, on_handle_closed);
        close_descriptor(&listener->client);
        close_descriptor(&listener->spare);
        close_descriptor(&listener->socket);
    }
}
