#include "server/http/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"

enum {
    QUEUE_LENGTH = 4096,
    CLIENTS_A_TURN = 64, /* so that newcomers cannot starve those who are in */
    PAUSE_MS = 25,
    SYSTEM_BACKLOG_BYTES = 256 << 10,
};

struct spx_listener {
    spx_client_fn on_client;
    void *user;
    int socket, port;
    int spare;  /* -1 while a client has its place */
    int client; /* accepted and not yet taken, or -1 */
    bool is_client_on_spare;
    uv_poll_t poll;
    uv_timer_t pause;
    int open_handles;
};

static void close_descriptor(int *fd) {
    if (*fd >= 0) {
        close(*fd);
    }
    *fd = -1;
}

/* ---- Accepting ---- */

static void keep_spare(spx_listener *listener) {
    if (listener->spare < 0) {
        listener->spare = fcntl(listener->socket, F_DUPFD_CLOEXEC, 0);
    }
}

/* Gives errno's value, or 0. */
static int accept_client(spx_listener *listener) {
    keep_spare(listener);
    listener->client = accept(listener->socket, NULL, NULL);
    listener->is_client_on_spare =
        listener->client < 0 && (errno == EMFILE || errno == ENFILE) && listener->spare >= 0;
    if (listener->is_client_on_spare) {
        close_descriptor(&listener->spare);
        listener->client = accept(listener->socket, NULL, NULL);
    }
    if (listener->client >= 0) {
        fcntl(listener->client, F_SETFD, FD_CLOEXEC);
        return 0;
    }
    int error = errno;
    keep_spare(listener);
    return error;
}

/* False if a client may be waiting whom it cannot take for now. */
static bool take_clients(spx_listener *listener) {
    for (int i = 0; i < CLIENTS_A_TURN; i++) {
        int error = listener->client < 0 ? accept_client(listener) : 0;
        if (error) {
            return error == EAGAIN || error == ECONNABORTED || error == EINTR;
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

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static spx_err parse_address(const char *host, int port, socket_address *out,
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

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

/* False with errno set. */
static bool start_listening(spx_listener *listener, socket_address address) {
    bool is_v6 = address.any.sa_family == AF_INET6;
    socklen_t size = is_v6 ? sizeof address.v6 : sizeof address.v4;
    int fd = listener->socket = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return false;
    }
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (is_v6) {
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    /* Clients' sockets inherit this. Without it the system takes megabytes for each, so that a slow
     * reader is sent stale news, and seems to stall while it works through them. */
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, SYSTEM_BACKLOG_BYTES);
    if (bind(fd, &address.any, size) < 0 || listen(fd, QUEUE_LENGTH) < 0 ||
        getsockname(fd, &address.any, &size) < 0) {
        return false;
    }
    listener->port = ntohs(is_v6 ? address.v6.sin6_port : address.v4.sin_port);
    return true;
}

spx_err spx_listener_open(uv_loop_t *loop, const char *host, int port, spx_client_fn on_client,
                          void *user, spx_listener **out, spx_problem *problem) {
    socket_address address;
    SPX_TRY(parse_address(host, port, &address, problem));
    spx_listener *listener = spx_alloc(1, sizeof *listener);
    if (!listener) {
        return spx_no_memory(problem);
    }
    *listener = (spx_listener){on_client, user, .spare = -1, .client = -1, .open_handles = 2};
    int result = start_listening(listener, address)
                     ? uv_poll_init_socket(loop, &listener->poll, listener->socket)
                     : uv_translate_sys_error(errno);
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
