#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "client.h"
#include "core/base/exact.h"
#include "core/base/limits.h"

enum { SPOOLED_BYTES = SPX_MAX_JSON_BYTES + 1234567 };

static void send_head(client *user, const char *path, size_t size, const char *headers) {
    char head[256];
    snprintf(head, sizeof head, START("POST", "%s") "Content-Length: %zu\r\n%s\r\n", path, size,
             headers);
    client_send(user, head);
}

static void send_chunks(client *user, const char *path, const spx_bytes *body) {
    test_random random = {body->size};
    char line[256];
    snprintf(line, sizeof line, START("POST", "%s") "Transfer-Encoding: chunked\r\n\r\n", path);
    client_send(user, line);
    for (size_t sent = 0; sent < body->size;) {
        size_t size = 1 + (size_t)random_below(&random, 100000);
        size = SPX_MIN(size, body->size - sent);
        snprintf(line, sizeof line, "%zx\r\n", size);
        client_send(user, line);
        client_send_bytes(user, body->data + sent, size);
        client_send(user, "\r\n");
        sent += size;
    }
    client_send(user, "0\r\n\r\n");
}

static void upload(client *user, const char *path, size_t size, bool chunked) {
    spx_bytes *body = pattern_new(size);
    if (chunked) {
        send_chunks(user, path, body);
    } else {
        send_head(user, path, size, "");
        client_send_bytes(user, body->data, size);
    }
    spx_release(body);
}

static void expect_counted(client *user, size_t size) {
    char text[64];
    snprintf(text, sizeof text, "%zu of %zu", size, size);
    expect_reply(user, text);
}

/* Returns once the server has agreed to take the body. */
static void announce(client *user, size_t size) {
    send_head(user, "/count", size, "Expect: 100-Continue\r\n");
    client_read_head(user);
    ck_assert_int_eq(user->status, 100);
}

static const size_t sizes[] = {300001, SPX_MAX_JSON_BYTES, SPX_MAX_JSON_BYTES + 1, SPOOLED_BYTES};

TEST_ROUNDS(large_bodies_arrive_intact, 2 * SPX_COUNT(sizes)) {
    app_start(app_defaults());
    client *user = client_open();
    upload(user, "/count", sizes[_i / 2], _i % 2);
    client_send(user, GET("/next"));
    client_half_close(user);
    expect_counted(user, sizes[_i / 2]);
    expect_reply(user, "GET /next  h - ");
    expect_end(user);
    client_close(user);
    app_stop();
}

TEST(continue_is_sent_only_for_a_body_that_is_wanted) {
    app_start(app_defaults());
    client *user = client_open();
    announce(user, 2);
    client_send_bytes(user, "\0\1", 2);
    expect_counted(user, 2);
    send_head(user, "/count", 0, "Expect: 100-continue\r\n");
    expect_counted(user, 0);
    client_send(user, "PUT / HTTP/1.0\r\nConnection: keep-alive\r\nExpect: 100-continue\r\n"
                      "Content-Length: 1\r\n\r\na");
    expect_reply(user, "PUT /  - - a");
    send_head(user, "/small", 11, "Expect: 100-continue\r\n");
    expect_fault(user, 413, "10 bytes");
    expect_end(user);
    client_close(user);
    app_stop();
}

TEST(an_early_refusal_reaches_a_client_that_sends_all_before_it_reads) {
    app_start(app_defaults());
    client *user = client_open();
    upload(user, "/small", SPOOLED_BYTES, false);
    expect_fault(user, 413, "10 bytes");
    expect_end(user);
    client_close(user);
    app_stop();
}

TEST_ROUNDS(bodies_share_one_budget, 2) {
    spx_http_def def = app_defaults();
    def.body_budget_bytes = 100000;
    app_start(def);
    client *holder = client_open();
    upload(holder, "/hold", 60000, false);
    await_count(&counts.requests, 1);
    client *user = client_open();
    upload(user, "/count", 40000, false);
    expect_counted(user, 40000);
    upload(user, "/count", 40001, _i);
    expect_fault(user, 503, "memory budget");
    client_close(user);

    app_release();
    client_read_reply(holder);
    upload(holder, "/count", 100000, false);
    expect_counted(holder, 100000);
    client_close(holder);
    app_stop();
}

TEST_ROUNDS(a_small_body_needs_none_of_the_budget, 2) {
    spx_http_def def = app_defaults();
    def.body_budget_bytes = 0;
    app_start(def);
    client *user = client_open();
    upload(user, "/count", SPX_SMALL_BODY_BYTES, _i);
    expect_counted(user, SPX_SMALL_BODY_BYTES);
    upload(user, "/count", SPX_SMALL_BODY_BYTES + 1, _i);
    expect_fault(user, 503, "memory budget");
    client_close(user);
    app_stop();
}

TEST(a_spooled_body_takes_little_of_the_budget) {
    spx_http_def def = app_defaults();
    def.body_budget_bytes = 1 << 20;
    app_start(def);
    client *user = client_open();
    for (int i = 0; i < 2; i++) {
        upload(user, "/count", SPOOLED_BYTES, false);
        expect_counted(user, SPOOLED_BYTES);
    }
    client_close(user);
    app_stop();
}

TEST(abandoned_uploads_leave_nothing_behind) {
    app_start(app_defaults());
    spx_bytes *part = pattern_new(2 << 20);
    for (size_t size = 0; size <= part->size; size = 8 * size + 7) {
        client *user = client_open();
        announce(user, SPOOLED_BYTES);
        client_send_bytes(user, part->data, size);
        struct linger reset = {.l_onoff = 1};
        setsockopt(user->socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        client_close(user);
    }
    client *last = client_open();
    announce(last, SPOOLED_BYTES);
    client_send_bytes(last, part->data, part->size);
    app_stop();
    ck_assert_int_eq(counts.requests, 0);
    client_close(last);
    spx_release(part);
}

/* A limit on the size of files stands in for a full disk: midway, and at the last byte. */
TEST_ROUNDS(a_full_disk_is_reported, 2) {
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    struct rlimit limit = {_i ? SPOOLED_BYTES - 1 : 8 << 20, before.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    app_start(app_defaults());
    client *user = client_open();
    upload(user, "/count", SPOOLED_BYTES, false);
    expect_fault(user, 507, "disk_full POST /count");
    ck_assert(client_head_has(user, _i ? "Connection: keep-alive" : "Connection: close"));
    client_close(user);
    app_stop();
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
}

TEST(an_unusable_spool_folder_is_reported) {
    spx_http_def def = app_defaults();
    def.spool_folder = SPX_SOURCE_DIR "/LICENSE";
    app_start(def);
    client *user = client_open();
    send_head(user, "/count", SPOOLED_BYTES, "");
    expect_fault(user, 500, "temporary file: Not a directory");
    client_close(user);
    app_stop();
}
