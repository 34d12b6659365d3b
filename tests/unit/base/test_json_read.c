#include <string.h>

#include "core/base/json_read.h"
#include "harness.h"

typedef struct brush {
    double radius, weight;
    int64_t count;
    bool soft;
    int mode, shape;
    spx_name layer;
    spx_point at;
    spx_rect rect;
    size_t note_length;
} brush;

/* A parser in the manner of the real ones, which uses every reader. */
static spx_problem read_brush(const char *text, brush *out) {
    spx_problem problem = {0};
    spx_json json;
    spx_json_parse(text, strlen(text), &json, &problem);
    spx_json_object(json, "radius weight count soft mode layer note at rect tags");
    out->radius = spx_json_positive(spx_json_need(&json, "radius"), 100, 1);
    out->weight = spx_json_number(spx_json_at(&json, "weight"), 0, 1, 0.5);
    out->count = spx_json_integer(spx_json_at(&json, "count"), INT64_MIN, INT64_MAX, 3);
    out->soft = spx_json_bool(spx_json_at(&json, "soft"), true);
    out->mode = spx_json_choice(spx_json_at(&json, "mode"), "set add erase", 0);
    out->layer = spx_json_name(spx_json_at(&json, "layer"));
    out->note_length = strlen(spx_json_string(spx_json_at(&json, "note"), 4, ""));
    spx_json_one_of(&json, "at rect", false, &out->shape);
    out->at = spx_json_point(spx_json_at(&json, "at"), (spx_point){9, 9});
    out->rect = spx_json_rect(spx_json_at(&json, "rect"), (spx_rect){0, 0, 1, 1});
    spx_json tags = spx_json_at(&json, "tags");
    spx_json_object(tags, NULL);
    SPX_JSON_EACH (tag, &tags) {
        spx_json_array(tag, 1, 2);
        SPX_JSON_EACH (item, &tag) {
            spx_json_bool(item, false);
        }
    }
    spx_json_free(&json);
    return problem;
}

TEST(values_are_read) {
    brush read;
    spx_problem problem = read_brush(
        "{\"radius\": 2.5, \"weight\": -0.0, \"count\": -4e3, \"soft\": false, \"mode\": \"erase\","
        " \"layer\": \"grass\", \"note\": \"\\u00e9ab\", \"rect\": [-1, -2, 3, 4]}",
        &read);
    assert_ok(problem.code, &problem);
    ck_assert(read.radius == 2.5 && read.weight == 0 && !signbit(read.weight));
    ck_assert(read.count == -4000 && !read.soft && read.mode == 2 && read.note_length == 4);
    ck_assert(read.shape == 1 && read.rect.x0 == -1 && read.rect.z0 == -2 && read.rect.z1 == 4);
    ck_assert_str_eq(read.layer.text, "grass");
}

TEST(what_is_absent_or_follows_a_fault_falls_back) {
    static const char *const texts[] = {"{\"radius\": 1}",
                                        "{\"radius\": 0, \"count\": 8, \"at\": [1, 2]}"};
    for (size_t i = 0; i < SPX_COUNT(texts); i++) {
        brush read;
        ck_assert_int_eq(read_brush(texts[i], &read).code, i ? SPX_ERR_INVALID_VALUE : SPX_OK);
        ck_assert(read.radius == 1 && read.weight == 0.5 && read.count == 3 && read.soft);
        ck_assert(read.shape == -1 && read.at.x == 9 && read.rect.x1 == 1 && !*read.layer.text);
    }
}

TEST(each_fault_has_its_code_pointer_and_words) {
#define WITH(members) "{\"radius\": 1, " members "}"
    static const struct {
        const char *text;
        spx_err code;
        const char *pointer, *words;
    } cases[] = {
        {"[]", SPX_ERR_WRONG_TYPE, "", "The document must be an object, but is an array"},
        {"{}", SPX_ERR_MISSING_FIELD, "/radius", "'radius' is required"},
        {"{\"Radius\": 1}", SPX_ERR_UNKNOWN_FIELD, "/Radius", "Did you mean 'radius'?"},
        {"{\"radius\": \"1\"}", SPX_ERR_WRONG_TYPE, "/radius", "a number, but is a string"},
        {"{\"radius\": null}", SPX_ERR_WRONG_TYPE, "/radius", "but is null"},
        {"{\"radius\": 1e-300}", SPX_ERR_INVALID_VALUE, "/radius", "above 0"},
        {"{\"radius\": 1e999}", SPX_ERR_INVALID_VALUE, "/radius", "too large for any number"},
        {WITH("\"radius\": 2"), SPX_ERR_INVALID_JSON, "/radius", "twice"},
        {WITH("\"weight\": 1.5"), SPX_ERR_INVALID_VALUE, "/weight",
         "is 1.5. Give a number from 0 to 1"},
        {WITH("\"count\": 1.5"), SPX_ERR_INVALID_VALUE, "/count", "whole number"},
        {WITH("\"count\": 9223372036854775808"), SPX_ERR_INVALID_VALUE, "/count", "Give a number"},
        {WITH("\"count\": 9007199254740993"), SPX_ERR_INVALID_VALUE, "/count", "Give a number"},
        {WITH("\"soft\": 1"), SPX_ERR_WRONG_TYPE, "/soft", "true or false"},
        {WITH("\"mode\": \"ad\""), SPX_ERR_INVALID_VALUE, "/mode", "Did you mean 'add'?"},
        {WITH("\"layer\": \"a b\""), SPX_ERR_INVALID_VALUE, "/layer", "not a name"},
        {WITH("\"note\": \"abcde\""), SPX_ERR_INVALID_VALUE, "/note", "4 bytes"},
        {WITH("\"at\": [1, 2, 3]"), SPX_ERR_INVALID_VALUE, "/at", "must have 2 items, but has 3"},
        {WITH("\"at\": {\"x\": 1, \"y\": 2, \"z\": 3}"), SPX_ERR_WRONG_TYPE, "/at", "an array"},
        {WITH("\"at\": [1, 1e6]"), SPX_ERR_INVALID_VALUE, "/at/1", "Item 1 of 'at'"},
        {WITH("\"rect\": [0, 0, 0, 1]"), SPX_ERR_INVALID_VALUE, "/rect", "is empty"},
        {WITH("\"at\": [], \"rect\": []"), SPX_ERR_INVALID_VALUE, "/rect", "not both"},
        {WITH("\"tags\": {\"a\": 1, \"b\": 1, \"a\": 1}"), SPX_ERR_INVALID_JSON, "/tags/a",
         "twice"},
        {WITH("\"tags\": {\"a\": []}"), SPX_ERR_INVALID_VALUE, "/tags/a", "at least 1"},
        {WITH("\"tags\": {\"a\": [1, 2, 3]}"), SPX_ERR_LIMIT_EXCEEDED, "/tags/a", "limit is 2"},
        {WITH("\"tags\": {\"a/~\": [true, 0]}"), SPX_ERR_WRONG_TYPE, "/tags/a~1~0/1", "Item 1"},
    };
    for (size_t i = 0; i < SPX_COUNT(cases); i++) {
        spx_problem problem = read_brush(cases[i].text, &(brush){0});
        assert_problem(&problem, cases[i].code, cases[i].pointer, cases[i].words);
    }
}

TEST(a_required_choice_of_fields_lists_them) {
    spx_problem problem = {0};
    spx_json json;
    assert_ok(spx_json_parse("{}", 2, &json, &problem), &problem);
    int index;
    spx_json_one_of(&json, "stroke fill", true, &index);
    assert_problem(&problem, SPX_ERR_MISSING_FIELD, "", "stroke fill");
    spx_json_free(&json);
}

TEST(a_huge_key_is_cut_to_fit_the_problem) {
    spx_buffer text = {0};
    spx_buffer_printf(&text, "{\"%05000d\": 1}", 0);
    spx_problem problem = read_brush(spx_buffer_text(&text), &(brush){0});
    ck_assert_int_eq(problem.code, SPX_ERR_UNKNOWN_FIELD);
    ck_assert_uint_eq(strlen(problem.pointer), sizeof problem.pointer - 1);
    ck_assert_ptr_nonnull(strstr(problem.detail, "Known: radius"));
    spx_buffer_free(&text);
}
