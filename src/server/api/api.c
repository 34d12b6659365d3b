#include "server/api/api.h"

#include <stdio.h>
#include <string.h>

#include "platform/process.h"
#include "server/api/admit.h"
#include "server/api/handle.h"
#include "server/api/routes.h"
#include "server/calls/content_coding.h"
#include "server/calls/download.h"
#include "server/handlers/wind/long_poll.h"
#include "server/handlers/wind/stream.h"

/* Bulk requests hold whole images, so few run at once. A scene's edits all wait for a long one, so
 * they may take only a quarter of their pool. */
static const spx_request_pool_def pool_defs[SPX_REQUEST_POOL_COUNT] = {
    [SPX_READS] = {32, 4096, 0},   [SPX_SLOW_READS] = {8, 1024, 0}, [SPX_BULK_READS] = {4, 256, 0},
    [SPX_EDITS] = {128, 4096, 32}, [SPX_BULK_EDITS] = {4, 256, 0},  [SPX_WINDS] = {16, 4096, 0}};

/* The most that a quick read may grow, about 0.2 s on one core, while none waits before it. */
#define QUICK_INSTANCES 1e6

static const spx_limit body_limits[] = {[SPX_JSON_BODY] = SPX_LIMIT_JSON_BYTES,
                                        [SPX_FILE_BODY] = SPX_LIMIT_IMAGE_BYTES,
                                        [SPX_MODEL_BODY] = SPX_LIMIT_MODEL_BYTES};

struct spx_api {
    spx_dispatcher dispatcher; /* first, so that a call's dispatcher is its API */
    spx_http_server *server;
    int port;
    atomic_size_t budgets_bytes[SPX_REQUEST_POOL_COUNT];
    spx_polls polls;
    spx_downloads downloads;
    spx_call *away; /* the calls that are in a pool */
    bool is_stopping;

    /* How other threads reach the loop: calls that have news for their clients. */
    uv_async_t wake;
    uv_mutex_t lock;
    spx_call *posted;
    atomic_bool has_scene_news; /* for streams and polls */
};

static spx_api *api_of(const spx_call *call) {
    return (spx_api *)call->dispatcher;
}

static spx_err resume(spx_call *call);

/* The reply to a change is never refused, since the change has been made. */
static void make_room_for_reply(spx_call *call) {
    if (!call->problem.code && call->route && call->route->role <= SPX_ROLE_READ) {
        spx_exchange_make_room(call->exchange, call->bytes ? call->bytes->size : call->out.size,
                               &call->problem);
    }
}

/* Sends a read that has proved too much for the quick pool to the slow one, to start again. */
static bool slow_down(spx_call *call) {
    if (call->problem.code != SPX_ERR_OVERLOADED || call->most_instances == 0) {
        return false;
    }
    call->is_slow = true;
    call->problem = (spx_problem){0};
    spx_buffer_free(&call->out);
    spx_release(call->room);
    call->room = NULL;
    return resume(call) == SPX_OK;
}

static void finish(spx_call *call) {
    if (call->download) {
        spx_download_advance(call);
        return;
    }
    if (slow_down(call)) {
        return;
    }
    if (call->problem.code || !call->then || call->then(call) != SPX_OK) {
        make_room_for_reply(call);
        spx_call_answer(call);
    }
    if (!call->is_parked) {
        spx_call_free(call);
    }
}

/* With the lock held, which also keeps the loop from closing `wake` meanwhile. */
static void post(spx_call *call) {
    spx_api *api = api_of(call);
    if (!call->is_posted) {
        call->is_posted = true;
        call->next_posted = api->posted;
        api->posted = call;
    }
    uv_async_send(&api->wake);
}

static void send_line(spx_call *call, spx_buffer *line) {
    spx_buffer_add_text(line, "\n");
    uv_mutex_lock(&api_of(call)->lock);
    if (!line->failed) {
        spx_buffer_add(&call->lines, line->data, line->size);
        post(call);
    }
    uv_mutex_unlock(&api_of(call)->lock);
    spx_buffer_free(line);
}

static void run_in_pool(spx_task *task) {
    spx_call *call = (spx_call *)task;
    spx_api *api = api_of(call);
    if (call->download) {
        call->download->next(call, call->download->user);
    } else {
        spx_handle(call);
        spx_coding_compress_json(call);
        spx_process_return_freed_memory(call->budget.taken_bytes);
        spx_work_budget_end(&call->budget);
    }
    uv_mutex_lock(&api->lock);
    call->is_done = true;
    post(call);
    uv_mutex_unlock(&api->lock);
}

static void send_lines(spx_call *call, spx_buffer *lines) {
    if (!call->is_streaming) {
        /* Not the call's own headers, which its handler may be writing. */
        spx_call blank = {.def = call->def,
                          .exchange = call->exchange,
                          .foreign_origin = call->foreign_origin,
                          .status = 200,
                          .content_type = "application/x-ndjson"};
        SPX_CALL_HEADER(&blank, "X-Accel-Buffering: no");
        call->is_streaming = spx_call_begin_stream(&blank) == SPX_OK;
        spx_buffer_free(&blank.headers);
    }
    spx_bytes *bytes = spx_bytes_take(lines);
    if (bytes && call->is_streaming &&
        spx_exchange_backlog(call->exchange) < (size_t)SPX_LIMIT(READER_BACKLOG_BYTES)) {
        spx_exchange_send(call->exchange, bytes);
    }
    spx_release(bytes);
}

static void close_if_idle(spx_api *api) {
    if (api->is_stopping && !api->away && !uv_is_closing((uv_handle_t *)&api->wake)) {
        uv_close((uv_handle_t *)&api->wake, NULL);
    }
}

static void come_back(spx_call *call) {
    *(call->previous ? &call->previous->next : &api_of(call)->away) = call->next;
    if (call->next) {
        call->next->previous = call->previous;
    }
    finish(call);
}

/* False once there is no more. */
static bool take_news(spx_api *api) {
    uv_mutex_lock(&api->lock);
    spx_call *call = api->posted;
    spx_buffer lines = {0};
    bool is_done = call && call->is_done;
    if (call) {
        api->posted = call->next_posted;
        call->is_posted = false;
        lines = call->lines;
        call->lines = (spx_buffer){0};
    }
    uv_mutex_unlock(&api->lock);
    if (lines.size) {
        send_lines(call, &lines);
    }
    if (is_done) {
        come_back(call);
    }
    return call != NULL;
}

static void on_wake(uv_async_t *wake) {
    spx_api *api = wake->data;
    if (atomic_exchange(&api->has_scene_news, false)) {
        spx_streams_update(api->dispatcher.streams);
        spx_polls_update(&api->polls);
    }
    while (take_news(api)) {
    }
    close_if_idle(api);
}

/* Only a call in a pool changes an open scene, and `wake` is open while any call is in one. */
static void on_scene_change(void *user) {
    spx_api *api = user;
    atomic_store(&api->has_scene_news, true);
    uv_async_send(&api->wake);
}

static void cancel(void *user) {
    atomic_store(&((spx_call *)user)->is_cancelled, true);
}

/* The longer the line of quick reads, the less that each may do, so the wait grows slowly. */
static spx_request_pool *choose_pool(spx_call *call) {
    spx_thread thread = call->route->thread == SPX_LOOP ? SPX_READS : call->route->thread;
    thread = call->is_slow ? SPX_SLOW_READS : thread;
    spx_request_pool *pool = api_of(call)->dispatcher.pools[thread];
    const char *scene = spx_call_param(call, "scene");
    call->task.party = (uint8_t)spx_hash_text(0, scene ? scene : "");
    call->budget.budget_bytes = &api_of(call)->budgets_bytes[thread];
    call->budget.most_bytes = 0;
    call->most_instances = 0;
    if (thread == SPX_READS) {
        size_t threads = pool_defs[thread].max_threads;
        call->budget.most_bytes = (size_t)SPX_LIMIT(WORK_BUDGET_BYTES) / (2 * threads);
        call->most_instances = QUICK_INSTANCES * (double)threads /
                               (double)(threads + spx_request_pool_load_now(pool).waiting);
    }
    return pool;
}

static spx_err send_away(spx_call *call) {
    spx_api *api = api_of(call);
    call->is_on_loop = false;
    call->task.run = run_in_pool;
    if (api->is_stopping) {
        return SPX_FAIL(&call->problem, CANCELLED,
                        "The server is stopping. Retry once it is back.");
    }
    SPX_TRY(spx_request_pool_submit(choose_pool(call), &call->task, &call->problem));
    call->next = api->away;
    if (call->next) {
        call->next->previous = call;
    }
    api->away = call;
    spx_exchange_watch(call->exchange, (spx_exchange_watcher){call, cancel, NULL});
    return SPX_OK;
}

static spx_err resume(spx_call *call) {
    call->is_done = false;
    call->previous = NULL;
    return send_away(call);
}

static spx_call *new_call(spx_api *api, spx_exchange *exchange) {
    spx_call *call = spx_alloc(1, sizeof *call);
    if (call) {
        call->dispatcher = &api->dispatcher;
        call->def = &api->dispatcher.def;
        call->exchange = exchange;
        call->status = 200;
        call->content_type = "application/json";
        call->body.problem = &call->problem;
        call->budget.is_cancelled = &call->is_cancelled;
    }
    return call;
}

static spx_err on_head(void *user, spx_exchange *exchange, size_t *out_max_body_bytes,
                       spx_problem *problem) {
    *out_max_body_bytes = SPX_SMALL_BODY_BYTES; /* so that without a token none is charged */
    if (!spx_exchange_header(exchange, "Content-Length") &&
        !spx_exchange_header(exchange, "Transfer-Encoding")) {
        return SPX_OK;
    }
    spx_call *call = new_call(user, exchange);
    if (!call) {
        return spx_no_memory(problem);
    }
    const char *length = spx_exchange_header(exchange, "Content-Length");
    spx_err err = spx_admit(call);
    if (!err && call->route && call->route->body) {
        *out_max_body_bytes = (size_t)spx_limit_value(body_limits[call->route->body]);
    }
    /* A refused request's small body is read all the same, which keeps its connection. */
    if (err && (!length || strlen(length) > 4 || spx_exchange_header(exchange, "Expect"))) {
        *problem = call->problem;
    }
    spx_call_free(call);
    return problem->code;
}

static void refuse_without_call(const spx_api *api, spx_exchange *exchange) {
    spx_answer_without_memory(exchange);
    spx_tally_count(api->dispatcher.tally, NULL, spx_err_status(SPX_ERR_NO_MEMORY),
                    SPX_ERR_NO_MEMORY, 0);
}

static void on_request(void *user, spx_exchange *exchange) {
    spx_call *call = new_call(user, exchange);
    if (!call) {
        refuse_without_call(user, exchange);
        return;
    }
    spx_call_start(call);
    if (spx_admit(call) == SPX_OK && call->route) {
        call->is_on_loop = call->route->thread == SPX_LOOP;
        bool needs_pool = !call->is_on_loop || (spx_handle(call) == SPX_OK && call->needs_pool);
        if (needs_pool && send_away(call) == SPX_OK) {
            return;
        }
    }
    finish(call);
}

static void on_fault(void *user, spx_exchange *exchange, const spx_problem *problem) {
    spx_call *call = new_call(user, exchange);
    if (!call) {
        refuse_without_call(user, exchange);
        return;
    }
    spx_call_start(call);
    if (*spx_exchange_request(exchange)->path) {
        spx_admit(call); /* for the headers that it adds */
    }
    call->problem = *problem;
    if (problem->code == SPX_ERR_BODY_TOO_LARGE && call->route && call->route->body) {
        spx_limit limit = body_limits[call->route->body];
        snprintf(call->problem.detail, sizeof call->problem.detail,
                 "The body is over %d bytes (the limit %s). %s", spx_limit_value(limit),
                 spx_limit_name(limit),
                 limit == SPX_LIMIT_MODEL_BYTES ? "Shrink the model's textures."
                                                : "Send less at a time.");
    }
    finish(call);
}

spx_err spx_api_start(uv_loop_t *loop, const spx_api_def *def, spx_api **out,
                      spx_problem *problem) {
    spx_api *api = *out = spx_alloc(1, sizeof *api);
    if (!api || uv_async_init(loop, &api->wake, on_wake) != 0) {
        spx_free(api);
        *out = NULL;
        return spx_no_memory(problem);
    }
    api->dispatcher = (spx_dispatcher){*def, .downloads = &api->downloads, .polls = &api->polls,
                                       .resume = resume, .send_line = send_line};
    api->wake.data = api;
    api->polls.loop = loop;
    uv_mutex_init(&api->lock);
    api->dispatcher.streams =
        spx_streams_new(loop, spx_service_context(def->service)->clock, def->heartbeat_ms);
    api->dispatcher.tally = spx_tally_new(spx_routes, spx_route_count);
    bool done = api->dispatcher.streams && api->dispatcher.tally;
    for (int i = 0; i < SPX_REQUEST_POOL_COUNT && done; i++) {
        api->dispatcher.pools[i] = spx_request_pool_new(pool_defs[i]);
        done = api->dispatcher.pools[i] != NULL;
    }
    if (!done) {
        return spx_no_memory(problem);
    }
    spx_http_def *http = &api->dispatcher.def.http;
    http->body_budget_bytes = (size_t)SPX_LIMIT(BODY_BUDGET_BYTES);
    http->reply_budget_bytes = (size_t)SPX_LIMIT(REPLY_BUDGET_BYTES);
    http->user = api;
    http->on_head = on_head;
    http->on_request = on_request;
    http->on_fault = on_fault;
    SPX_TRY(spx_http_listen(loop, http, &api->server, problem));
    api->port = spx_http_port(api->server);
    spx_service_watch(def->service, on_scene_change, api);
    return SPX_OK;
}

int spx_api_port(const spx_api *api) {
    return api->port;
}

void spx_api_stop(spx_api *api) {
    if (!api || api->is_stopping) {
        return;
    }
    api->is_stopping = true;
    for (spx_call *call = api->away; call; call = call->next) {
        cancel(call);
    }
    if (api->server) {
        spx_http_close(api->server);
    }
    spx_streams_stop(api->dispatcher.streams);
    spx_polls_stop(&api->polls);
    spx_downloads_stop(&api->downloads);
    close_if_idle(api);
}

void spx_api_free(spx_api *api) {
    if (!api) {
        return;
    }
    for (int i = 0; i < SPX_REQUEST_POOL_COUNT; i++) {
        spx_request_pool_free(api->dispatcher.pools[i]);
    }
    spx_service_watch(api->dispatcher.def.service, NULL, NULL);
    spx_streams_free(api->dispatcher.streams);
    spx_free(api->dispatcher.tally);
    uv_mutex_destroy(&api->lock);
    spx_free(api);
}
