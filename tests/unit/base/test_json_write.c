#include <float.h>
#include <string.h>

#include "core/base/endian.h"
#include "core/base/json_read.h"
#include "core/base/json_syntax.h"
#include "core/base/json_write.h"
#include "harness.h"

static void assert_written(spx_buffer *out, const char *text) {
    ck_assert_str_eq(spx_buffer_text(out), text);
    spx_buffer_free(out);
}

TEST(commas_go_where_they_are_due) {
    spx_buffer out = {0};
    spx_buffer_add_text(&out, "data: ");
    spx_put_object(&out, NULL);
    spx_put_string(&out, "a", "ends in [ ");
    spx_put_array(&out, "b");
    spx_put_object(&out, NULL);
    spx_end_object(&out);
    spx_put_bool(&out, NULL, true);
    spx_put_string(&out, NULL, NULL);
    spx_put_integer(&out, NULL, INT64_MIN);
    spx_end_array(&out);
    spx_put_point(&out, "c", (spx_point){1, 2});
    spx_put_rect(&out, "d", (spx_rect){1, 2, 3, 4});
    spx_end_object(&out);
    assert_written(&out, "data: {\"a\":\"ends in [ \",\"b\":[{},true,null,-9223372036854775808],"
                         "\"c\":[1,2],\"d\":[1,2,3,4]}");
}

TEST(raw_json_may_end_in_a_line_break) {
    spx_buffer out = {0};
    spx_put_array(&out, NULL);
    spx_put_raw(&out, NULL, "{ }\r\n");
    spx_put_raw(&out, NULL, "1 ");
    spx_put_raw(&out, NULL, "2");
    spx_end_array(&out);
    assert_written(&out, "[{ },1,2]");
}

TEST(numbers_are_short) {
    spx_buffer out = {0};
    spx_put_numbers(&out, NULL, (double[]){0.1, -0.0, 4294967295, 0.1 + 0.2, NAN, -INFINITY}, 6);
    spx_put_float(&out, NULL, 0.1f);
    assert_written(&out, "[0.1,0,4294967295,0.30000000000000004,null,null],0.1");
}

static double read_back(spx_buffer *out) {
    spx_problem problem = {0};
    spx_json json;
    spx_json_parse(out->data, out->size, &json, &problem);
    double value = spx_json_number(json, -DBL_MAX, DBL_MAX, 0);
    expect(problem.code == SPX_OK, "%s: %s", spx_buffer_text(out), problem.detail);
    spx_json_free(&json);
    spx_buffer_free(out);
    return value;
}

TEST(every_finite_number_reads_back_the_same) {
    static const double edges[] = {DBL_MAX, -DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0x1p53 + 2, FLT_MAX};
    test_random random = {1};
    spx_buffer out = {0};
    for (size_t i = 0; i < 30000; i++) {
        uint64_t bits = random_bits(&random);
        double value = i < SPX_COUNT(edges) ? edges[i] : random_between(&random, -1e5, 1e5);
        if (i >= SPX_COUNT(edges) && i % 2) {
            memcpy(&value, &bits, sizeof value);
        }
        if (isfinite(value)) {
            spx_put_number(&out, NULL, value);
            expect(read_back(&out) == value, "%a", value);
        }
        float single = i ? spx_float_from_bits((uint32_t)bits) : FLT_MAX;
        if (isfinite(single)) {
            spx_put_float(&out, NULL, single);
            expect((float)read_back(&out) == single, "%a as a float", single);
        }
    }
}

TEST(text_is_escaped) {
    spx_buffer out = {0};
    spx_put_string(&out, "\"", "\\\n\x7f \xc3\xa9 \xe9 \xe2\x82");
    assert_written(&out, "\"\\\"\":\"\\\\\\u000a\\u007f \xc3\xa9 \\ufffd \\ufffd\\ufffd\"");
}

TEST(any_bytes_make_a_valid_string) {
    test_random random = {2};
    for (int round = 0; round < 10000; round++) {
        char text[12] = {0};
        for (size_t i = 0; i + 1 < sizeof text; i++) {
            text[i] = (char)random_bits(&random);
        }
        spx_buffer out = {0};
        spx_put_string(&out, NULL, text);
        spx_problem problem = {0};
        expect(!spx_json_check_syntax(spx_buffer_text(&out), out.size, &problem), "%s",
               problem.detail);
        spx_buffer_free(&out);
    }
}
