#include "server/http/exchange.h"

#include <assert.h>
#include <strings.h>

#include "core/base/exact.h"
#include "server/http/reply.h"

static uint64_t now_ms(const spx_exchange *exchange) {
    return uv_now(exchange->connection->server->loop);
}

/* The wait for the disk is not the client's fault, so its stall timeout starts afresh. */
static void on_body_progress(void *user) {
    spx_exchange *exchange = user;
    exchange->body_paid_ms = now_ms(exchange);
    spx_connection_wake(exchange->connection);
}

spx_exchange *spx_exchange_new(spx_connection *connection) {
    spx_exchange *exchange = spx_alloc(1, sizeof *exchange);
    if (exchange) {
        exchange->connection = connection;
        exchange->body = spx_body_of((spx_body_def){.store = &connection->server->bodies,
                                                    .on_progress = on_body_progress,
                                                    .user = exchange});
        spx_parser_init(&exchange->parser, &exchange->body);
    }
    return exchange;
}

void spx_exchange_free(spx_exchange *exchange) {
    spx_parser_free(&exchange->parser);
    spx_body_free(&exchange->body);
    spx_websocket_free(exchange->websocket);
    spx_free(exchange);
}

static const spx_http_def *def_of(const spx_exchange *exchange) {
    return &exchange->connection->server->def;
}

/* ---- Handing over ---- */

static void show_head(spx_exchange *exchange) {
    exchange->request = (spx_http_request){.method = exchange->parser.method,
                                           .path = exchange->parser.head.path,
                                           .query = exchange->parser.head.query,
                                           .body = (const uint8_t *)""};
}

static void hold(spx_exchange *exchange, bool read_whole) {
    exchange->stage = SPX_STAGE_HELD;
    exchange->connection->last_reply |= !read_whole || !exchange->parser.keep_alive;
}

static void fail(spx_exchange *exchange, bool read_whole, const spx_problem *problem) {
    spx_parser_abandon(&exchange->parser);
    spx_body_free(&exchange->body);
    show_head(exchange);
    hold(exchange, read_whole);
    def_of(exchange)->on_fault(def_of(exchange)->user, exchange, problem);
}

static void heed_disk(spx_exchange *exchange, spx_problem *problem) {
    bool read_whole = exchange->stage == SPX_STAGE_STORING;
    if (spx_body_status(&exchange->body, problem)) {
        fail(exchange, read_whole, problem);
    } else if (read_whole && spx_body_content(&exchange->body)) {
        exchange->request.body = spx_body_content(&exchange->body);
        exchange->request.body_size = exchange->body.size;
        hold(exchange, true);
        def_of(exchange)->on_request(def_of(exchange)->user, exchange);
    }
}

static void finish_request(spx_exchange *exchange, spx_problem *problem) {
    exchange->stage = SPX_STAGE_STORING;
    spx_body_finish(&exchange->body);
    heed_disk(exchange, problem);
}

/* ---- Receiving ---- */

static spx_err admit(spx_exchange *exchange, spx_problem *problem) {
    const spx_parser *parser = &exchange->parser;
    const char *expectation = spx_exchange_header(exchange, "Expect");
    if (expectation && strcasecmp(expectation, "100-continue") != 0) {
        return SPX_FAIL(problem, EXPECTATION_FAILED,
                        "The server cannot meet 'Expect: %.64s'. Send '100-continue', or leave "
                        "the header out.",
                        expectation);
    }
    const spx_http_def *def = def_of(exchange);
    SPX_TRY(def->on_head(def->user, exchange, &exchange->body.max_bytes, problem));
    SPX_TRY(spx_body_expect(&exchange->body, parser->content_length, problem));
    if (expectation && parser->has_body && !parser->is_http_1_0) {
        spx_reply_continue(exchange);
    }
    return SPX_OK;
}

static void finish_head(spx_exchange *exchange, spx_problem *problem) {
    show_head(exchange);
    if (admit(exchange, problem)) {
        fail(exchange, !exchange->parser.has_body, problem);
    } else if (exchange->parser.has_body) {
        exchange->stage = SPX_STAGE_BODY;
        exchange->body_paid_ms = now_ms(exchange);
    } else {
        finish_request(exchange, problem);
    }
}

bool spx_exchange_wants_input(const spx_exchange *exchange) {
    return exchange->stage == SPX_STAGE_HEAD ||
           (exchange->stage == SPX_STAGE_BODY && !spx_body_is_full(&exchange->body));
}

size_t spx_exchange_receive(spx_exchange *exchange, const char *data, size_t size) {
    spx_problem problem = {0};
    size_t used = 0, size_before = exchange->body.size;
    switch (spx_parser_feed(&exchange->parser, data, size, &used, &problem)) {
    case SPX_PARSER_NEEDS_MORE:
        exchange->body_paid_ms =
            SPX_MIN(exchange->body_paid_ms + (exchange->body.size - size_before), now_ms(exchange));
        break;
    case SPX_PARSER_HEAD_DONE:
        finish_head(exchange, &problem);
        break;
    case SPX_PARSER_BODY_DONE:
        finish_request(exchange, &problem);
        break;
    case SPX_PARSER_FAILED:
        fail(exchange, false, &problem);
        break;
    }
    return used;
}

void spx_exchange_cut_short(spx_exchange *exchange) {
    spx_problem problem = {0};
    spx_problem_set(&problem, SPX_ERR_BAD_REQUEST,
                    "The client stopped sending before the end of the request's %s. Send all of "
                    "it before closing.",
                    exchange->stage == SPX_STAGE_HEAD ? "head" : "body");
    fail(exchange, false, &problem);
}

void spx_exchange_time_out(spx_exchange *exchange) {
    spx_problem problem = {0};
    if (exchange->stage == SPX_STAGE_HEAD) {
        spx_problem_set(&problem, SPX_ERR_TIMEOUT,
                        "The request's head did not arrive within %g s. Send it at once, and end "
                        "it with an empty line.",
                        (double)def_of(exchange)->head_timeout_ms / 1000);
    } else {
        spx_problem_set(&problem, SPX_ERR_TIMEOUT,
                        "After %zu bytes the body stopped, or fell %g s behind 1,000 bytes a "
                        "second. Send all that its Content-Length or chunks promise.",
                        exchange->body.size, (double)def_of(exchange)->stall_timeout_ms / 1000);
    }
    fail(exchange, false, &problem);
}

void spx_exchange_turn_away(spx_exchange *exchange, bool lacks_descriptor) {
    spx_problem problem = {0};
    if (lacks_descriptor) {
        spx_no_files(&problem);
    }
    spx_problem_set(&problem, SPX_ERR_OVERLOADED,
                    "The server has %zu connections open (the limit 'connections'). Close those "
                    "not in use, or retry shortly.",
                    def_of(exchange)->max_connections);
    fail(exchange, false, &problem);
}

/* ---- The watcher ---- */

static bool is_gone_untold(const spx_exchange *exchange) {
    return exchange->gone && !exchange->told_gone && exchange->watcher.on_gone;
}

static bool has_drained(const spx_exchange *exchange) {
    const spx_output *output = &exchange->connection->output;
    return exchange->had_backlog && output->queued_writes == 0 && !output->failed;
}

bool spx_exchange_has_news(const spx_exchange *exchange) {
    return is_gone_untold(exchange) || has_drained(exchange);
}

void spx_exchange_attend(spx_exchange *exchange) {
    if (exchange->stage != SPX_STAGE_HELD) {
        spx_problem problem = {0};
        heed_disk(exchange, &problem);
    } else if (is_gone_untold(exchange)) {
        exchange->told_gone = true;
        exchange->watcher.on_gone(exchange->watcher.user);
    } else if (has_drained(exchange)) {
        exchange->had_backlog = false;
        if (exchange->watcher.on_drained && !exchange->gone) {
            exchange->watcher.on_drained(exchange->watcher.user);
        }
    }
}

void spx_exchange_watch(spx_exchange *exchange, spx_exchange_watcher watcher) {
    assert(exchange->stage == SPX_STAGE_HELD);
    exchange->watcher = watcher;
    spx_connection_wake(exchange->connection);
}

const spx_http_request *spx_exchange_request(const spx_exchange *exchange) {
    return &exchange->request;
}

const char *spx_exchange_header(const spx_exchange *exchange, const char *name) {
    return spx_head_find(&exchange->parser.head, name);
}
