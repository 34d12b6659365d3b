#include <stdalign.h>
#include <string.h>

#include "core/base/arena.h"
#include "harness.h"

TEST(blocks_are_zeroed_aligned_and_apart) {
    enum { BLOCKS = 500 };
    test_random random = {1};
    spx_arena arena = {0};
    uint8_t *blocks[BLOCKS];
    size_t sizes[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        sizes[i] = (size_t)random_below(&random, i % 20 ? 100 : 10000);
        blocks[i] = spx_arena_alloc(&arena, sizes[i], 1);
        ck_assert(blocks[i] && (uintptr_t)blocks[i] % alignof(max_align_t) == 0);
        for (size_t at = 0; at < sizes[i]; at++) {
            expect(blocks[i][at] == 0, "block %d is not zeroed", i);
        }
        memset(blocks[i], i % 255 + 1, sizes[i]);
    }
    for (int i = 0; i < BLOCKS; i++) {
        for (size_t at = 0; at < sizes[i]; at++) {
            expect(blocks[i][at] == i % 255 + 1, "block %d was overwritten", i);
        }
    }
    spx_arena_free(&arena);
    ck_assert_ptr_null(arena.newest);
}

TEST(a_copy_ends_in_a_nul) {
    spx_arena arena = {0};
    ck_assert_str_eq(spx_arena_copy(&arena, "mulga wood", 5), "mulga");
    ck_assert_str_eq(spx_arena_copy(&arena, NULL, 0), "");
    spx_arena_free(&arena);
}

TEST(a_size_that_overflows_is_refused) {
    spx_arena arena = {0};
    ck_assert_ptr_null(spx_arena_alloc(&arena, SIZE_MAX / 8 + 2, 8));
    ck_assert_ptr_null(spx_arena_alloc(&arena, SIZE_MAX, 1));
    ck_assert_ptr_null(spx_arena_copy(&arena, "", SIZE_MAX));
    spx_arena_free(&arena);
}
