#include <string.h>

#include "core/base/text.h"
#include "harness.h"

TEST(names_follow_the_rule) {
    ck_assert(spx_name_is_valid("a") && spx_name_is_valid("7Salmon-gum_v1.2"));
    static const char *const wrong[] = {"", ".a", "-a", "_a", "a b", "a/b", "a~b", "caf\xc3\xa9"};
    for (size_t i = 0; i < SPX_COUNT(wrong); i++) {
        ck_assert_msg(!spx_name_is_valid(wrong[i]), "'%s'", wrong[i]);
    }
    char longest[SPX_NAME_LENGTH + 2] = {0};
    memset(longest, 'a', SPX_NAME_LENGTH + 1);
    ck_assert(!spx_name_is_valid(longest) && spx_name_is_valid(longest + 1));
    spx_name cut = spx_name_of(longest);
    ck_assert_str_eq(cut.text, longest + 1);
}

/* Writes a code point in `length` bytes, whether or not that is its right length. */
static void write_utf8(unsigned char *out, uint32_t point, size_t length) {
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    for (size_t i = length - 1; i > 0; i--, point >>= 6) {
        out[i] = 0x80 | (point & 0x3f);
    }
    out[0] = (unsigned char)(leads[length] | point);
}

TEST(only_the_shortest_form_of_a_scalar_value_is_utf8) {
    for (uint32_t point = 0; point < 0x200000; point++) {
        size_t shortest = 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        bool scalar = point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);
        for (size_t length = shortest; length <= 4; length++) {
            unsigned char text[4] = {0};
            write_utf8(text, point, length);
            size_t wanted = scalar && length == shortest ? length : 0;
            expect(spx_utf8_length(text, length) == wanted, "U+%X in %zu bytes", point, length);
            expect(length == 1 || !spx_utf8_length(text, length - 1), "U+%X cut short", point);
        }
    }
    ck_assert_uint_eq(spx_utf8_length((const unsigned char *)"\x80\x80", 2), 0);
    ck_assert_uint_eq(spx_utf8_length((const unsigned char *)"\xe2\x82z", 3), 0);
}

TEST(numbers_are_whole_finite_decimals) {
    double value;
    ck_assert(spx_parse_number("-1.5e2,9", 6, &value) && value == -150);
    static const char *const wrong[] = {"",    " 1",    "1 ", "1,5", "0x10", "nan",
                                        "inf", "1e999", "1e", "--1", ".",    "-"};
    for (size_t i = 0; i < SPX_COUNT(wrong); i++) {
        ck_assert_msg(!spx_parse_number(wrong[i], strlen(wrong[i]), &value), "'%s'", wrong[i]);
    }
    ck_assert(!spx_parse_number("1\0002", 3, &value));
}

TEST(words_are_found_whole) {
    ck_assert_int_eq(spx_words_find("set add erase", "set"), 0);
    ck_assert_int_eq(spx_words_find("set add erase", "erase"), 2);
    static const char *const absent[] = {"", "se", "sets", "Set", "set add"};
    for (size_t i = 0; i < SPX_COUNT(absent); i++) {
        ck_assert_int_eq(spx_words_find("set add erase", absent[i]), -1);
    }
    spx_name second = spx_words_at("set add", 1), third = spx_words_at("set add", 2);
    ck_assert_str_eq(second.text, "add");
    ck_assert_str_eq(third.text, "");
}

TEST(a_hint_names_the_nearest_word) {
    spx_hint hint = spx_words_hint("set add erase", "ERAZE");
    ck_assert_str_eq(hint.text, " Did you mean 'erase'? Known: set, add, erase.");
    hint = spx_words_hint("", "x");
    ck_assert_str_eq(hint.text, " None is taken here.");

    spx_guess guess = {.wrong = "mulag"};
    hint = spx_guess_hint(&guess);
    ck_assert_str_eq(hint.text, "");
    spx_guess_offer(&guess, "mallee");
    spx_guess_offer(&guess, "mulga");
    spx_guess_offer(&guess, "jarrah");
    hint = spx_guess_hint(&guess);
    ck_assert_str_eq(hint.text, " Did you mean 'mulga'?");
}

TEST(a_long_list_in_a_hint_ends_between_words) {
    spx_buffer words = {0};
    for (int i = 0; i < 100; i++) {
        spx_buffer_printf(&words, "%sspecies%d_end", i ? " " : "", i);
    }
    spx_hint hint = spx_words_hint(spx_buffer_text(&words), "Species99_end");
    ck_assert_ptr_nonnull(strstr(hint.text, "Did you mean 'species99_end'?"));
    const char *ending = "_end and more.";
    ck_assert_str_eq(hint.text + strlen(hint.text) - strlen(ending), ending);
    spx_buffer_free(&words);
}
