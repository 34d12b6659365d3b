#include "server/http/url.h"

#include "harness.h"

static spx_url parse(const char *path, const char *query, spx_arena *arena) {
    spx_url url;
    spx_problem problem = {0};
    assert_ok(spx_url_parse(path, query, arena, &url, &problem), &problem);
    return url;
}

TEST(paths_are_split_before_they_are_decoded) {
    spx_arena arena = {0};
    ck_assert_uint_eq(parse("/", "", &arena).segment_count, 0);
    spx_url url = parse("/a%2fb//c+%C3%a9%2520/", "", &arena);
    ck_assert_uint_eq(url.segment_count, 4);
    ck_assert_str_eq(url.segments[0], "a/b");
    ck_assert_str_eq(url.segments[1], "");
    ck_assert_str_eq(url.segments[2], "c+\xc3\xa9%20");
    ck_assert_str_eq(url.segments[3], "");
    ck_assert_uint_eq(url.parameter_count, 0);
    spx_arena_free(&arena);
}

TEST(parameters_keep_their_order) {
    spx_arena arena = {0};
    spx_url url = parse("/", "z=1,2&&flag&a+b=c+%2B%26=d&empty=&", &arena);
    ck_assert_uint_eq(url.parameter_count, 4);
    ck_assert_str_eq(url.parameters[0].name, "z");
    ck_assert_str_eq(spx_url_get(&url, "z"), "1,2");
    ck_assert_str_eq(spx_url_get(&url, "flag"), "");
    ck_assert_str_eq(spx_url_get(&url, "a b"), "c +&=d");
    ck_assert_str_eq(spx_url_get(&url, "empty"), "");
    ck_assert_ptr_null(spx_url_get(&url, "Z"));
    spx_arena_free(&arena);
}

static const struct {
    const char *path, *query;
    spx_err code;
    const char *words;
} refused[] = {
    {"", "", SPX_ERR_BAD_REQUEST, "must start with '/'"},
    {"*", "", SPX_ERR_BAD_REQUEST, "must start with '/'"},
    {"/a%", "", SPX_ERR_BAD_REQUEST, "path has '%'"},
    {"/a%4/1", "", SPX_ERR_BAD_REQUEST, "path has '%4'"},
    {"/a%00", "", SPX_ERR_BAD_REQUEST, "path has %00"},
    {"/a", "b=%g1", SPX_ERR_BAD_REQUEST, "query has '%g1'"},
    {"/a", "%00=1", SPX_ERR_BAD_REQUEST, "query has %00"},
    {"/a", "a=1&b=2&%61", SPX_ERR_INVALID_PARAMETER, "'a' more than once"},
};

TEST_ROUNDS(bad_urls_are_refused, SPX_COUNT(refused)) {
    spx_arena arena = {0};
    spx_url url;
    spx_problem problem = {0};
    ck_assert(spx_url_parse(refused[_i].path, refused[_i].query, &arena, &url, &problem));
    assert_problem(&problem, refused[_i].code, "", refused[_i].words);
    ck_assert_uint_eq(url.segment_count + url.parameter_count, 0);
    spx_arena_free(&arena);
}

TEST(every_byte_survives_escaping) {
    char all[256] = {0};
    for (int i = 0; i < 255; i++) {
        all[i] = (char)(i + 1);
    }
    spx_buffer path = {0};
    spx_buffer query = {0};
    spx_buffer_add_text(&path, "/");
    spx_url_add_escaped(&path, all);
    spx_buffer_add_text(&query, "v=");
    spx_url_add_escaped(&query, all);
    spx_arena arena = {0};
    spx_url url = parse(spx_buffer_text(&path), spx_buffer_text(&query), &arena);
    ck_assert_str_eq(url.segments[0], all);
    ck_assert_str_eq(spx_url_get(&url, "v"), all);
    spx_buffer_free(&query);
    spx_url_add_escaped(&query, "-1.5,a_~ /+");
    ck_assert_str_eq(spx_buffer_text(&query), "-1.5,a_~%20%2F%2B");
    spx_arena_free(&arena);
    spx_buffer_free(&path);
    spx_buffer_free(&query);
}
