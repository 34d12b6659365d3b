#include "fixture.h"

static spx_wind still_air(void) {
    spx_wind wind = spx_wind_default(1, EPOCH_S - 10);
    change(&wind, EPOCH_S - 10, "{\"speed\": 0}");
    return wind;
}

static double middle_s(spx_wind_event event) {
    return event.start_s + event.duration_s / 2;
}

static const struct {
    spx_rect scene;
    const char *body;
} STORMS[] = {
    {{-256, -256, 256, 256}, "{\"type\": \"dust_storm\"}"},
    {{0, 0, 8, 8}, "{\"type\": \"dust_storm\"}"},
    {{60000, -9000, 125000, 56000}, "{\"type\": \"dust_storm\", \"direction\": [-1, 1]}"},
    {{-256, -256, 256, 256}, "{\"type\": \"dust_storm\", \"duration\": 60}"},
    {{-4000, -4000, 4000, 4000}, "{\"type\": \"dust_storm\", \"duration\": 5}"},
    {{-256, -256, 256, 256}, "{\"type\": \"dust_storm\", \"speed\": 2}"},
    {{-256, -256, 256, 256}, "{\"type\": \"dust_storm\", \"speed\": 0}"},
    {{-256, -256, 256, 256}, "{\"type\": \"dust_storm\", \"position\": [-5000, 70]}"},
};

TEST_ROUNDS(a_storm_is_thick_over_the_scene_by_half_its_duration, SPX_COUNT(STORMS)) {
    spx_rect r = STORMS[_i].scene;
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    spx_problem problem = {0};
    assert_ok(try_event(&wind, EPOCH_S, r, STORMS[_i].body, &problem), &problem);
    spx_wind_event storm = wind.events[0];
    ck_assert_double_le(storm.speed_mps, 28);
    double added_mps = 0;
    for (int i = 0; i <= 10; i++) {
        for (int j = 0; j <= 10; j++) {
            double x = r.x0 + (r.x1 - r.x0) * i / 10, z = r.z0 + (r.z1 - r.z0) * j / 10;
            spx_air air = air_at(&wind, middle_s(storm), x, 10, z);
            expect(air.dust > 0.6 && air.dust <= 1, "dust is %g at %g, %g", air.dust, x, z);
            added_mps += ((air.velocity_mps[0] - 5) * storm.direction.x +
                          air.velocity_mps[2] * storm.direction.z) /
                         121;
        }
    }
    ck_assert_double_eq_tol(added_mps / storm.strength_mps, 1,
                            0.35); /* a small scene is one gust */
}

TEST(a_front_starts_outside_and_crosses_at_its_speed) {
    spx_wind wind = still_air();
    spx_wind_event storm = add_event(&wind, EPOCH_S, "{\"type\": \"dust_storm\"}");
    double arrivals_s[2];
    for (int i = 0; i < 2; i++) {
        arrivals_s[i] = storm.start_s;
        while (air_at(&wind, arrivals_s[i], i ? 256 : -256, 2, 0).dust < 0.4) {
            arrivals_s[i] += 0.01;
        }
    }
    ck_assert_double_gt(arrivals_s[0], storm.start_s + storm.fade_in_s);
    ck_assert_double_eq_tol(512 / (arrivals_s[1] - arrivals_s[0]), storm.speed_mps, 0.05);
    ck_assert(air_at(&wind, middle_s(storm), 0, storm.height_m, 0).dust == 0);
}

TEST_ROUNDS(a_devil_travels_spins_lifts_and_ends_at_its_radius, 2) {
    spx_wind wind = still_air();
    spx_wind_event devil = add_event(
        &wind, EPOCH_S, "{\"type\": \"dust_devil\", \"clockwise\": %s}", _i ? "true" : "false");
    double time_s = middle_s(devil);
    spx_air core = air_at(&wind, time_s, 0, 9, 0);
    ck_assert(core.velocity_mps[1] > 5 && core.dust == devil.dust);
    spx_air wall = air_at(&wind, time_s, devil.radius_m / sqrt(5), 2, 0);
    ck_assert_double_eq_tol(wall.velocity_mps[2], _i ? 16 : -16, 1e-9);
    ck_assert_double_lt(wall.velocity_mps[0], 0);
    ck_assert(air_at(&wind, time_s, 0, 2, devil.radius_m).velocity_mps[0] == 0);
    ck_assert(air_at(&wind, time_s + 10, 10 * devil.speed_mps, 9, 0).dust == devil.dust);
    ck_assert(air_at(&wind, time_s + 10, 0, 9, 0).dust == 0);
}

TEST(a_gust_pushes_one_way_and_a_blast_every_way) {
    spx_wind wind = still_air();
    add_event(&wind, EPOCH_S, "{\"type\": \"gust\", \"position\": [9, 9], \"direction\": [0, -2]}");
    ck_assert(air_at(&wind, EPOCH_S + 3, 9, 1, 9).velocity_mps[2] == -12);
    add_event(&wind, EPOCH_S + 10, "{\"type\": \"gust\", \"blast\": true}");
    ck_assert_double_gt(air_at(&wind, EPOCH_S + 10.5, 9, 1, 0).velocity_mps[0], 20);
    ck_assert_double_lt(air_at(&wind, EPOCH_S + 10.5, 0, 1, -9).velocity_mps[2], -20);
}

TEST(a_deleted_event_fades_and_then_leaves) {
    spx_wind wind = still_air();
    spx_wind_event gust = add_event(&wind, EPOCH_S, "{\"type\": \"gust\", \"duration\": 600}");
    ck_assert(cancel_event(&wind, EPOCH_S + 10, gust.id));
    ck_assert(!cancel_event(&wind, EPOCH_S + 11, gust.id));
    ck_assert(air_at(&wind, EPOCH_S + 10.25, 0, 1, 0).velocity_mps[0] == 12);
    ck_assert(air_at(&wind, EPOCH_S + 11.5, 0, 1, 0).velocity_mps[0] == 6);
    uint64_t revision = wind.revision;
    spx_wind_expire(&wind, EPOCH_S + 12.7);
    ck_assert_uint_eq(wind.event_count, 1);
    spx_problem problem = {0};
    bool changed;
    spx_wind_cancel_event(&wind, gust.id, EPOCH_S + 13, &changed, &problem);
    assert_problem(&problem, SPX_ERR_NOT_FOUND, "", "may have ended");
    spx_wind_expire(&wind, EPOCH_S + 13);
    ck_assert(wind.event_count == 0 && wind.revision == revision);
    ck_assert(wind.valid_from_s == EPOCH_S + 12.75);

    gust = add_event(&wind, EPOCH_S + 20, "{\"type\": \"gust\", \"starts_in\": 60}");
    ck_assert(cancel_event(&wind, EPOCH_S + 21, gust.id) && wind.event_count == 0);
}

#define GUST_AT "{\"type\": \"gust\", \"start\": %.17g}"

TEST(an_event_that_was_due_already_starts_now) {
    spx_wind wind = still_air();
    ck_assert(add_event(&wind, EPOCH_S, GUST_AT, EPOCH_S - 1).start_s == EPOCH_S);
    ck_assert(add_event(&wind, EPOCH_S, GUST_AT, EPOCH_S + 7.1).start_s == EPOCH_S + 7.1);
}

static void act_at_random(spx_wind *wind, double now_s, test_random *random) {
    spx_wind_expire(wind, now_s);
    int choice = random_below(random, 5);
    if (choice == 0) {
        change_at_random(wind, now_s, false, random);
    } else if (choice == 1 && wind->event_count) {
        spx_wind_event event = wind->events[random_below(random, (int)wind->event_count)];
        cancel_event(wind, now_s, event.id);
    } else {
        add_event(wind, now_s,
                  "{\"type\": \"%s\", \"position\": [%g, %g], \"duration\": %g, \"fade_in\": %g}",
                  spx_words_at(SPX_WIND_EVENT_TYPES, random_below(random, 3)).text,
                  random_between(random, -9, 9), random_between(random, -9, 9),
                  random_between(random, 0.2, 9), random_between(random, 0, 1));
    }
}

/* Wherever the air moved much in a step, halving the step again and again must shrink the move. */
static void expect_no_jump(const spx_wind *wind, double from_s, double to_s) {
    spx_air from = air_at(wind, from_s, 1, 2, 3), to = air_at(wind, to_s, 1, 2, 3);
    while (air_gap(from, to) > 0.02) {
        expect(to_s - from_s > 1e-6, "the air jumps by %g at %.6f", air_gap(from, to), from_s);
        double half_s = (from_s + to_s) / 2;
        spx_air half = air_at(wind, half_s, 1, 2, 3);
        if (air_gap(from, half) > air_gap(half, to)) {
            to = half;
            to_s = half_s;
        } else {
            from = half;
            from_s = half_s;
        }
    }
}

TEST_ROUNDS(the_air_never_jumps_and_a_late_client_has_the_same, 2) {
    enum { LAG = 16 };
    static spx_wind history[LAG];
    test_random random = {(uint64_t)_i};
    spx_wind wind = spx_wind_default(1, EPOCH_S - (_i ? MONTH_S : 3600));
    for (int i = 0; i < 6000; i++) {
        double now_s = EPOCH_S + i / 64.0;
        spx_air before = air_at(&wind, now_s, 1, 2, 3);
        if (random_below(&random, 16) == 0) {
            act_at_random(&wind, now_s, &random);
        }
        expect(air_gap(before, air_at(&wind, now_s, 1, 2, 3)) == 0, "step %d moved the air", i);
        expect(i < LAG || air_gap(before, air_at(&history[i % LAG], now_s, 1, 2, 3)) == 0,
               "a late client differs at step %d", i);
        expect_no_jump(&wind, now_s, now_s + 1 / 64.0);
        history[i % LAG] = wind;
    }
    ck_assert_uint_gt(wind.revision, 200);
}

TEST(the_65th_event_waits_for_one_to_end) {
    spx_wind wind = still_air();
    for (int i = 0; i < SPX_MAX_WIND_EVENTS; i++) {
        add_event(&wind, EPOCH_S, "{\"type\": \"gust\", \"duration\": %d}", 10 + i);
    }
    uint64_t revision = wind.revision;
    spx_problem problem = {0};
    try_event(&wind, EPOCH_S + 10, SCENE, "{\"type\": \"gust\"}", &problem);
    assert_problem(&problem, SPX_ERR_LIMIT_EXCEEDED, "", "'wind_events'");
    ck_assert_uint_eq(wind.revision, revision);
    add_event(&wind, EPOCH_S + 10.25, "{\"type\": \"gust\"}");
    ck_assert_uint_eq(wind.event_count, SPX_MAX_WIND_EVENTS);
}

static const struct {
    const char *body;
    spx_err code;
    const char *pointer, *words;
} REFUSALS[] = {
    {"{}", SPX_ERR_MISSING_FIELD, "/type", "required"},
    {"{\"type\": \"duststorm\"}", SPX_ERR_INVALID_VALUE, "/type", "'dust_storm'"},
    {"{\"type\": \"gust\", \"duration\": -1}", SPX_ERR_INVALID_VALUE, "/duration", "0.2 to 86400"},
    {"{\"type\": \"gust\", \"direction\": [0, 0]}", SPX_ERR_INVALID_VALUE, "/direction", "is zero"},
    {"{\"type\": \"gust\", \"radius\": 0}", SPX_ERR_INVALID_VALUE, "/radius", "0.1 to"},
    {"{\"type\": \"gust\", \"clockwise\": true}", SPX_ERR_UNKNOWN_FIELD, "/clockwise", "Unknown"},
    {"{\"type\": \"gust\", \"start\": 0}", SPX_ERR_INVALID_VALUE, "/start", "already over"},
    {"{\"type\": \"gust\", \"start\": 1.8e12}", SPX_ERR_INVALID_VALUE, "/start", "a day away"},
    {"{\"type\": \"gust\", \"start\": 1, \"starts_in\": 1}", SPX_ERR_INVALID_VALUE, "/starts_in",
     "not both"},
    {"[]", SPX_ERR_WRONG_TYPE, "", "an object"},
};

TEST_ROUNDS(a_bad_event_leaves_the_wind_alone, SPX_COUNT(REFUSALS)) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    spx_problem problem = {0};
    ck_assert_int_eq(try_event(&wind, EPOCH_S, SCENE, REFUSALS[_i].body, &problem),
                     REFUSALS[_i].code);
    assert_problem(&problem, REFUSALS[_i].code, REFUSALS[_i].pointer, REFUSALS[_i].words);
    ck_assert(wind.revision == 1 && wind.event_count == 0);
}
