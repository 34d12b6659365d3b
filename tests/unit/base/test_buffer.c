#include "core/base/buffer.h"
#include "harness.h"

TEST(a_buffer_keeps_what_was_added_and_ends_in_a_nul) {
    static uint8_t bytes[50000];
    test_random random = {1};
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)random_bits(&random);
    }
    spx_buffer buffer = {0};
    ck_assert_str_eq(spx_buffer_text(&buffer), "");
    while (buffer.size < sizeof bytes - 600) {
        spx_buffer_add(&buffer, bytes + buffer.size, (size_t)random_below(&random, 600));
        ck_assert(!buffer.failed && buffer.data[buffer.size] == '\0');
    }
    ck_assert_mem_eq(buffer.data, bytes, buffer.size);
    spx_buffer_free(&buffer);
    ck_assert(!buffer.data && !buffer.size);
}

TEST(formatted_text_of_any_length_is_whole) {
    for (int length = 1; length < 600; length++) {
        spx_buffer buffer = {0};
        spx_buffer_add_text(&buffer, ">");
        spx_buffer_printf(&buffer, "%*d", length, 7);
        ck_assert_uint_eq(buffer.size, length + 1);
        ck_assert_str_eq(spx_buffer_text(&buffer) + length, "7");
        spx_buffer_free(&buffer);
    }
}

TEST(a_failed_buffer_ignores_writes_and_is_never_shared) {
    spx_buffer buffer = {0};
    spx_buffer_add_text(&buffer, "kept");
    ck_assert_ptr_null(spx_buffer_extend(&buffer, SIZE_MAX - 2));
    spx_buffer_printf(&buffer, "%s", "lost");
    ck_assert(buffer.failed);
    ck_assert_str_eq(spx_buffer_text(&buffer), "kept");
    ck_assert_ptr_null(spx_bytes_take(&buffer));
    ck_assert(!buffer.data && !buffer.failed);
}

TEST(taken_bytes_last_until_their_last_holder_lets_go) {
    spx_buffer buffer = {0};
    spx_buffer_add_text(&buffer, "seed");
    spx_bytes *bytes = spx_bytes_take(&buffer);
    ck_assert(bytes && bytes->size == 4 && !buffer.data);
    spx_retain(bytes);
    ck_assert(!spx_shared_is_sole(bytes));
    spx_release(bytes);
    ck_assert(spx_shared_is_sole(bytes));
    ck_assert_mem_eq(bytes->data, "seed", 4);
    spx_release(bytes);

    bytes = spx_bytes_take(&buffer);
    ck_assert(bytes && bytes->size == 0);
    spx_release(bytes);
}
