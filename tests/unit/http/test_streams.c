#include "client.h"

TEST(a_stream_to_an_old_client_ends_with_the_connection) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, "GET /stream HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    expect_reply(user, "onetwo");
    ck_assert(client_head_has(user, "Connection: close"));
    ck_assert(!client_head_has(user, "Transfer-Encoding"));
    client_close(user);
    app_stop();
}

TEST(head_on_an_endless_stream_gets_the_head_and_frees_the_connection) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, START("HEAD", "/events") "\r\n");
    client_read_head(user);
    ck_assert(client_head_has(user, "Transfer-Encoding: chunked"));
    expect_alive(user);
    ck_assert_int_eq(counts.gone, 1);
    client_close(user);
    app_stop();
}

TEST(a_stream_is_paced_by_its_backlog) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/pump"));
    client_read_head(user);
    uv_sleep(50);
    for (int i = 0; i < PUMP_PIECES; i++) {
        ck_assert(client_read_chunk(user));
        ck_assert_uint_eq(pattern_count(user->body.data, user->body.size), BIG_BYTES);
        spx_buffer_free(&user->body);
    }
    ck_assert(client_read_chunk(user) && !client_read_chunk(user));
    ck_assert_int_gt(counts.drained, 0);
    expect_alive(user);
    client_close(user);
    app_stop();
}

TEST(a_stream_that_is_not_read_is_dropped) {
    spx_http_def def = app_defaults();
    def.stall_timeout_ms = 40;
    app_start(def);
    client *user = client_open();
    client_send(user, GET("/pump"));
    await_count(&counts.gone, 1);
    ck_assert_uint_lt(client_drain(user), (size_t)PUMP_PIECES * BIG_BYTES);
    client_close(user);
    app_stop();
}

/* Each client reads all that came, so its close is an orderly one, just like a half-close. */
static const char *const abandoned[] = {
    GET("/hold"),   GET("/hold") GET("/"),          "GET /hold HTTP/1.0\r\n\r\n",
    GET("/events"), "GET /events HTTP/1.0\r\n\r\n",
};

TEST_ROUNDS(a_client_that_closes_is_gone, SPX_COUNT(abandoned)) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, abandoned[_i]);
    await_count(&counts.requests, 1);
    if (_i >= 3) {
        client_read_head(user);
        client_await_bytes(user, 5);
    }
    client_close(user);
    await_count(&counts.gone, 1);
    app_stop();
    ck_assert_int_eq(counts.gone, 1);
    ck_assert_int_eq(counts.requests, 1);
}

TEST(a_client_that_closes_behind_a_flood_is_gone) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/hold"));
    client_flood(user, GET("/"), 256 << 20);
    client_await_bytes(user, 1);
    client_close(user);
    await_count(&counts.gone, 1);
    app_stop();
    ck_assert_int_eq(counts.requests, 1);
}

TEST(a_late_watcher_learns_that_the_client_has_left) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/hold-unwatched"));
    await_count(&counts.requests, 1);
    client_close(user);
    uv_sleep(200);
    app_watch();
    await_count(&counts.gone, 1);
    app_stop();
    ck_assert_int_eq(counts.gone, 1);
}

TEST(a_client_that_half_closes_is_probed_and_still_answered) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/hold") GET("/events"));
    client_half_close(user);
    client_await_bytes(user, 3);
    app_release();
    expect_reply(user, "GET /hold  h - ");

    client_read_head(user);
    client_read_chunk(user);
    client_await_bytes(user, 3);
    app_release();
    ck_assert(client_read_chunk(user) && !client_read_chunk(user));
    ck_assert_str_eq(spx_buffer_text(&user->body), "firstlast");
    expect_end(user);
    ck_assert_int_eq(counts.gone, 0);
    client_close(user);
    app_stop();
}

TEST(a_client_that_half_closes_and_later_closes_is_gone) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/hold"));
    client_half_close(user);
    client_await_bytes(user, 2);
    ck_assert_int_eq(counts.gone, 0);
    client_close(user);
    await_count(&counts.gone, 1);
    app_stop();
}
