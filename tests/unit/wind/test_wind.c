#include "fixture.h"

static double speed_at(const spx_wind *wind, double time_s) {
    spx_point velocity = state_at(wind, time_s).velocity_mps;
    return hypot(velocity.x, velocity.z);
}

TEST(a_change_starts_ahead_and_arrives_exactly) {
    spx_wind wind = spx_wind_default(7, EPOCH_S);
    ck_assert(change(&wind, EPOCH_S + 0.01, "{\"speed\": 12, \"transition\": 4}"));
    ck_assert(speed_at(&wind, EPOCH_S + 0.375) == 5);
    ck_assert(speed_at(&wind, EPOCH_S + 2.375) == 8.5);
    wind_state end = state_at(&wind, EPOCH_S + 4.375);
    ck_assert(state_gap(end, (wind_state){{12, 0}, {5 * 0.375 + 8.5 * 4, 0}, 0.5, 7}) == 0);
}

TEST(a_reversal_passes_through_a_calm) {
    spx_wind wind = spx_wind_default(7, EPOCH_S);
    change(&wind, EPOCH_S, "{\"direction\": [-9, 0], \"transition\": 4, \"starts_in\": 0}");
    ck_assert(speed_at(&wind, EPOCH_S + 2) == 0);
    wind_state end = state_at(&wind, EPOCH_S + 4);
    ck_assert(state_gap(end, (wind_state){{-5, 0}, {0, 0}, 0.5, 7}) == 0);
}

/* No ease is steeper than three times its mean rate, or shorter than 0.1 s (half that in a lull).
 */
static void expect_smooth(wind_state a, wind_state b, double step_s) {
    double gain = hypot(b.velocity_mps.x - a.velocity_mps.x, b.velocity_mps.z - a.velocity_mps.z);
    double moved = hypot(b.offset_m.x - a.offset_m.x, b.offset_m.z - a.offset_m.z);
    double gust_step = a.seed == b.seed ? b.gustiness - a.gustiness : b.gustiness + a.gustiness;
    expect(gain <= 3 * 200 / 0.1 * step_s, "velocity jumps by %g", gain);
    expect(moved <= 100 * step_s + 1e-6, "offset jumps by %g", moved);
    expect(fabs(gust_step) <= 3 / 0.05 * step_s, "gusts jump by %g", gust_step);
    expect(hypot(b.velocity_mps.x, b.velocity_mps.z) < 100 + 1e-9, "too fast");
    expect(b.gustiness >= 0 && b.gustiness <= 1, "gustiness is %g", b.gustiness);
}

static void expect_smooth_joins(const spx_wind *wind, const spx_eased_value *track) {
    for (size_t i = 0; i < track->count; i++) {
        const double joins_s[] = {track->eases[i].start_s, spx_ease_end_s(&track->eases[i])};
        for (size_t k = 0; k < SPX_COUNT(joins_s); k++) {
            expect_smooth(state_at(wind, joins_s[k] - 0x1p-20), state_at(wind, joins_s[k]),
                          0x1p-20);
        }
    }
}

/* Changes come every 1 ms to every 4 s, on a new wind and on one a month old. The offset is checked
 * against a running sum of the velocity, across all the documents. */
TEST_ROUNDS(nothing_jumps_under_random_changes, 16) {
    enum { STEPS = 40000 };
    const double step_s = 0x1p-10;
    test_random random = {(uint64_t)_i};
    int steps_a_change = 1 << 4 * (_i % 4);
    double now_s = EPOCH_S + (_i & 4 ? MONTH_S : 0);
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    change(&wind, EPOCH_S, "{\"speed\": 99, \"direction\": [1, 2]}");
    wind_state last = state_at(&wind, now_s);
    spx_point travelled = last.offset_m;
    for (int i = 0; i < (steps_a_change == 1 ? STEPS / 8 : STEPS); i++) {
        if (random_below(&random, steps_a_change) == 0) {
            change_at_random(&wind, now_s, _i & 8, &random);
            wind_state after = state_at(&wind, now_s);
            after.seed = after.gustiness == 0 ? last.seed : after.seed;
            expect(state_gap(last, after) == 0, "a change moved the present");
            expect_smooth_joins(&wind, &wind.flow);
            expect_smooth_joins(&wind, &wind.gusts);
        }
        spx_point middle = state_at(&wind, now_s + step_s / 2).velocity_mps;
        now_s += step_s;
        wind_state next = state_at(&wind, now_s);
        expect_smooth(last, next, step_s);
        travelled.x += (last.velocity_mps.x + 4 * middle.x + next.velocity_mps.x) * step_s / 6;
        travelled.z += (last.velocity_mps.z + 4 * middle.z + next.velocity_mps.z) * step_s / 6;
        last = next;
    }
    ck_assert_double_lt(hypot(travelled.x - last.offset_m.x, travelled.z - last.offset_m.z), 0.01);
    ck_assert_uint_gt(wind.revision, 5);
}

TEST(a_client_a_quarter_second_behind_sees_the_same_wind) {
    enum { LAG = 256 };
    static spx_wind history[LAG];
    test_random random = {3};
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    for (int i = 0; i < 8000; i++) {
        double now_s = EPOCH_S + i * 0x1p-10;
        if (i >= LAG) {
            double gap = state_gap(state_at(&history[i % LAG], now_s), state_at(&wind, now_s));
            expect(gap == 0, "differs by %g at step %d", gap, i);
        }
        change_at_random(&wind, now_s, false, &random);
        history[i % LAG] = wind;
    }
}

static const char *const STARTS[] = {"", ", \"starts_in\": 0", ", \"starts_in\": 1"};

TEST_ROUNDS(the_wind_follows_a_thousand_changes_a_second, SPX_COUNT(STARTS)) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    double now_s = EPOCH_S;
    for (int i = 0; i < 10000; i++) {
        now_s += 0.001;
        change(&wind, now_s, "{\"speed\": %g, \"gustiness\": %g, \"seed\": 2%s}", 20 + i % 2 * 0.01,
               0.9 + i % 2 * 0.001, STARTS[_i]);
    }
    wind_state state = state_at(&wind, now_s);
    ck_assert_double_eq_tol(state.velocity_mps.x, 20, 0.1);
    ck_assert_double_eq_tol(state.gustiness, 0.9, 0.02);
    ck_assert_uint_eq(state.seed, 2);
}

TEST(a_slow_change_does_not_overshoot_on_the_wind_clock_of_a_quick_one) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    change(&wind, EPOCH_S, "{\"speed\": 45, \"transition\": 1, \"starts_in\": 0}");
    change(&wind, EPOCH_S + 0.5, "{\"speed\": 30, \"transition\": 600, \"starts_in\": 0}");
    for (int s = 1; s <= 600; s++) {
        double speed = speed_at(&wind, EPOCH_S + s);
        expect(speed > speed_at(&wind, EPOCH_S + s - 0.5) && speed <= 30, "%g at %d s", speed, s);
    }
}

TEST(a_new_seed_comes_in_a_lull_and_leaves_the_flow_alone) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    change(&wind, EPOCH_S, "{\"speed\": 25, \"transition\": 100, \"starts_in\": 0}");
    change(&wind, EPOCH_S, "{\"seed\": 2, \"transition\": 4, \"starts_in\": 1}");
    ck_assert_uint_eq(state_at(&wind, EPOCH_S + 2.999).seed, 1);
    ck_assert_uint_eq(state_at(&wind, EPOCH_S + 3).seed, 2);
    ck_assert(state_at(&wind, EPOCH_S + 3).gustiness == 0);
    ck_assert(state_at(&wind, EPOCH_S + 5).gustiness == 0.5);
    ck_assert(speed_at(&wind, EPOCH_S + 50) == 15);
}

TEST(changes_queue_until_the_list_is_full_and_an_earlier_one_cancels_them) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    for (int i = 1; i <= 8; i++) {
        change(&wind, EPOCH_S, "{\"speed\": %d, \"starts_in\": %d}", 10 * i, 10 * i);
    }
    const double want[] = {5, 10, 20, 30, 40, 50, 60, 60, 80};
    for (int i = 0; i <= 8; i++) {
        ck_assert(speed_at(&wind, EPOCH_S + 10 * i + 5) == want[i]);
    }
    change(&wind, EPOCH_S, "{\"speed\": 1, \"starts_in\": 18}");
    ck_assert(speed_at(&wind, EPOCH_S + 15) == 10 && speed_at(&wind, EPOCH_S + 35) == 1);
}

TEST(the_same_target_is_a_change_only_if_it_comes_sooner) {
    const char *body = "{\"direction\": [1, 1], \"speed\": 9, \"seed\": 3, \"transition\": 60.1}";
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    ck_assert(change(&wind, EPOCH_S, "%s", body));
    ck_assert(!change(&wind, EPOCH_S, "%s", body));
    ck_assert(!change(&wind, EPOCH_S + 1, "%s", body));
    ck_assert(!change(&wind, EPOCH_S + 1, "{}"));
    ck_assert(!change(&wind, EPOCH_S + 1, "{\"transition\": 1}"));
    ck_assert(!change(&wind, EPOCH_S + 1, "{\"direction\": [7, 7], \"gustiness\": 0.5}"));
    ck_assert(wind.valid_from_s == EPOCH_S);
    ck_assert(change(&wind, EPOCH_S + 1, "{\"speed\": 9, \"transition\": 1}"));
    ck_assert_double_eq_tol(speed_at(&wind, EPOCH_S + 2.25), 9, 1e-12);
    ck_assert(change(&wind, EPOCH_S + 1, "{\"seed\": 3, \"transition\": 1}"));
    ck_assert_uint_eq(state_at(&wind, EPOCH_S + 2.25).seed, 3);
}

TEST(a_clock_that_ran_backwards_does_not_rewrite_the_past) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    change(&wind, EPOCH_S - 100, "{\"speed\": 50, \"starts_in\": 0}");
    ck_assert(wind.valid_from_s == EPOCH_S && speed_at(&wind, EPOCH_S) == 5);
}

TEST(a_pause_starts_ahead_holds_the_time_and_resumes_from_it) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    ck_assert(change(&wind, EPOCH_S + 1, "{\"clock\": {\"rate\": 0}}"));
    ck_assert(spx_wind_time(&wind, EPOCH_S + 1.125) == EPOCH_S + 1.125);
    ck_assert(spx_wind_time(&wind, EPOCH_S + 500) == EPOCH_S + 1.25);
    ck_assert(!change(&wind, EPOCH_S + 500, "{\"clock\": {\"rate\": 0}}"));
    change(&wind, EPOCH_S + 600, "{\"speed\": 9, \"transition\": 2}");
    change(&wind, EPOCH_S + 700, "{\"clock\": {\"rate\": 0.25}, \"starts_in\": 0}");
    ck_assert(spx_wind_time(&wind, EPOCH_S + 704) == EPOCH_S + 2.25);
    ck_assert(speed_at(&wind, EPOCH_S + 2.25) == 7);
}

TEST(a_client_a_quarter_second_behind_keeps_the_same_time) {
    enum { LAG = 16 };
    static spx_wind history[LAG];
    test_random random = {4};
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    double last_s = EPOCH_S;
    for (int i = 0; i < 4000; i++) {
        double now_s = EPOCH_S + i / 64.0;
        change(&wind, now_s, "{\"clock\": {\"rate\": %g}}", random_below(&random, 4) / 1.5);
        double time_s = spx_wind_time(&wind, now_s);
        expect(time_s >= last_s && time_s <= last_s + 2 / 64.0 + 1e-6, "time jumps at step %d", i);
        expect(i < LAG || spx_wind_time(&history[i % LAG], now_s) == time_s, "differs at %d", i);
        history[i % LAG] = wind;
        last_s = time_s;
    }
}

static const struct {
    const char *body;
    spx_err code;
    const char *pointer, *words;
} REFUSALS[] = {
    {"{\"speed\": 9, \"direction\": [0, -0.0]}", SPX_ERR_INVALID_VALUE, "/direction", "is zero"},
    {"{\"direction\": [1, 0, 0]}", SPX_ERR_INVALID_VALUE, "/direction", "2 items"},
    {"{\"direction\": [1, 1e999]}", SPX_ERR_INVALID_VALUE, "/direction/1", "too large"},
    {"{\"direction\": 90}", SPX_ERR_WRONG_TYPE, "/direction", "an array"},
    {"{\"speed\": 100.5}", SPX_ERR_INVALID_VALUE, "/speed", "0 to 100"},
    {"{\"gustiness\": 2}", SPX_ERR_INVALID_VALUE, "/gustiness", "0 to 1"},
    {"{\"seed\": 1.5}", SPX_ERR_INVALID_VALUE, "/seed", "whole number"},
    {"{\"speed\": 9, \"transition\": -1}", SPX_ERR_INVALID_VALUE, "/transition", "0 to 86400"},
    {"{\"speed\": 9, \"starts_in\": -1}", SPX_ERR_INVALID_VALUE, "/starts_in", "0 to 86400"},
    {"{\"speed\": 9, \"clock\": {\"rate\": -1}}", SPX_ERR_INVALID_VALUE, "/clock/rate", "0 to 10"},
    {"{\"clock\": {}}", SPX_ERR_MISSING_FIELD, "/clock/rate", "required"},
    {"{\"sped\": 9}", SPX_ERR_UNKNOWN_FIELD, "/sped", "'speed'"},
    {"[]", SPX_ERR_WRONG_TYPE, "", "an object"},
};

TEST_ROUNDS(a_bad_body_leaves_the_wind_alone, SPX_COUNT(REFUSALS)) {
    spx_wind wind = spx_wind_default(1, EPOCH_S);
    spx_buffer before = written(&wind, spx_wind_write);
    spx_problem problem = {0};
    bool changed = true;
    ck_assert_int_eq(try_change(&wind, EPOCH_S + 9, REFUSALS[_i].body, &changed, &problem),
                     REFUSALS[_i].code);
    assert_problem(&problem, REFUSALS[_i].code, REFUSALS[_i].pointer, REFUSALS[_i].words);
    ck_assert(!changed);
    spx_buffer after = written(&wind, spx_wind_write);
    ck_assert_str_eq(spx_buffer_text(&after), spx_buffer_text(&before));
    spx_buffer_free(&before);
    spx_buffer_free(&after);
}
