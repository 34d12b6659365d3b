#include "fixture.h"

static spx_err read_text(const spx_buffer *text, spx_wind *out, spx_problem *problem) {
    spx_json json;
    spx_err err = spx_json_parse(text->data, text->size, &json, problem);
    if (!err) {
        err = spx_wind_read(json, out);
    }
    spx_json_free(&json);
    return err;
}

static void expect_same_text(const spx_wind *a, const spx_wind *b,
                             void (*write)(const spx_wind *, spx_buffer *)) {
    spx_buffer first = written(a, write);
    spx_buffer second = written(b, write);
    expect(strcmp(spx_buffer_text(&first), spx_buffer_text(&second)) == 0, "%.900s\n%.900s",
           spx_buffer_text(&first), spx_buffer_text(&second));
    spx_buffer_free(&first);
    spx_buffer_free(&second);
}

/* One wind is stored and read back before each change, and the other never is. */
TEST(a_restart_changes_nothing) {
    test_random random = {1};
    spx_wind kept = spx_wind_default(1, EPOCH_S - MONTH_S);
    spx_wind restarted = kept;
    double now_s = EPOCH_S;
    for (int i = 0; i < 500; i++) {
        spx_buffer text = written(&restarted, spx_wind_write);
        spx_problem problem = {0};
        assert_ok(read_text(&text, &restarted, &problem), &problem);
        spx_buffer_free(&text);
        now_s += pow(10, random_between(&random, -4, 1));
        test_random same = random;
        change_at_random(&kept, now_s, true, &random);
        change_at_random(&restarted, now_s, true, &same);
        expect_same_text(&kept, &restarted, spx_wind_write);
        double time_s = now_s + random_between(&random, 0, 5);
        ck_assert(state_gap(spx_wind_at(&kept, time_s), spx_wind_at(&restarted, time_s)) == 0);
    }
}

TEST(the_fullest_document_is_under_4_kib) {
    spx_wind wind = spx_wind_default(UINT32_MAX, EPOCH_S - MONTH_S);
    for (int i = 1; i <= 50; i++) {
        change(&wind, EPOCH_S + i / 7.0,
               "{\"direction\": [-1, -%d], \"gustiness\": %.17g, \"seed\": %u, \"starts_in\": 3.3,"
               "\"transition\": %.17g}",
               i, i / 70.0, UINT32_MAX - i, 1 + i / 3.0);
    }
    ck_assert(wind.flow.count == SPX_TRACK_EASES && wind.gusts.count == SPX_TRACK_EASES);
    spx_buffer text = written(&wind, spx_wind_write);
    ck_assert_uint_lt(text.size, 4096);
    spx_buffer_free(&text);
}

TEST(the_base_is_a_change_body_that_writes_back_the_same) {
    test_random random = {2};
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    for (int i = 0; i < 3000; i++) {
        change_at_random(&wind, EPOCH_S + i, true, &random);
        spx_point direction = wind.base.direction;
        expect(fabs(hypot(direction.x, direction.z) - 1) < 1e-14, "not a unit direction");
        spx_buffer base = written(&wind, spx_wind_write_base);
        spx_wind other = spx_wind_default(2, EPOCH_S);
        change(&other, EPOCH_S, "%s", spx_buffer_text(&base));
        expect_same_text(&wind, &other, spx_wind_write_base);
        expect(!change(&wind, EPOCH_S + i, "%s", spx_buffer_text(&base)), "changed itself");
        spx_buffer_free(&base);
    }
}

/* The example in proto/wind.md. */
static const char EXAMPLE[] =
    "{\"model\":1,\"revision\":2,\"valid_from\":1800000060,\"direction\":[0,1],\"speed\":12,"
    "\"gustiness\":0.5,\"seed\":7,\"clock\":{\"server\":0,\"local\":0,\"rate\":1},\"flow\":["
    "{\"start\":1800000000,\"duration\":0,\"slope\":0,\"from\":[5,0],\"to\":[5,0],\"offset\":[0,0]}"
    ","
    "{\"start\":1800000060.25,\"duration\":5,\"slope\":0,\"from\":[5,0],\"to\":[0,12],"
    "\"offset\":[301.25,0]}],\"gusts\":[{\"start\":1800000000,\"duration\":0,\"slope\":0,"
    "\"from\":0.5,\"to\":0.5,\"seed\":7}],\"events\":[]}";

TEST(the_example_is_what_is_written) {
    spx_wind wind = spx_wind_default(7, EPOCH_S);
    change(&wind, EPOCH_S + 60, "{\"direction\": [0, 1], \"speed\": 12, \"transition\": 5}");
    spx_buffer text = written(&wind, spx_wind_write);
    ck_assert_str_eq(spx_buffer_text(&text), EXAMPLE);
    spx_buffer_free(&text);
}

static const struct {
    const char *sound, *damaged;
    spx_err code;
    const char *pointer, *words;
} DAMAGE[] = {
    {"\"model\":1", "\"tides\":1,\"model\":2", SPX_ERR_NEWER_FORMAT, "/model", "model 2"},
    {"\"revision\":2,", "", SPX_ERR_MISSING_FIELD, "/revision", "required"},
    {"\"rate\":1", "\"rate\":0", SPX_ERR_INVALID_VALUE, "/clock", "server time"},
    {"\"events\":[]", "\"events\":[{}]", SPX_ERR_INVALID_VALUE, "/events", "0 items"},
    {"1800000060,", "5,", SPX_ERR_INVALID_VALUE, "/flow/0/start", "valid_from"},
    {"1800000060.25", "1800000000", SPX_ERR_INVALID_VALUE, "/flow/1/start", "the one before"},
    {"\"slope\":0", "\"slope\":4", SPX_ERR_INVALID_VALUE, "/flow/0/slope", "0 to 3"},
    {"\"flow\":[", "\"flow\":[1,2,3,4,5,6,7,", SPX_ERR_LIMIT_EXCEEDED, "/flow", "limit is 8"},
    {"\"speed\":12", "\"speed\":13", SPX_ERR_INVALID_VALUE, "", "must end at"},
    {"\"seed\":7", "\"seed\":8", SPX_ERR_INVALID_VALUE, "", "must end at"},
};

TEST_ROUNDS(a_damaged_document_is_refused, SPX_COUNT(DAMAGE)) {
    const char *at = strstr(EXAMPLE, DAMAGE[_i].sound);
    ck_assert(at);
    spx_buffer text = {0};
    spx_buffer_printf(&text, "%.*s%s%s", (int)(at - EXAMPLE), EXAMPLE, DAMAGE[_i].damaged,
                      at + strlen(DAMAGE[_i].sound));
    spx_wind wind = {.revision = 77};
    spx_problem problem = {0};
    ck_assert_int_eq(read_text(&text, &wind, &problem), DAMAGE[_i].code);
    assert_problem(&problem, DAMAGE[_i].code, DAMAGE[_i].pointer, DAMAGE[_i].words);
    ck_assert_uint_eq(wind.revision, 77);
    spx_buffer_free(&text);
}

static double number(const spx_json *object, const char *key) {
    return spx_json_number(spx_json_need(object, key), 0, 1e10, 0);
}

static spx_point pair(const spx_json *object, const char *key) {
    double n[2] = {0};
    spx_json_numbers(spx_json_need(object, key), 2, -1e10, 1e10, n);
    return (spx_point){n[0], n[1]};
}

TEST(the_published_vector_holds) {
    spx_buffer text = read_test_file(SPX_SOURCE_DIR "/proto/vectors", "wind.json");
    spx_problem problem = {0};
    spx_json json;
    assert_ok(spx_json_parse(text.data, text.size, &json, &problem), &problem);
    spx_wind published = {0};
    assert_ok(spx_wind_read(spx_json_need(&json, "document"), &published), &problem);

    spx_wind replayed = spx_wind_default((uint32_t)number(&json, "seed"), number(&json, "created"));
    spx_json changes = spx_json_need(&json, "changes");
    SPX_JSON_EACH (item, &changes) {
        bool changed;
        spx_wind_change(&replayed, spx_json_need(&item, "body"), number(&item, "time"), &changed);
    }
    ck_assert_uint_eq(replayed.revision, published.revision);

    spx_json samples = spx_json_need(&json, "samples");
    ck_assert_uint_eq(spx_json_array(samples, 1, 99), 10);
    SPX_JSON_EACH (item, &samples) {
        spx_wind_state want = {pair(&item, "velocity"), pair(&item, "offset"),
                               number(&item, "gustiness"), (uint32_t)number(&item, "seed")};
        ck_assert_double_lt(state_gap(spx_wind_at(&published, number(&item, "time")), want), 1e-6);
        ck_assert_double_lt(state_gap(spx_wind_at(&replayed, number(&item, "time")), want), 1e-6);
    }
    assert_ok(spx_json_status(json), &problem);
    spx_json_free(&json);
    spx_buffer_free(&text);
}
