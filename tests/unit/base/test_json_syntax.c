#include <string.h>

#include "core/base/json_read.h"
#include "core/base/limits.h"
#include "harness.h"

static const char document[] = "{\"a\": [1, -0.5e+3, true, false, null, {}, []],\r\n"
                               "\t\"b\\n\": \"\\u00e9\\uD83C\\udf3f \xe2\x82\xac \\\"\\\\\\/\"}";

/* Parses a copy with no NUL after it, so that AddressSanitizer sees any read past the end. */
static spx_problem parse(const char *text, size_t size) {
    char *copy = spx_alloc(size, 1);
    expect(copy, "out of memory");
    memcpy(copy, text, size);
    spx_problem problem = {0};
    spx_json root;
    spx_json_parse(copy, size, &root, &problem);
    spx_json_free(&root);
    spx_free(copy);
    return problem;
}

TEST(valid_texts_pass) {
    static const char *const texts[] = {document, "0",     "-0",   "1E-2",
                                        "\"\"",   " []\n", "null", "\xef\xbb\xbf{}"};
    for (size_t i = 0; i < SPX_COUNT(texts); i++) {
        spx_problem problem = parse(texts[i], strlen(texts[i]));
        assert_ok(problem.code, &problem);
    }
}

TEST(each_slip_is_named) {
    static const char *const cases[][2] = {
        {"", "empty"},
        {"  ", "ends too soon"},
        {"{\"a\": 1,}", "remove the comma"},
        {"[1 2]", "expected ',' or ']'"},
        {"{\"a\" 1}", "expected ':'"},
        {"{a: 1}", "field name in double quotes"},
        {"{'a': 1}", "straight double quotes"},
        {"{\xe2\x80\x9c"
         "a\xe2\x80\x9d: 1}",
         "straight double quotes"},
        {"[1,\xc2\xa0"
         "2]",
         "no-break space"},
        {"[1] // one", "no comments"},
        {"{} {}", "what follows"},
        {"[NaN]", "expected a value"},
        {"[+1]", "expected a value"},
        {"[01]", "write numbers like"},
        {"[1.]", "write numbers like"},
        {"[1e]", "write numbers like"},
        {"[-]", "write numbers like"},
        {"\"a\nb\"", "line breaks"},
        {"\"C:\\users\"", "backslash"},
        {"\"\\x41\"", "backslash"},
        {"\"\\u0000\"", "remove \\u0000"},
        {"\"\\ud83c\"", "surrogate"},
        {"\"\\udf3f\\ud83c\"", "surrogate"},
        {"\"caf\xe9\"", "not UTF-8"},
        {"\xff\xfe{", "UTF-16"},
        {"{\n  \"\xc3\xa9\": ?}", "line 2, column 8"},
    };
    for (size_t i = 0; i < SPX_COUNT(cases); i++) {
        spx_problem problem = parse(cases[i][0], strlen(cases[i][0]));
        assert_problem(&problem, SPX_ERR_INVALID_JSON, "", cases[i][1]);
    }
}

TEST(every_truncation_is_refused) {
    for (size_t size = 0; size < sizeof document - 1; size++) {
        ck_assert_int_eq(parse(document, size).code, SPX_ERR_INVALID_JSON);
    }
}

/* Were cJSON to refuse what the check passed, a bad request would read as a lack of memory. */
TEST(whatever_passes_the_check_is_parsed) {
    static const char alphabet[] = "{}[]\",:\\u0123456789dDeE+-. \ttnf\x7f\xc3\xa9";
    test_random random = {1};
    int passed = 0;
    for (int round = 0; round < 50000; round++) {
        char text[sizeof document];
        memcpy(text, document, sizeof text);
        for (int changes = 1 + round % 3; changes > 0; changes--) {
            int at = random_below(&random, sizeof text - 1);
            text[at] = alphabet[random_below(&random, sizeof alphabet)];
        }
        spx_err err = parse(text, sizeof text - 1).code;
        expect(err == SPX_OK || err == SPX_ERR_INVALID_JSON, "%s", text);
        passed += err == SPX_OK;
    }
    ck_assert_int_gt(passed, 1000);
}

TEST(depth_and_digits_have_limits) {
    char text[2 * SPX_MAX_JSON_DEPTH + 2];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    ck_assert_int_eq(parse(text + 1, sizeof text - 2).code, SPX_OK);
    spx_problem problem = parse(text, sizeof text);
    assert_problem(&problem, SPX_ERR_LIMIT_EXCEEDED, "", "json_depth");

    memset(text, '1', sizeof text);
    ck_assert_int_eq(parse(text, 63).code, SPX_OK);
    problem = parse(text, 64);
    assert_problem(&problem, SPX_ERR_INVALID_JSON, "", "fewer digits");
}
