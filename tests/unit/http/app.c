#include "app.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

typedef struct kept {
    spx_exchange *exchange; /* NULL in a free slot */
    bool is_stream;
    int pieces_left;
} kept;

app_counts counts;

static struct {
    uv_loop_t loop;
    uv_thread_t thread;
    uv_async_t doorbell;
    uv_sem_t done;
    void (*_Atomic job)(void);
    spx_http_server *server;
    int port;
    char folder[4096];
    spx_bytes *big;
    kept kept[16];
    bool in_server_call; /* the application is inside a function of http.h */
} app;

spx_bytes *pattern_new(size_t size) {
    spx_bytes *bytes = spx_bytes_new(size);
    expect(bytes, "no memory");
    for (size_t i = 0; i < size; i++) {
        bytes->data[i] = pattern_at(i);
    }
    return bytes;
}

size_t pattern_count(const uint8_t *data, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        count += data[i] == pattern_at(i);
    }
    return count;
}

/* ---- Replies ---- */

static void expect_no_reentry(void) {
    expect(!app.in_server_call, "called from within a function of http.h");
}

static void reply_with(spx_exchange *exchange, int status, const spx_bytes *body) {
    app.in_server_call = true;
    spx_exchange_reply(exchange, &(spx_http_reply){status, "text/plain", "X-App: 1\r\n", body});
    app.in_server_call = false;
}

static void reply_text(spx_exchange *exchange, int status, spx_buffer *text) {
    spx_bytes *body = spx_bytes_take(text);
    reply_with(exchange, status, body);
    spx_release(body);
}

static void echo(spx_exchange *exchange) {
    const spx_http_request *request = spx_exchange_request(exchange);
    const char *host = spx_exchange_header(exchange, "Host");
    const char *test = spx_exchange_header(exchange, "X-Test");
    spx_buffer text = {0};
    spx_buffer_printf(&text, "%s %s %s %s %s ", request->method, request->path, request->query,
                      host ? host : "-", test ? test : "-");
    spx_buffer_add(&text, request->body, request->body_size);
    reply_text(exchange, 200, &text);
}

static void count_pattern(spx_exchange *exchange) {
    const spx_http_request *request = spx_exchange_request(exchange);
    spx_buffer text = {0};
    spx_buffer_printf(&text, "%zu of %zu", pattern_count(request->body, request->body_size),
                      request->body_size);
    reply_text(exchange, 200, &text);
}

static void free_handle(uv_handle_t *handle) {
    spx_free(handle);
}

static void on_slow_timer(uv_timer_t *timer) {
    echo(timer->data);
    uv_close((uv_handle_t *)timer, free_handle);
}

static void echo_later(spx_exchange *exchange) {
    uv_timer_t *timer = spx_alloc(1, sizeof *timer);
    expect(timer, "no memory");
    uv_timer_init(&app.loop, timer);
    timer->data = exchange;
    uv_timer_start(timer, on_slow_timer, 2, 0);
}

static void send_text(spx_exchange *exchange, const char *text) {
    spx_buffer buffer = {0};
    spx_buffer_add_text(&buffer, text);
    spx_bytes *piece = spx_bytes_take(&buffer);
    spx_exchange_send(exchange, piece);
    spx_release(piece);
}

static void begin(spx_exchange *exchange, const char *text) {
    app.in_server_call = true;
    spx_exchange_begin(exchange, &(spx_http_reply){.status = 200});
    send_text(exchange, text);
    app.in_server_call = false;
}

/* ---- Kept exchanges ---- */

static void release(kept *slot) {
    if (slot->is_stream) {
        send_text(slot->exchange, "last");
        spx_exchange_end(slot->exchange);
    } else {
        echo(slot->exchange);
    }
    slot->exchange = NULL;
}

static void pump(kept *slot) {
    for (; slot->pieces_left > 0 && spx_exchange_backlog(slot->exchange) == 0;
         slot->pieces_left--) {
        spx_exchange_send(slot->exchange, app.big);
    }
    if (slot->pieces_left == 0) {
        release(slot);
    }
}

static void on_gone(void *slot) {
    expect_no_reentry();
    release(slot);
    counts.gone++;
}

static void on_drained(void *user) {
    kept *slot = user;
    expect_no_reentry();
    expect(spx_exchange_backlog(slot->exchange) == 0, "drained, with a backlog");
    counts.drained++;
    if (slot->pieces_left > 0) {
        pump(slot);
    }
}

static kept *watch(kept *slot) {
    app.in_server_call = true;
    spx_exchange_watch(slot->exchange, (spx_exchange_watcher){slot, on_gone, on_drained});
    app.in_server_call = false;
    return slot;
}

static kept *keep(kept what) {
    size_t i = 0;
    while (app.kept[i].exchange) {
        expect(++i < SPX_COUNT(app.kept), "too many kept");
    }
    app.kept[i] = what;
    return &app.kept[i];
}

/* ---- The server's callbacks ---- */

static bool is_at(const spx_exchange *exchange, const char *path) {
    return strcmp(spx_exchange_request(exchange)->path, path) == 0;
}

static spx_err on_head(void *user, spx_exchange *exchange, size_t *out_max_body_bytes,
                       spx_problem *problem) {
    expect(user == &app, "another user");
    expect_no_reentry();
    *out_max_body_bytes = is_at(exchange, "/small") ? 10 : 64 << 20;
    return is_at(exchange, "/refuse") ? SPX_FAIL(problem, FORBIDDEN_HOST, "No.") : SPX_OK;
}

static void on_request(void *user, spx_exchange *exchange) {
    (void)user;
    expect_no_reentry();
    counts.requests++;
    if (is_at(exchange, "/204") || is_at(exchange, "/304")) {
        reply_with(exchange, is_at(exchange, "/204") ? 204 : 304, app.big);
    } else if (is_at(exchange, "/big")) {
        reply_with(exchange, 200, app.big);
    } else if (is_at(exchange, "/count")) {
        count_pattern(exchange);
    } else if (is_at(exchange, "/slow")) {
        echo_later(exchange);
    } else if (is_at(exchange, "/hold")) {
        watch(keep((kept){.exchange = exchange}));
    } else if (is_at(exchange, "/hold-unwatched")) {
        keep((kept){.exchange = exchange});
    } else if (is_at(exchange, "/stream")) {
        begin(exchange, "one");
        send_text(exchange, "");
        send_text(exchange, "two");
        spx_exchange_end(exchange);
    } else if (is_at(exchange, "/events")) {
        begin(exchange, "first");
        watch(keep((kept){exchange, true, 0}));
    } else if (is_at(exchange, "/pump")) {
        begin(exchange, "");
        pump(watch(keep((kept){exchange, true, PUMP_PIECES})));
    } else {
        echo(exchange);
    }
}

static void on_fault(void *user, spx_exchange *exchange, const spx_problem *problem) {
    (void)user;
    expect_no_reentry();
    counts.faults++;
    const spx_http_request *request = spx_exchange_request(exchange);
    const char *test = spx_exchange_header(exchange, "X-Test");
    spx_buffer text = {0};
    spx_buffer_printf(&text, "%s %s %s: %s%s", spx_err_code(problem->code), request->method,
                      request->path, problem->detail, test ? test : "");
    reply_text(exchange, spx_err_status(problem->code), &text);
}

/* ---- The thread ---- */

static void on_doorbell(uv_async_t *doorbell) {
    (void)doorbell;
    app.job();
    uv_sem_post(&app.done);
}

static void run_on_loop(void (*job)(void)) {
    app.job = job;
    uv_async_send(&app.doorbell);
    uv_sem_wait(&app.done);
}

static void release_all(void) {
    for (size_t i = 0; i < SPX_COUNT(app.kept); i++) {
        if (app.kept[i].exchange) {
            release(&app.kept[i]);
        }
    }
}

static void watch_all(void) {
    for (size_t i = 0; i < SPX_COUNT(app.kept); i++) {
        if (app.kept[i].exchange) {
            watch(&app.kept[i]);
        }
    }
}

static void close_server(void) {
    if (app.server) {
        app.in_server_call = true;
        spx_http_close(app.server);
        app.in_server_call = false;
        app.server = NULL;
    }
}

static void close_all(void) {
    close_server();
    release_all();
    uv_close((uv_handle_t *)&app.doorbell, NULL);
}

void app_release(void) {
    run_on_loop(release_all);
}

void app_watch(void) {
    run_on_loop(watch_all);
}

void app_close_server(void) {
    run_on_loop(close_server);
}

static void run_loop(void *loop) {
    uv_run(loop, UV_RUN_DEFAULT);
}

spx_http_def app_defaults(void) {
    spx_http_def def = spx_http_defaults();
    def.spool_folder = app.folder;
    def.idle_timeout_ms = def.head_timeout_ms = def.stall_timeout_ms = UINT64_MAX;
    def.user = &app;
    def.on_head = on_head;
    def.on_request = on_request;
    def.on_fault = on_fault;
    return def;
}

void app_start(spx_http_def def) {
    signal(SIGPIPE, SIG_IGN);
    counts.requests = counts.faults = counts.gone = counts.drained = 0;
    const char *parent = getenv("TMPDIR");
    snprintf(app.folder, sizeof app.folder, "%s/spinifex-net-XXXXXX", parent ? parent : "/tmp");
    ck_assert(mkdtemp(app.folder));
    app.big = pattern_new(BIG_BYTES);
    ck_assert_int_eq(uv_loop_init(&app.loop), 0);
    ck_assert_int_eq(uv_async_init(&app.loop, &app.doorbell, on_doorbell), 0);
    ck_assert_int_eq(uv_sem_init(&app.done, 0), 0);
    spx_problem problem = {0};
    assert_ok(spx_http_listen(&app.loop, &def, &app.server, &problem), &problem);
    app.port = spx_http_port(app.server);
    ck_assert_int_eq(uv_thread_create(&app.thread, run_loop, &app.loop), 0);
}

int app_port(void) {
    return app.port;
}

void app_stop(void) {
    run_on_loop(close_all);
    uv_thread_join(&app.thread);
    uv_sem_destroy(&app.done);
    ck_assert_int_eq(uv_loop_close(&app.loop), 0);
    ck_assert_msg(rmdir(app.folder) == 0, "a file was left in %s", app.folder);
    ck_assert(spx_shared_is_sole(app.big));
    spx_release(app.big);
}

void await_count(atomic_int *count, int wanted) {
    while (*count < wanted) {
        uv_sleep(1);
    }
}
