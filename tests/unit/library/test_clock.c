#include "support.h"

static const double OFFSET_S = 1.8e9;

static void add_trip(spx_clock_t *clock, double sent_s, double out_s, double back_s,
                     double offset_s) {
    succeed(
        spx_clock_add_sample(clock, sent_s, sent_s + out_s + offset_s, sent_s + out_s + back_s));
}

TEST(the_quickest_trip_is_believed) {
    spx_clock_t *clock;
    succeed(spx_clock_create(&clock));
    ck_assert(spx_clock_read(clock, 5) == 0);
    add_trip(clock, 10, 0.4, 0.1, OFFSET_S);
    add_trip(clock, 11, 0.02, 0.02, OFFSET_S);
    add_trip(clock, 12, 0.1, 0.5, OFFSET_S);
    ck_assert_double_eq_tol(spx_clock_read(clock, 13), OFFSET_S + 13, 1e-6);
    assert_refused(spx_clock_add_sample(clock, 2, 5, 1), SPX_ERROR_ARGUMENT, "after it is sent");
    assert_refused(spx_clock_add_sample(clock, 1, NAN, 2), SPX_ERROR_ARGUMENT, "within");
    spx_clock_destroy(clock);
}
END_TEST

/* The local clock is 80 parts in a million out, and the first estimate 0.3 s. */
TEST_ROUNDS(it_slews_and_follows_a_drifting_clock_through_jitter, 4) {
    test_random random = {(uint64_t)_i};
    double drift = _i % 2 ? 8e-5 : -8e-5;
    spx_clock_t *clock;
    succeed(spx_clock_create(&clock));
    add_trip(clock, -0.8, _i < 2 ? 0.7 : 0.1, _i < 2 ? 0.1 : 0.7, OFFSET_S);
    double last_s = spx_clock_read(clock, 0);
    for (int frame = 1; frame < 36000; frame++) {
        double now_s = frame * 0.1, offset_s = OFFSET_S + drift * now_s;
        if (frame % 100 == 10 || (frame > 3 && frame < 10)) {
            double out_s = random_between(&random, 0.1, 0.14);
            double back_s = random_between(&random, 0.1, 0.14);
            add_trip(clock, now_s - out_s - back_s, out_s, back_s, offset_s);
        }
        double time_s = spx_clock_read(clock, now_s);
        expect(fabs(time_s - last_s - 0.1) < 0.005 + 1e-6, "it jumped at %g", now_s);
        expect(now_s < 10 || fabs(time_s - now_s - offset_s) < 0.02, "it is out at %g", now_s);
        last_s = time_s;
    }
    spx_clock_destroy(clock);
}
END_TEST

TEST(a_large_error_steps_forward_and_is_waited_out_backward) {
    spx_clock_t *clock;
    succeed(spx_clock_create(&clock));
    add_trip(clock, 0, 0.001, 0.001, OFFSET_S);
    spx_clock_read(clock, 1);
    add_trip(clock, 1, 0.05, 0.05, OFFSET_S + 600); /* slower, but the other cannot be right */
    double time_s = spx_clock_read(clock, 2);
    ck_assert_double_eq_tol(time_s, OFFSET_S + 602, 1e-6);
    add_trip(clock, 2, 0.05, 0.05, OFFSET_S + 595);
    ck_assert(spx_clock_read(clock, 3) == time_s && spx_clock_read(clock, 0) == time_s);
    ck_assert_double_eq_tol(spx_clock_read(clock, 8), OFFSET_S + 603, 1e-6);
    spx_clock_destroy(clock);
}
END_TEST
