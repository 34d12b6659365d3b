#include <regex.h>
#include <string.h>

#include "client.h"
#include "core/base/limits.h"

#define CHUNKED START("POST", "/") "Transfer-Encoding: chunked\r\n\r\n"
#define H2C "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAM\r\n"

/* Each leaves the connection open. */
static const struct {
    const char *request, *reply;
} accepted[] = {
    {GET("/a%20b?x=1?y"), "GET /a%20b x=1?y h - "},
    {"\r\n\r\n" GET("/"), "GET /  h - "},
    {GET("/slow?1"), "GET /slow 1 h - "},
    {GET("/stream"), "onetwo"},
    {GET("http://other:80/a?b"), "GET /a b other:80 - "},
    {GET("HTTPS://other?b"), "GET / b other - "},
    {GET("http://[::1]:1"), "GET /  [::1]:1 - "},
    {START("OPTIONS", "*") "\r\n", "OPTIONS *  h - "},
    {START("GET", "/") "x-tEST: \t a  b \t\r\n\r\n", "GET /  h a  b "},
    {START("GET", "/") "X-Test:\r\nX-Other: a\r\n\r\n", "GET /  h  "},
    {START("GET", "/") "X-Empty: \r\nX-Test: a\r\n\r\n", "GET /  h a "},
    {START("GET", "/") "X-Test: a\r\nB: 1\r\nx-test: b\r\nb: 2\r\nX-TEST: c\r\n\r\n",
     "GET /  h a, b, c "},
    {"GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n", "GET /  - - "},
    {"GET http://o/ HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", "GET /  o - "},
    {START("POST", "/") "\r\n", "POST /  h - "},
    {START("PUT", "/") "Content-Length: 0\r\n\r\n", "PUT /  h - "},
    {START("PATCH", "/slow") "Content-Length: 5\r\n\r\na\n b\r", "PATCH /slow  h - a\n b\r"},
    {START("POST", "/small") "Content-Length: 10\r\n\r\n0123456789\r\n",
     "POST /small  h - 0123456789"},
    {CHUNKED "0\r\n\r\n", "POST /  h - "},
    {CHUNKED "3;a=b\r\n \n\r\r\nA\r\n0123456789\r\n0\r\nX-Test: trailer\r\n\r\n",
     "POST /  h -  \n\r0123456789"},
    {START("GET", "/") H2C "\r\n", "GET /  h - "},
    {START("POST", "/") H2C "Content-Length: 2\r\n\r\nab", "POST /  h - ab"},
    {START("POST", "/") H2C "Transfer-Encoding: Chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n",
     "POST /  h - ab"},
};

/* Each closes it. */
static const struct {
    const char *request;
    int status;
    const char *words;
} refused[] = {
    {"\x16\x03\x01\x02", 400, "bad_request  : The request does not start"},
    {"BREW / HTTP/1.1\r\n\r\n", 400, "known HTTP method"},
    {"GET /a\x01 HTTP/1.1\r\n\r\n", 400, "not valid HTTP/1.1"},
    {"GET /a b HTTP/1.1\r\n\r\n", 400, "not valid HTTP/1.1"},
    {"GET / HTTP/2.0\r\nHost: h\r\n\r\n", 400, "HTTP/2.0"},
    {"GET /\r\n\r\n", 400, "HTTP/0.9"},
    {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, "HTTP/2"},
    {START("CONNECT", "h:80") "\r\n", 501, "no proxy"},
    {GET("ftp://h/"), 400, "must be a path"},
    {GET("http://u@h/"), 400, "must be a path"},
    {GET("/a#b"), 400, "fragment"},
    {"GET /a?b HTTP/1.1\r\n\r\n", 400, "bad_request GET /a: An HTTP/1.1 request needs a Host"},
    {"GET http://h/ HTTP/1.1\r\n\r\n", 400, "needs a Host"},
    {START("GET", "/") "host: h\r\n\r\n", 400, "two Host"},
    {START("GET", "/") "A: b\r\n c\r\n\r\n", 400, "bad_request GET /"},
    {START("GET", "/") "A:\r\n\tc\r\n\r\n", 400, "bad_request GET /"},
    {START("GET", "/") ": b\r\n\r\n", 400, "bad_request GET /"},
    {START("GET", "/") "A : b\r\n\r\n", 400, "bad_request"},
    {START("GET", "/") "X-Test: seen\r\nA\r\n\r\n", 400, "seen"},
    {START("GET", "/") "A: b\nC: d\r\n\r\n", 400, "bad_request"},
    {START("GET", "/") "A:\rxC: d\r\n\r\n", 400, "bad_request"},
    {"GET / HTTP/1.1\nHost: h\n\n", 400, "bad_request"},
    {START("POST", "/") "Content-Length : 1\r\n\r\na", 400, "bad_request"},
    {START("POST", "/") "Content-Length: -1\r\n\r\n", 400, "Content-Length"},
    {START("POST", "/") "Content-Length: 1, 1\r\n\r\na", 400, "Content-Length"},
    {START("POST", "/") "Content-Length: 99999999999999999999\r\n\r\n", 400, "Content-Length"},
    {START("POST", "/") "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", 400, "Content-Length"},
    {START("POST", "/") "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400,
     "Content-Length"},
    {START("POST", "/") "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n", 400,
     "Content-Length"},
    {START("POST", "/") "Transfer-Encoding:\r\nContent-Length: 1\r\n\r\na", 400, "Content-Length"},
    {START("POST", "/") "Transfer-Encoding: gzip\r\n\r\n", 400, "Transfer-Encoding"},
    {START("POST", "/") "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", 501, "gzip"},
    {"POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400, "HTTP/1.0"},
    {CHUNKED "x\r\n", 400, "chunk size"},
    {CHUNKED "1\r\nab\r\n0\r\n\r\n", 400, "bad_request POST /"},
    {CHUNKED "1\r\na\r\n0\r\nA: b\n\r\n", 400, "bad_request POST /"},
    {START("POST", "/") "Expect: more\r\nContent-Length: 1\r\n\r\n", 417, "'Expect: more'"},
    {START("POST", "/refuse") "Content-Length: 1\r\n\r\n", 403, "forbidden_host POST /refuse"},
    {START("POST", "/small") "Content-Length: 11\r\n\r\n", 413, "limit of 10 bytes"},
    {START("POST", "/") "Content-Length: 18446744073709551615\r\n\r\n", 413, "limit"},
    {START("POST", "/small") "Transfer-Encoding: chunked\r\n\r\n6\r\nabcdef\r\n5\r\nabcde", 413,
     "limit of 10 bytes"},
};

/* Whole, a byte at a time, and at random. */
static const int piece_sizes[] = {1 << 30, 1, 7, 40};

TEST_ROUNDS(good_requests_are_answered_however_they_are_split, SPX_COUNT(piece_sizes)) {
    test_random random = {(uint64_t)_i};
    app_start(app_defaults());
    client *user = client_open();
    for (size_t i = 0; i < SPX_COUNT(accepted); i++) {
        client_send_split(user, accepted[i].request, piece_sizes[_i], &random);
        expect_reply(user, accepted[i].reply);
        ck_assert(client_head_has(user, "\r\nConnection: keep-alive\r\n"));
    }
    client_close(user);
    app_stop();
}

TEST_ROUNDS(bad_requests_are_refused_however_they_are_split, SPX_COUNT(piece_sizes)) {
    test_random random = {(uint64_t)_i};
    app_start(app_defaults());
    for (size_t i = 0; i < SPX_COUNT(refused); i++) {
        client *user = client_open();
        client_send_split(user, refused[i].request, piece_sizes[_i], &random);
        client_send(user, GET("/never-read"));
        expect_fault(user, refused[i].status, refused[i].words);
        ck_assert(client_head_has(user, "\r\nConnection: close\r\n"));
        expect_end(user);
        client_close(user);
    }
    ck_assert_int_eq(counts.requests, 0);
    app_stop();
}

TEST_ROUNDS(a_random_pipeline_is_answered_in_order_after_a_half_close, 4) {
    test_random random = {(uint64_t)_i};
    int picks[200];
    spx_buffer requests = {0};
    for (size_t i = 0; i < SPX_COUNT(picks); i++) {
        picks[i] = random_below(&random, SPX_COUNT(accepted));
        spx_buffer_add_text(&requests, accepted[picks[i]].request);
    }
    app_start(app_defaults());
    client *user = client_open();
    client_send_split(user, spx_buffer_text(&requests), 30 << (3 * _i), &random);
    client_half_close(user);
    for (size_t i = 0; i < SPX_COUNT(picks); i++) {
        expect_reply(user, accepted[picks[i]].reply);
    }
    expect_end(user);
    client_close(user);
    spx_buffer_free(&requests);
    app_stop();
}

TEST(damaged_requests_never_harm_the_server) {
    static const char damage[] = "\r\n \t:;,/?@#09aH\x7f\xff";
    test_random random = {5};
    app_start(app_defaults());
    for (int round = 0; round < 1000; round++) {
        spx_buffer text = {0};
        spx_buffer_add_text(&text, accepted[random_below(&random, SPX_COUNT(accepted))].request);
        for (int i = random_below(&random, 3); i >= 0; i--) {
            text.data[random_below(&random, (int)text.size)] =
                (uint8_t)damage[random_below(&random, sizeof damage)];
        }
        client *user = client_open();
        client_send_bytes(user, text.data, text.size);
        client_half_close(user);
        client_read_head(user);
        client_drain(user);
        client_close(user);
        spx_buffer_free(&text);
    }
    ck_assert_int_gt(counts.faults, 500);
    ck_assert_int_gt(counts.requests, 50);
    app_stop();
}

TEST(every_cut_of_a_request_is_a_fault) {
    static const char request[] = CHUNKED "2\r\nab\r\n0\r\nA: b\r\n\r\n";
    app_start(app_defaults());
    for (size_t size = 1; size < strlen(request); size++) {
        client *user = client_open();
        client_send_bytes(user, request, size);
        client_half_close(user);
        expect_fault(user, 400, size < strlen(CHUNKED) ? "request's head" : "request's body");
        expect_end(user);
        client_close(user);
    }
    app_stop();
}

/* Sends `start`, padding and `end`: `size` bytes in all. */
static void send_padded(client *user, const char *start, size_t size, const char *end) {
    spx_buffer text = {0};
    spx_buffer_add_text(&text, start);
    while (text.size + strlen(end) < size) {
        spx_buffer_add_text(&text, "a");
    }
    spx_buffer_add_text(&text, end);
    client_send(user, spx_buffer_text(&text));
    spx_buffer_free(&text);
}

TEST(the_head_limit_is_exact) {
    app_start(app_defaults());
    client *user = client_open();
    send_padded(user, START("GET", "/") "A: ", SPX_MAX_HEAD_BYTES, "\r\n\r\n");
    expect_reply(user, "GET /  h - ");
    send_padded(user, START("GET", "/") "A: ", SPX_MAX_HEAD_BYTES + 1, "\r\n\r\n");
    expect_fault(user, 431, "16384 bytes");
    expect_end(user);
    client_close(user);
    app_stop();
}

static const char *const endless[] = {"GET /", START("GET", "/"), CHUNKED "1;", CHUNKED "0\r\nA: "};

TEST_ROUNDS(nothing_but_content_may_go_on_for_ever, SPX_COUNT(endless)) {
    app_start(app_defaults());
    client *user = client_open();
    send_padded(user, endless[_i], (size_t)2 * SPX_MAX_HEAD_BYTES, "");
    expect_fault(user, 431, "head_bytes");
    client_close(user);
    app_stop();
}

TEST(headers_are_limited_in_number) {
    app_start(app_defaults());
    client *user = client_open();
    for (int count = SPX_MAX_HEADERS; count <= SPX_MAX_HEADERS + 1; count++) {
        client_send(user, START("GET", "/"));
        for (int i = 1; i < count; i++) {
            client_send(user, "A: b\r\n");
        }
        client_send(user, "\r\n");
    }
    expect_reply(user, "GET /  h - ");
    expect_fault(user, 431, "128 headers");
    client_close(user);
    app_stop();
}

TEST(a_refusal_of_a_whole_request_keeps_the_connection) {
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, GET("/refuse") START("GET", "/") "Expect: more\r\n\r\n");
    expect_fault(user, 403, "No.");
    expect_fault(user, 417, "Expect");
    expect_alive(user);
    client_close(user);
    app_stop();
}

TEST(replies_have_the_headers_they_need) {
    regex_t form;
    ck_assert_int_eq(
        regcomp(&form,
                "^HTTP/1.1 200 OK\r\nDate: [A-Z][a-z]{2}, [0-3][0-9] [A-Z][a-z]{2} 2[0-9]{3} "
                "[0-9:]{8} GMT\r\nContent-Type: text/plain\r\nX-App: 1\r\n"
                "Connection: keep-alive\r\nContent-Length: 4194304\r\n\r\n$",
                REG_EXTENDED),
        0);
    app_start(app_defaults());
    client *user = client_open();
    client_send(user, START("HEAD", "/big") "\r\n" GET("/204") GET("/304"));
    client_read_head(user);
    ck_assert_int_eq(regexec(&form, spx_buffer_text(&user->head), 0, NULL, 0), 0);
    for (int status = 204; status <= 304; status += 100) {
        client_read_head(user);
        ck_assert_int_eq(user->status, status);
        ck_assert(!client_head_has(user, "Content-Length"));
    }
    expect_alive(user);
    client_close(user);
    regfree(&form);
    app_stop();
}
