#include "core/base/simd.h"
#include "harness.h"

/* The lanes past the end hold noise, as a column's do. */
TEST_ROUNDS_UNLESS(a_filter_keeps_what_is_marked_in_order, 2, lacks_avx2) {
    enum { MOST = 40 };
    spx_uses_avx2 &= _i;
    test_random random = {1};
    for (int round = 0; round < 2000; round++) {
        size_t count = (size_t)random_below(&random, MOST + 1), wanted = 0;
        int32_t values[MOST + SPX_LANES], keeps[MOST + SPX_LANES], want[MOST + SPX_LANES];
        for (size_t i = 0; i < MOST + SPX_LANES; i++) {
            values[i] = want[wanted] = random_below(&random, 1000);
            keeps[i] = -(random_below(&random, 4) <= round % 4);
            wanted += i < count && keeps[i];
        }
        expect(spx_column_filter(values, values, keeps, count) == wanted, "count, round %d", round);
        expect(memcmp(values, want, wanted * sizeof *want) == 0, "values, round %d", round);
    }
}
