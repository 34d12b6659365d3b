/* All that a client sends on one connection: heads, URLs, bodies and WebSocket frames. The server
 * gets it whole, and then in pieces, and must hand the same requests and messages on both times. */
#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/exact.h"
#include "core/base/hash.h"
#include "fuzz.h"
#include "server/http/connection.h"
#include "server/http/url.h"
#include "server/http/websocket.h"

enum { MAX_BODY_BYTES = 4096, MOST_PIECES = 48 };

/* ---- In place of the network and the clock ----
 * The client is the other end of a socket pair, which delivers at once, and time stands still. */

spx_err spx_listener_open(uv_loop_t *loop, const char *host, int port, spx_client_fn on_client,
                          void *user, spx_listener **out, spx_problem *problem) {
    (void)loop, (void)host, (void)port, (void)on_client, (void)user, (void)out, (void)problem;
    return SPX_OK;
}

int spx_listener_port(const spx_listener *listener) {
    (void)listener;
    return 0;
}

void spx_listener_close(spx_listener *listener) {
    (void)listener;
}

uint64_t uv_now(const uv_loop_t *loop) {
    (void)loop;
    return 1;
}

int uv_timer_start(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
    (void)handle, (void)cb, (void)timeout, (void)repeat;
    return 0;
}

time_t time(time_t *timer) {
    return timer ? (*timer = 1) : 1;
}

/* ---- The application, which notes what it is handed ---- */

static spx_buffer *notes;
static spx_exchange *open_socket;

static void note(const char *what, const void *data, size_t size) {
    spx_buffer_printf(notes, "\n%s of %zu: ", what, size);
    spx_buffer_add(notes, data, size);
}

static void note_line(const char *what, const char *text) {
    expect(!text || !strpbrk(text, "\r\n"), "the %s holds a line break", what);
    note(text ? what : "none", text ? text : "", text ? strlen(text) : 0);
}

/* What a URL decodes to is the same after it is escaped again. */
static void check_url(const spx_http_request *request) {
    spx_arena arena = {0};
    spx_problem problem = {0};
    spx_url url, again;
    spx_buffer query = {0};
    fuzz_accepts(spx_url_parse(request->path, request->query, &arena, &url, &problem), &problem);
    for (size_t i = 0; i < url.parameter_count; i++) {
        spx_url_add_escaped(&query, url.parameters[i].name);
        spx_buffer_add_text(&query, "=");
        spx_url_add_escaped(&query, url.parameters[i].value);
        spx_buffer_add_text(&query, "&");
    }
    problem = (spx_problem){0};
    expect_ok(spx_url_parse("/", spx_buffer_text(&query), &arena, &again, &problem), &problem);
    for (size_t i = 0; i < url.parameter_count; i++) {
        const char *value = spx_url_get(&again, url.parameters[i].name);
        expect(value && strcmp(value, url.parameters[i].value) == 0, "a parameter has changed");
    }
    spx_buffer_free(&query);
    spx_arena_free(&arena);
}

static const char *on_message(void *user, const uint8_t *text, size_t size) {
    (void)user;
    for (size_t at = 0, length; at < size; at += length) {
        length = spx_utf8_length(text + at, size - at);
        expect(length, "a message is not UTF-8");
    }
    note("message", text, size);
    return size && text[0] == '!' ? "That makes no sense." : NULL;
}

static void on_gone(void *user) {
    (void)user;
    spx_exchange_end(open_socket);
}

static spx_err on_head(void *user, spx_exchange *exchange, size_t *out_max_body_bytes,
                       spx_problem *problem) {
    (void)user;
    *out_max_body_bytes = MAX_BODY_BYTES;
    return spx_exchange_header(exchange, "Origin") ? SPX_FAIL(problem, FORBIDDEN_ORIGIN, "Not you.")
                                                   : SPX_OK;
}

/* Of two faults in a request, which is seen first depends on the pieces. So none is named. */
static void on_fault(void *user, spx_exchange *exchange, const spx_problem *problem) {
    (void)user;
    expect(!fuzz_accepts(problem->code, problem), "a fault has no code");
    check_url(spx_exchange_request(exchange));
    note("fault", "", 0);
    spx_exchange_reply(exchange, &(spx_http_reply){.status = spx_err_status(problem->code)});
}

static void on_request(void *user, spx_exchange *exchange) {
    const spx_http_request *request = spx_exchange_request(exchange);
    note_line("method", request->method);
    note_line("path", request->path);
    note_line("query", request->query);
    note_line("host", spx_exchange_header(exchange, "Host"));
    note_line("accept", spx_exchange_header(exchange, "Accept"));
    note("body", request->body, request->body_size);
    expect(request->body_size <= MAX_BODY_BYTES, "a body is past its limit");
    check_url(request);
    spx_problem problem = {0};
    if (!spx_websocket_is_wanted(exchange)) {
        spx_exchange_reply(exchange, &(spx_http_reply){.status = 200});
    } else if (spx_websocket_accept(exchange, on_message, &problem)) {
        on_fault(user, exchange, &problem);
    } else {
        open_socket = exchange;
        spx_exchange_watch(exchange, (spx_exchange_watcher){.on_gone = on_gone});
    }
}

/* ---- The client ---- */

static spx_http_server *the_server(void) {
    static uv_loop_t loop;
    static spx_http_server *server;
    if (!server) {
        spx_http_def def = spx_http_defaults();
        def.port = 0;
        def.on_head = on_head;
        def.on_request = on_request;
        def.on_fault = on_fault;
        spx_problem problem = {0};
        signal(SIGPIPE, SIG_IGN);
        expect(uv_loop_init(&loop) == 0, "there is no loop");
        expect_ok(spx_http_listen(&loop, &def, &server, &problem), &problem);
    }
    return server;
}

static void take_turn(spx_http_server *server, int client) {
    char replies[4096];
    uv_run(server->loop, UV_RUN_NOWAIT);
    while (read(client, replies, sizeof replies) > 0) {
    }
}

/* `random` chooses the pieces, and 0 sends one. */
static spx_buffer converse(fuzz_bytes input, uint64_t random) {
    spx_http_server *server = the_server();
    spx_buffer taken = {0};
    notes = &taken;
    int ends[2];
    expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "there is no socket");
    expect(spx_connection_open(server, ends[1], false), "out of memory");

    /* Short pieces start anywhere, since a long input would take too many. */
    size_t longest = (size_t)1 << random % 6, at = 0;
    size_t length = random ? 1 + (random >> 8) % (input.size + 1) : input.size;
    for (size_t piece = 1; at < input.size; piece++) {
        ssize_t sent = write(ends[0], input.data + at, SPX_MIN(length, input.size - at));
        if (sent < 0 && errno != EAGAIN) {
            break;
        }
        at += sent < 0 ? 0 : (size_t)sent;
        take_turn(server, ends[0]);
        length = piece < MOST_PIECES ? 1 + spx_hash_with(random, piece) % longest : input.size;
    }
    shutdown(ends[0], SHUT_WR);
    for (size_t turn = 0; server->slots; turn++) {
        expect(turn < 16 + input.size, "the connection never closes");
        take_turn(server, ends[0]);
    }
    close(ends[0]);
    notes = NULL;
    return taken;
}

void fuzz_one(fuzz_bytes input) {
    spx_buffer whole = converse(input, 0);
    spx_buffer pieces = converse(input, spx_hash_bytes(input.data, input.size));
    fuzz_expect_same("what came in pieces", &whole, &pieces);
    spx_buffer_free(&whole);
    spx_buffer_free(&pieces);
}
