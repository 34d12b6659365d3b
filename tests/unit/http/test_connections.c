#include <errno.h>
#include <string.h>

#include "client.h"

enum { SHORT_MS = 40, FLOOD_BYTES = 256 << 20 };

static const char *const last_requests[] = {
    "GET /slow HTTP/1.0\r\nHost: h\r\n\r\n",
    START("GET", "/slow") "Connection: close\r\n\r\n",
};

TEST_ROUNDS(a_client_may_ask_for_a_close, SPX_COUNT(last_requests)) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, last_requests[_i]);
    client_send(user, GET("/never-read"));
    expect_reply(user, "GET /slow  h - ");
    ck_assert(client_head_has(user, "Connection: close"));
    expect_end(user);
    ck_assert_int_eq(counts.requests, 1);
    client_close(user);
    app_stop();
}

TEST(a_flood_waits_behind_a_held_request_and_is_then_answered) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/hold"));
    size_t sent = client_flood(user, GET("/"), FLOOD_BYTES);
    ck_assert_uint_lt(sent, FLOOD_BYTES);
    await_count(&counts.requests, 1);
    ck_assert_int_eq(counts.requests, 1);
    app_release();
    expect_reply(user, "GET /hold  h - ");
    size_t count = sent / strlen(GET("/"));
    ck_assert_uint_gt(count, 2000);
    for (size_t i = 0; i < count; i++) {
        expect_reply(user, "GET /  h - ");
    }
    client_close(user);
    app_stop();
}

TEST(a_client_that_does_not_read_is_not_served_further) {
    app_start(app_defaults());
    client *user = client_open();
    ck_assert_uint_lt(client_flood(user, GET("/big"), FLOOD_BYTES), FLOOD_BYTES);
    ck_assert_int_lt(counts.requests, 20);
    for (int i = 0; i < 6; i++) {
        client_read_reply(user);
        ck_assert_uint_eq(pattern_count(user->body.data, user->body.size), BIG_BYTES);
    }
    client_close(user);
    app_stop();
}

TEST(an_idle_connection_is_closed_silently) {
    spx_http_def def = app_defaults();
    def.idle_timeout_ms = SHORT_MS;
    app_start(def);
    uint64_t start_ns = uv_hrtime();
    client *user = client_open();
    expect_end(user);
    ck_assert_uint_ge((uv_hrtime() - start_ns) / 1000000, SHORT_MS / 2);
    ck_assert_int_eq(counts.faults, 0);
    client_close(user);
    app_stop();
}

TEST(a_head_that_trickles_times_out) {
    spx_http_def def = app_defaults();
    def.head_timeout_ms = SHORT_MS;
    app_start(def);
    client *user = client_open();
    client_send(user, START("GET", "/a") "A: ");
    while (counts.faults == 0) {
        client_send(user, "b");
        uv_sleep(5);
    }
    expect_fault(user, 408, "timeout GET /a: The request's head did not arrive within 0.04 s");
    expect_end(user);
    client_close(user);
    app_stop();
}

TEST(a_body_that_stops_times_out) {
    spx_http_def def = app_defaults();
    def.stall_timeout_ms = SHORT_MS;
    app_start(def);
    client *user = client_open();
    client_send(user, START("PUT", "/") "Content-Length: 5\r\n\r\nabc");
    expect_fault(user, 408, "After 3 bytes");
    expect_end(user);
    client_close(user);
    app_stop();
}

/* On a loaded machine, the idle timeout may come before the request. */
static client *open_and_be_held(const char *request) {
    for (;;) {
        client *user = client_open();
        client_send(user, request);
        char byte;
        while (counts.requests == 0 && recv(user->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 &&
               errno == EAGAIN) {
            uv_sleep(1);
        }
        if (counts.requests > 0) {
            return user;
        }
        client_close(user);
    }
}

TEST_ROUNDS(nothing_times_out_while_the_application_holds_the_exchange, 2) {
    spx_http_def def = app_defaults();
    def.idle_timeout_ms = def.head_timeout_ms = def.stall_timeout_ms = SHORT_MS;
    app_start(def);
    client *user = open_and_be_held(_i ? GET("/events") : GET("/hold"));
    uv_sleep(4 * SHORT_MS);
    app_release();
    expect_reply(user, _i ? "firstlast" : "GET /hold  h - ");
    expect_end(user);
    ck_assert_int_eq(counts.gone + counts.faults, 0);
    client_close(user);
    app_stop();
}

TEST(a_reply_that_is_not_read_is_dropped) {
    spx_http_def def = app_defaults();
    def.stall_timeout_ms = SHORT_MS;
    app_start(def);
    client *user = client_open();
    client_send(user, GET("/big") GET("/big") GET("/big") GET("/big") GET("/big") GET("/big"));
    int error = 0;
    for (socklen_t size = sizeof error; error == 0; uv_sleep(1)) {
        ck_assert_int_eq(getsockopt(user->socket, SOL_SOCKET, SO_ERROR, &error, &size), 0);
    }
    ck_assert_int_eq(error, ECONNRESET);
    client_close(user);
    app_stop();
}

TEST(connections_past_the_limit_are_told_so) {
    spx_http_def def = app_defaults();
    def.max_connections = 2;
    app_start(def);
    client *admitted[] = {client_open(), client_open()};
    expect_alive(admitted[0]);
    expect_alive(admitted[1]);
    client *surplus[150];
    for (size_t i = 0; i < SPX_COUNT(surplus); i++) {
        surplus[i] = client_open();
        expect_fault(surplus[i], 503, "overloaded  : The server has 2 connections");
        expect_end(surplus[i]);
    }
    expect_alive(admitted[0]);
    client_close(admitted[1]);
    for (int status = 503; status != 200;) {
        client *next = client_open();
        client_send(next, GET("/"));
        client_read_head(next);
        status = next->status;
        client_close(next);
    }
    for (size_t i = 0; i < SPX_COUNT(surplus); i++) {
        client_close(surplus[i]);
    }
    client_close(admitted[0]);
    app_stop();
}

TEST(closing_lets_held_exchanges_finish_and_outwaits_nobody) {
    app_start(app_defaults());
    client *idle = client_open();
    expect_alive(idle);
    client *partial = client_open();
    client_send(partial, START("PUT", "/") "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n");
    client_read_head(partial);
    client *held = client_open();
    client_send(held, GET("/hold") GET("/never-read"));
    client *deaf = client_open();
    client_send(deaf, GET("/pump"));
    await_count(&counts.requests, 3);

    app_close_server();
    expect_end(idle);
    expect_end(partial);
    app_release();
    expect_reply(held, "GET /hold  h - ");
    ck_assert(client_head_has(held, "Connection: close"));
    expect_end(held);
    app_stop();
    ck_assert_int_eq(counts.requests, 3);
    client_close(idle);
    client_close(partial);
    client_close(held);
    client_close(deaf);
}

static void expect_listen_failure(spx_http_def def, spx_err code, const char *words) {
    uv_loop_t loop;
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    spx_http_server *server;
    spx_problem problem = {0};
    ck_assert_int_eq(spx_http_listen(&loop, &def, &server, &problem), code);
    assert_problem(&problem, code, "", words);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
}

TEST(a_failure_to_listen_names_its_cause) {
    spx_http_def def = app_defaults();
    def.host = "localhost";
    app_start(def);
    def.port = app_port();
    expect_listen_failure(def, SPX_ERR_SYSTEM, "address already in use");
    def.host = "no address";
    expect_listen_failure(def, SPX_ERR_INVALID_VALUE, "IPv4 or IPv6");
    def.port = 65536;
    expect_listen_failure(def, SPX_ERR_INVALID_VALUE, "no port 65536");
    app_stop();
}
