#include "../harness.h"
#include "core/base/buffer.h"
#include "core/world/cache.h"
#include "platform/threads.h"

/* With the cache's overhead, the budget holds 100. */
enum { ITEM_BYTES = 100000, BUDGET_BYTES = 100 * ITEM_BYTES + ITEM_BYTES / 2 };

static void fill(spx_cache *cache, spx_use use, uint64_t first, uint64_t count) {
    spx_bytes *value = spx_bytes_new(1);
    for (uint64_t i = first; i < first + count; i++) {
        spx_cache_put_for(cache, use, (spx_digest){i, 0}, value, ITEM_BYTES);
    }
    spx_release(value);
}

static int count_held(spx_cache *cache, spx_use use, uint64_t first, uint64_t count) {
    int held = 0;
    for (uint64_t i = first; i < first + count; i++) {
        const void *value = spx_cache_get_for(cache, use, (spx_digest){i, 0});
        held += value != NULL;
        spx_release(value);
    }
    return held;
}

TEST(a_sweep_takes_only_a_quarter_from_the_oldest_in_lasting_use) {
    spx_cache *cache = spx_cache_new(BUDGET_BYTES, &spx_system_locking);
    fill(cache, SPX_USE_LASTING, 0, 100);
    fill(cache, SPX_USE_PASSING, 1000, 1000);
    ck_assert_int_eq(count_held(cache, SPX_USE_PASSING, 0, 25), 0);
    ck_assert_int_eq(count_held(cache, SPX_USE_PASSING, 25, 75), 75);
    ck_assert_int_eq(count_held(cache, SPX_USE_PASSING, 1975, 25), 25);
    spx_cache_free(cache);
}
END_TEST

TEST(a_sweep_may_fill_spare_room_and_what_is_then_looked_at_stays) {
    spx_cache *cache = spx_cache_new(BUDGET_BYTES, &spx_system_locking);
    fill(cache, SPX_USE_PASSING, 0, 100);
    ck_assert_int_eq(count_held(cache, SPX_USE_PASSING, 0, 100), 100);
    ck_assert_int_eq(count_held(cache, SPX_USE_LASTING, 0, 10), 10);
    fill(cache, SPX_USE_PASSING, 1000, 1000);
    ck_assert_int_eq(count_held(cache, SPX_USE_PASSING, 0, 10), 10);
    ck_assert_int_eq(count_held(cache, SPX_USE_PASSING, 10, 90), 0);
    spx_cache_free(cache);
}
END_TEST
