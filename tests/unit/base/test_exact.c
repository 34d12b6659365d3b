#include "core/base/exact.h"
#include "harness.h"

TEST(sine_and_cosine_match_the_library) {
    test_random random = {1};
    for (int i = 0; i < 100000; i++) {
        double turns = random_between(&random, -4, 4);
        expect(fabs(spx_sin_turns(turns) - sin(turns * 2 * SPX_PI)) < 1e-12, "sin %g", turns);
        expect(fabs(spx_cos_turns(turns) - cos(turns * 2 * SPX_PI)) < 1e-12, "cos %g", turns);
    }
    ck_assert(spx_sin_turns(0) == 0 && spx_sin_turns(0.5) == 0 && spx_cos_turns(0.25) == 0);
}

TEST(arctangent_and_logarithm_match_the_library) {
    test_random random = {2};
    for (int i = 0; i < 100000; i++) {
        float x = (float)exp(random_between(&random, -15, 15));
        expect(fabs(spx_atan_degrees(x) - atan((double)x) * 180 / SPX_PI) < 1e-4, "atan %g", x);
        expect(fabs(spx_log(x) - log((double)x)) < 1e-5, "log %g", x);
    }
}

TEST(rounding_goes_down_below_zero) {
    ck_assert_int_eq(spx_floor(-0.25), -1);
    ck_assert_int_eq(spx_floor(-2), -2);
    ck_assert_int_eq(spx_ceil(-0.25), 0);
    ck_assert_int_eq(spx_round(-1.5), -1);
}
