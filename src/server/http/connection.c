#include "server/http/connection.h"

#include "core/base/exact.h"
#include "core/base/limits.h"
#include "platform/sockets.h"
#include "server/http/exchange.h"
#include "server/http/reply.h"
#include "server/metrics/meter.h"

#define NEVER UINT64_MAX

enum {
    LINGER_SILENCE_MS = 5000,
    LINGER_TOTAL_MS = 30000,
    CLOSING_GRACE_MS = 2000,
    FIRST_PROBE_MS = 25,
    SLOWEST_PROBE_MS = 4000,
    KEEPALIVE_S = 60,
    MIN_LINGERING_SURPLUS = 16,
    MAX_LINGERING_SURPLUS = 128,
    STALL_CHECKS = 4, /* in each stall timeout */
};

static uint64_t now_ms(const spx_connection *connection) {
    return uv_now(connection->server->loop);
}

static uint64_t later(uint64_t start_ms, uint64_t wait_ms) {
    return wait_ms > NEVER - start_ms ? NEVER : start_ms + wait_ms;
}

void spx_connection_charge(spx_connection *connection, size_t reply_bytes) {
    connection->server->waiting_reply_bytes += reply_bytes - connection->waiting_reply_bytes;
    connection->waiting_reply_bytes = reply_bytes;
}

static void enter(spx_connection *connection, spx_phase phase) {
    if (phase != SPX_PHASE_FLUSHING) {
        spx_connection_charge(connection, 0);
    }
    connection->phase = phase;
    connection->phase_start_ms = now_ms(connection);
}

static bool is_held(const spx_connection *connection) {
    return connection->exchange && connection->exchange->stage == SPX_STAGE_HELD;
}

void spx_connection_wake(spx_connection *connection) {
    if (!connection->in_turn) {
        spx_server_wake(connection->server, &connection->slot);
    }
}

static void on_output_settled(void *connection) {
    spx_connection_wake(connection);
}

/* ---- Closing ---- */

static void on_handle_closed(uv_handle_t *handle) {
    spx_connection *connection = handle->data;
    if (--connection->open_handles == 0) {
        spx_connection_wake(connection);
    }
}

/* With a reply cut short it resets: that frees the kernel's buffers, and a client that reads up
 * to the close cannot take the part for the whole. */
static void close_now(spx_connection *connection) {
    if (connection->phase == SPX_PHASE_CLOSED) {
        return;
    }
    bool cut_short = connection->output.failed || connection->output.queued_writes > 0;
    if (!cut_short || uv_tcp_close_reset(&connection->socket, on_handle_closed) < 0) {
        uv_close((uv_handle_t *)&connection->socket, on_handle_closed);
    }
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
    enter(connection, SPX_PHASE_CLOSED);
    connection->output.failed = true;
    spx_buffer_free(&connection->unread);
    if (is_held(connection)) {
        connection->exchange->gone = true;
    } else if (connection->exchange) {
        spx_connection_end_exchange(connection);
    }
}

static void close_within(spx_connection *connection, uint64_t wait_ms) {
    connection->close_by_ms = SPX_MIN(connection->close_by_ms, now_ms(connection) + wait_ms);
}

static void on_shutdown(uv_shutdown_t *request, int status) {
    (void)request;
    (void)status; /* a read fails too */
}

/* Whether those who have been turned away hold more descriptors than can be spared. */
static bool is_crowded(const spx_http_server *server) {
    size_t share = SPX_MIN(server->def.max_connections / 8, (size_t)MAX_LINGERING_SURPLUS);
    return server->surplus_count > SPX_MAX(share, (size_t)MIN_LINGERING_SURPLUS);
}

/* Closing a socket that still receives sends a reset, which can destroy the reply before the
 * client has read it. So we end our half, and drop input until the client ends its own. */
static void linger(spx_connection *connection) {
    if ((connection->slot.surplus && is_crowded(connection->server)) ||
        uv_shutdown(&connection->shutdown, (uv_stream_t *)&connection->socket, on_shutdown) < 0) {
        close_now(connection);
        return;
    }
    enter(connection, SPX_PHASE_LINGERING);
    close_within(connection, LINGER_TOTAL_MS);
}

static void heed_server_closing(spx_connection *connection) {
    connection->last_reply = true;
    if (is_held(connection)) {
        return;
    }
    if (connection->phase == SPX_PHASE_FLUSHING || connection->phase == SPX_PHASE_LINGERING) {
        close_within(connection, CLOSING_GRACE_MS);
    } else {
        close_now(connection);
    }
}

/* ---- Requests ---- */

static void begin_exchange(spx_connection *connection) {
    connection->exchange = spx_exchange_new(connection);
    if (connection->exchange) {
        enter(connection, SPX_PHASE_EXCHANGE);
    } else {
        close_now(connection);
    }
}

void spx_connection_end_exchange(spx_connection *connection) {
    spx_exchange_free(connection->exchange);
    connection->exchange = NULL;
    connection->probe_ms = NEVER;
    if (connection->phase != SPX_PHASE_CLOSED) {
        enter(connection, SPX_PHASE_FLUSHING);
    }
    spx_connection_wake(connection);
}

/* Moves on from a phase that is over. */
static void settle(spx_connection *connection) {
    if (connection->output.failed) {
        close_now(connection);
    }
    if (connection->server->closing) {
        heed_server_closing(connection);
    }
    if (connection->phase == SPX_PHASE_FLUSHING && connection->output.queued_writes == 0) {
        if (connection->last_reply) {
            linger(connection);
        } else {
            enter(connection, SPX_PHASE_IDLE);
        }
    }
}

static bool wants_input(const spx_connection *connection) {
    return connection->phase == SPX_PHASE_IDLE ||
           (connection->exchange && (spx_exchange_wants_input(connection->exchange) ||
                                     spx_websocket_wants_input(connection->exchange)));
}

/* Works through as many requests as can be answered now. Returns the bytes used. */
static size_t consume(spx_connection *connection, const char *data, size_t size) {
    size_t used = 0;
    while (used < size && wants_input(connection)) {
        spx_exchange *exchange = connection->exchange;
        if (exchange) {
            used += exchange->websocket ? spx_websocket_receive(exchange, data + used, size - used)
                                        : spx_exchange_receive(exchange, data + used, size - used);
            settle(connection);
        } else if (data[used] == '\r' || data[used] == '\n') {
            used++; /* some clients end a body with a spare CRLF */
        } else {
            begin_exchange(connection);
        }
    }
    return used;
}

/* The buffer is set aside meanwhile, since closing frees the connection's. */
static void consume_unread(spx_connection *connection) {
    spx_buffer unread = connection->unread;
    connection->unread = (spx_buffer){0};
    size_t start = connection->unread_start;
    start += consume(connection, spx_buffer_text(&unread) + start, unread.size - start);
    if (start == unread.size || connection->last_reply || connection->phase == SPX_PHASE_CLOSED) {
        spx_buffer_free(&unread);
        start = 0;
    }
    connection->unread = unread;
    connection->unread_start = start;
}

static void heed_input_end(spx_connection *connection) {
    if (connection->exchange && spx_exchange_wants_input(connection->exchange)) {
        spx_exchange_cut_short(connection->exchange);
        settle(connection);
    }
    if (connection->phase == SPX_PHASE_IDLE || connection->phase == SPX_PHASE_LINGERING ||
        (connection->exchange && connection->exchange->websocket)) {
        close_now(connection);
    }
}

/* ---- Time ---- */

static uint64_t phase_deadline_ms(const spx_connection *connection) {
    const spx_http_def *def = &connection->server->def;
    const spx_exchange *exchange = connection->exchange;
    if (connection->phase == SPX_PHASE_IDLE) {
        return later(connection->phase_start_ms, def->idle_timeout_ms);
    }
    if (connection->phase == SPX_PHASE_LINGERING) {
        return SPX_MAX(connection->phase_start_ms, connection->last_read_ms) + LINGER_SILENCE_MS;
    }
    if (!exchange || !spx_exchange_wants_input(exchange)) {
        return NEVER;
    }
    return exchange->stage == SPX_STAGE_HEAD
               ? later(connection->phase_start_ms, def->head_timeout_ms)
               : later(exchange->body_paid_ms, def->stall_timeout_ms);
}

/* Once reading has stopped, only a write can tell a client that waits from one that has left:
 * a closed socket answers it with a reset, which the next probe finds. */
static void probe(spx_connection *connection) {
    if (spx_socket_has_failed(&connection->socket) || !spx_reply_probe(connection->exchange)) {
        close_now(connection);
        return;
    }
    connection->probe_wait_ms = SPX_MIN(2 * connection->probe_wait_ms, SLOWEST_PROBE_MS);
    connection->probe_ms = now_ms(connection) + connection->probe_wait_ms;
}

static void heed_deadlines(spx_connection *connection) {
    uint64_t now = now_ms(connection);
    uint64_t stalled_ms = spx_output_stalled_ms(&connection->output);
    if (now >= connection->close_by_ms ||
        (stalled_ms > 0 && stalled_ms >= connection->server->def.stall_timeout_ms)) {
        close_now(connection);
    } else if (now >= phase_deadline_ms(connection)) {
        if (connection->exchange) {
            spx_exchange_time_out(connection->exchange);
        } else {
            close_now(connection);
        }
    } else if (now >= connection->probe_ms) {
        probe(connection);
    }
}

static void on_timer(uv_timer_t *timer) {
    spx_connection *connection = timer->data;
    connection->timer_ms = NEVER;
    connection->in_turn = true;
    heed_deadlines(connection);
    spx_connection_run(connection);
}

/* The timer is only ever brought forward, so a busy connection seldom touches it. */
static void update_timer(spx_connection *connection) {
    uint64_t now = now_ms(connection);
    if (!is_held(connection) || connection->reading) {
        connection->probe_ms = NEVER;
    } else if (connection->probe_ms == NEVER) {
        connection->probe_wait_ms = FIRST_PROBE_MS;
        connection->probe_ms = now + FIRST_PROBE_MS;
    }
    uint64_t due_ms = phase_deadline_ms(connection);
    due_ms = SPX_MIN(due_ms, SPX_MIN(connection->close_by_ms, connection->probe_ms));
    if (connection->output.queued_writes > 0) {
        uint64_t check_ms = now + connection->server->def.stall_timeout_ms / STALL_CHECKS;
        due_ms = SPX_MIN(due_ms, check_ms);
    }
    if (due_ms < connection->timer_ms) {
        connection->timer_ms = due_ms;
        uv_timer_start(&connection->timer, on_timer, due_ms > now ? due_ms - now : 1, 0);
    }
}

/* ---- Reading ---- */

static void lend_read_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *out) {
    (void)suggested;
    spx_connection *connection = socket->data;
    *out = uv_buf_init(connection->server->read_buffer, SPX_READ_BYTES);
}

static void take_input(spx_connection *connection, const char *data, size_t size) {
    connection->last_read_ms = now_ms(connection);
    size_t used = connection->unread.size ? 0 : consume(connection, data, size);
    if (used < size && !connection->last_reply && connection->phase != SPX_PHASE_CLOSED) {
        spx_buffer_add(&connection->unread, data + used, size - used);
    }
    if (connection->unread.failed) {
        close_now(connection);
    }
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer) {
    spx_connection *connection = socket->data;
    connection->in_turn = true;
    settle(connection);
    if (size > 0) {
        spx_meter_add(SPX_METER_RECEIVED_BYTES, size);
        take_input(connection, buffer->base, (size_t)size);
    } else if (size == UV_EOF) {
        connection->input_ended = true;
    } else if (size < 0) {
        close_now(connection);
    }
    spx_connection_run(connection);
}

/* Reading goes on a little past the request in hand, so that a close is noticed. */
static void update_reading(spx_connection *connection) {
    bool wanted = !connection->input_ended && connection->unread.size < SPX_MAX_HEAD_BYTES;
    if (wanted == connection->reading) {
        return;
    }
    connection->reading = wanted;
    uv_stream_t *socket = (uv_stream_t *)&connection->socket;
    if ((wanted ? uv_read_start(socket, lend_read_buffer, on_read) : uv_read_stop(socket)) < 0) {
        close_now(connection);
    }
}

/* ---- Turns ---- */

static void work(spx_connection *connection) {
    settle(connection);
    if (connection->exchange) {
        spx_exchange_attend(connection->exchange);
        settle(connection);
    }
    if (connection->unread.size > 0) {
        consume_unread(connection);
    }
    if (connection->input_ended && connection->unread.size == 0) {
        heed_input_end(connection);
    }
    if (connection->phase != SPX_PHASE_CLOSED) {
        update_reading(connection);
    }
    if (connection->phase != SPX_PHASE_CLOSED) {
        update_timer(connection);
    }
}

void spx_connection_run(spx_connection *connection) {
    connection->in_turn = true;
    work(connection);
    connection->in_turn = false;
    if (connection->exchange) {
        if (spx_exchange_has_news(connection->exchange)) {
            spx_connection_wake(connection);
        }
    } else if (connection->open_handles == 0 && !connection->slot.woken) {
        spx_server_leave(connection->server, &connection->slot);
        spx_free(connection);
    }
}

static void open_socket(spx_connection *connection, int socket, bool is_on_spare) {
    if (uv_tcp_open(&connection->socket, socket) < 0) {
        spx_socket_close(socket);
        close_now(connection);
        return;
    }
    uv_tcp_nodelay(&connection->socket, 1);
    uv_tcp_keepalive(&connection->socket, 1, KEEPALIVE_S); /* finds a machine that has vanished */
    if (connection->slot.surplus) {
        begin_exchange(connection);
    }
    if (connection->exchange) {
        spx_exchange_turn_away(connection->exchange, is_on_spare);
    }
}

bool spx_connection_open(spx_http_server *server, int socket, bool is_on_spare) {
    spx_connection *connection = spx_alloc(1, sizeof *connection);
    if (!connection) {
        return false;
    }
    *connection = (spx_connection){
        .server = server,
        .slot = {.connection = connection, .surplus = is_on_spare},
        .open_handles = 2,
        .output = spx_output_of((spx_output_def){.socket = (uv_stream_t *)&connection->socket,
                                                 .on_settled = on_output_settled,
                                                 .user = connection}),
        .in_turn = true,
        .close_by_ms = NEVER,
        .probe_ms = NEVER,
        .timer_ms = NEVER,
    };
    uv_tcp_init(server->loop, &connection->socket);
    uv_timer_init(server->loop, &connection->timer);
    connection->socket.data = connection->timer.data = connection;
    spx_server_join(server, &connection->slot);
    enter(connection, SPX_PHASE_IDLE);
    open_socket(connection, socket, is_on_spare);
    spx_connection_run(connection);
    return true;
}
