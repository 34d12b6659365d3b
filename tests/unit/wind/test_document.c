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
        ck_assert(state_gap(state_at(&kept, time_s), state_at(&restarted, time_s)) == 0);
    }
}

/* Each number is as long as it can be. The stream adds a few dozen bytes to it. */
TEST(the_fullest_document_fits_a_message_and_reads_back) {
    spx_wind wind = spx_wind_default(UINT32_MAX, EPOCH_S - MONTH_S);
    wind.revision = UINT64_C(1) << 52;
    for (int i = 1; i <= 50; i++) {
        change(&wind, EPOCH_S + i / 70.0,
               "{\"direction\": [-1, -%d], \"gustiness\": %.17g, \"seed\": %u, \"starts_in\": 3.3,"
               "\"transition\": %.17g, \"clock\": {\"rate\": %.17g}}",
               i, i / 70.0, UINT32_MAX - i, 1 + i / 3.0, 1 + i / 77.0);
    }
    for (int i = 0; i < SPX_MAX_WIND_EVENTS; i++) {
        spx_wind_event event = add_event(
            &wind, EPOCH_S + 0.73,
            "{\"type\": \"dust_devil\", \"starts_in\": 0, \"duration\": %1$.17g, \"fade_in\": "
            "%1$.17g, \"fade_out\": %1$.17g, \"radius\": %1$.17g, \"height\": %1$.17g, \"speed\": "
            "%2$.17g, \"strength\": %2$.17g, \"dust\": 0.123456789, \"direction\": [-1, -3]}",
            86000 + 1 / 3.0, 99 + 1 / 3.0);
        cancel_event(&wind, EPOCH_S + 0.73, event.id);
    }
    ck_assert(wind.flow.count == SPX_TRACK_EASES && wind.gusts.count >= SPX_TRACK_EASES - 1);
    ck_assert(wind.wind_clock.count == SPX_WIND_CLOCK_LEGS &&
              wind.event_count == SPX_MAX_WIND_EVENTS);
    spx_buffer text = written(&wind, spx_wind_write);
    ck_assert_uint_lt(text.size, 31 << 10);
    spx_wind again;
    spx_problem problem = {0};
    assert_ok(read_text(&text, &again, &problem), &problem);
    expect_same_text(&wind, &again, spx_wind_write);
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

static spx_buffer example_with(const char *old, const char *new) {
    const char *at = strstr(EXAMPLE, old);
    ck_assert(at);
    spx_buffer text = {0};
    spx_buffer_printf(&text, "%.*s%s%s", (int)(at - EXAMPLE), EXAMPLE, new, at + strlen(old));
    return text;
}

static const struct {
    const char *sound, *damaged;
    spx_err code;
    const char *pointer, *words;
} DAMAGE[] = {
    {"\"model\":1", "\"tides\":1,\"model\":2", SPX_ERR_NEWER_FORMAT, "/model", "model 2"},
    {"\"revision\":2,", "", SPX_ERR_MISSING_FIELD, "/revision", "required"},
    {"\"rate\":1", "\"rate\":-1", SPX_ERR_INVALID_VALUE, "/clock/rate", "0 to 10"},
    {"\"events\":[]", "\"events\":[{}]", SPX_ERR_MISSING_FIELD, "/events/0/type", "required"},
    {"[]", "[{\"type\":\"gust\"}]", SPX_ERR_MISSING_FIELD, "/events/0/start", "required"},
    {"1800000060.25", "1800000000", SPX_ERR_INVALID_VALUE, "/flow/1/start", "the one before"},
    {"\"slope\":0", "\"slope\":4", SPX_ERR_INVALID_VALUE, "/flow/0/slope", "0 to 3"},
    {"\"flow\":[", "\"flow\":[1,2,3,4,5,6,7,", SPX_ERR_LIMIT_EXCEEDED, "/flow", "limit is 8"},
    {"\"speed\":12", "\"speed\":13", SPX_ERR_INVALID_VALUE, "", "must end at"},
    {"\"seed\":7", "\"seed\":8", SPX_ERR_INVALID_VALUE, "", "must end at"},
};

TEST_ROUNDS(a_damaged_document_is_refused, SPX_COUNT(DAMAGE)) {
    spx_buffer text = example_with(DAMAGE[_i].sound, DAMAGE[_i].damaged);
    spx_wind wind = {.revision = 77};
    spx_problem problem = {0};
    ck_assert_int_eq(read_text(&text, &wind, &problem), DAMAGE[_i].code);
    assert_problem(&problem, DAMAGE[_i].code, DAMAGE[_i].pointer, DAMAGE[_i].words);
    ck_assert_uint_eq(wind.revision, 77);
    spx_buffer_free(&text);
}

TEST(a_client_ignores_fields_and_events_that_it_does_not_know) {
    spx_buffer text = example_with("[]", "[{\"type\":\"hail\"}],\"tide\":3");
    spx_wind wind;
    spx_problem problem = {0};
    assert_ok(read_text(&text, &wind, &problem), &problem);
    ck_assert(wind.event_count == 0 && wind.base.speed_mps == 12);
    spx_buffer_free(&text);
}

TEST(a_saved_game_resumes_in_another_year_and_takes_changes) {
    spx_wind saved = spx_wind_default(1, EPOCH_S);
    spx_wind_event storm = add_event(&saved, EPOCH_S, "{\"type\": \"dust_storm\"}");
    change(&saved, EPOCH_S + 9, "{\"speed\": 20, \"transition\": 60, \"clock\": {\"rate\": 0.5}}");
    spx_buffer text = written(&saved, spx_wind_write);
    text.size--;
    spx_buffer_printf(&text, ",\"type\":\"wind\",\"time\":%.17g}", EPOCH_S + 30);

    double now_s = EPOCH_S + 20 * MONTH_S;
    spx_wind wind = spx_wind_default(2, now_s - 5);
    wind.revision = 0;
    spx_problem problem = {0};
    bool changed;
    assert_ok(try_change(&wind, now_s, spx_buffer_text(&text), &changed, &problem), &problem);
    ck_assert(changed && wind.revision == 1 && spx_wind_time(&wind, now_s + 8) == EPOCH_S + 34);
    for (int s = 30; s < 120; s++) {
        ck_assert(air_gap(air_at(&wind, EPOCH_S + s, 9, 2, 9),
                          air_at(&saved, EPOCH_S + s, 9, 2, 9)) == 0);
    }
    spx_wind_event gust = add_event(&wind, now_s, "{\"type\": \"gust\"}");
    ck_assert(gust.start_s == EPOCH_S + 30.125 && wind.revision == 2);
    ck_assert(strcmp(storm.id, "2") == 0 && strcmp(gust.id, "3") == 0);
    spx_buffer_free(&text);
}

TEST(a_document_restored_before_its_first_ease_still_changes_smoothly) {
    spx_buffer text = example_with("[]", "[],\"time\":100");
    spx_wind wind = spx_wind_default(2, EPOCH_S);
    spx_problem problem = {0};
    bool changed;
    assert_ok(try_change(&wind, EPOCH_S, spx_buffer_text(&text), &changed, &problem), &problem);
    wind_state before = state_at(&wind, 101);
    change(&wind, EPOCH_S + 1, "{\"speed\": 30, \"gustiness\": 0}");
    ck_assert_double_lt(state_gap(before, state_at(&wind, 101)), 1e-5);
    ck_assert(state_at(&wind, 105).velocity_mps.z == 30);
    spx_buffer_free(&text);
    text = written(&wind, spx_wind_write);
    assert_ok(read_text(&text, &wind, &problem), &problem);
    spx_buffer_free(&text);
}

static const struct {
    const char *ending;
    spx_err code;
    const char *pointer, *words;
} BAD_SAVES[] = {
    {"[]", SPX_ERR_MISSING_FIELD, "/time", "resume at"},
    {"[],\"time\":1e15", SPX_ERR_INVALID_VALUE, "/time", "Give a number"},
    {"[],\"time\":5,\"transition\":1", SPX_ERR_UNKNOWN_FIELD, "/transition", "Unknown"},
    {"[{\"type\":\"hail\"}],\"time\":5", SPX_ERR_INVALID_VALUE, "/events/0/type", "dust_storm"},
};

TEST_ROUNDS(a_bad_save_leaves_the_wind_alone, SPX_COUNT(BAD_SAVES)) {
    spx_buffer text = example_with("[]", BAD_SAVES[_i].ending);
    spx_wind wind = spx_wind_default(2, EPOCH_S), before = wind;
    spx_problem problem = {0};
    bool changed;
    try_change(&wind, EPOCH_S, spx_buffer_text(&text), &changed, &problem);
    assert_problem(&problem, BAD_SAVES[_i].code, BAD_SAVES[_i].pointer, BAD_SAVES[_i].words);
    expect_same_text(&wind, &before, spx_wind_write);
    spx_buffer_free(&text);
}
