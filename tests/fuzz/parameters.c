/* The values in a request's head. The input is a query, and on the next line a header's value.
 * Each parameter is read as every type. What a reader accepts is within its range, and what it
 * refuses gives the fallback. */
#include <string.h>

#include "fuzz.h"
#include "server/calls/access.h"
#include "server/calls/content_coding.h"
#include "server/calls/query.h"

/* Whether the last reader accepted its text. It clears the problem for the next. */
static bool accepts(spx_call *call) {
    bool is_accepted = fuzz_accepts(call->problem.code, &call->problem);
    call->problem = (spx_problem){0};
    return is_accepted;
}

static void read_numbers(spx_call *call, const char *name) {
    double number = spx_param_number(call, name, -1e5, 1e5, NAN);
    bool is_number = accepts(call);
    expect(is_number ? fabs(number) <= 1e5 : isnan(number), "the number is %g", number);
    int64_t whole = spx_param_integer(call, name, -100000, 100000, INT64_MIN);
    expect(accepts(call) ? is_number && (double)whole == number : whole == INT64_MIN,
           "%g is read as the integer %lld", number, (long long)whole);
    spx_param_within(call, name, SPX_LIMIT_HEIGHT_M);
    expect(accepts(call) || !is_number, "%g is called past the limit", number);
}

static void read_places(spx_call *call, const char *name) {
    const double far_m = SPX_MAX_COORDINATE_M;
    spx_point point;
    bool is_point = spx_param_point(call, name, &point);
    expect(accepts(call) == is_point, "a point is both given and refused");
    expect(!is_point || (fabs(point.x) <= far_m && fabs(point.z) <= far_m), "the point is far out");
    spx_rect rect = spx_param_rect(call, name, (spx_rect){0});
    expect(accepts(call) != spx_rect_is_empty(rect), "an empty rect is accepted");
    expect(rect.x0 >= -far_m && rect.z0 >= -far_m && rect.x1 <= far_m && rect.z1 <= far_m,
           "the rect is far out");
}

static void read_words(spx_call *call, const char *name) {
    int choice = spx_param_choice(call, name, "plants grass", -1);
    expect(accepts(call) == (choice == 0 || choice == 1), "the choice is %d", choice);
    unsigned bits = spx_param_choices(call, name, "plants grass", 0);
    expect(accepts(call) ? bits >= 1 && bits <= 3 : choice < 0, "the choices are %u", bits);
    spx_param_bool(call, name, false);
    accepts(call);
    const char *label = spx_param_label(call, name, 16);
    expect(accepts(call) || !label, "a refused label is given");
    expect(!label || (strlen(label) <= 16 && !strpbrk(label, "\r\n\x1b")), "a label is not text");
}

static void read_header(const char *value) {
    spx_coding coding = spx_coding_choose(value).coding;
    expect(coding == SPX_IDENTITY || strpbrk(value, "zZ*"), "a coding is chosen unasked");
    expect(!spx_host_header_is_loopback(value) || !strpbrk(value, "/@ ,"), "'%s' is our host",
           value);
}

/* With no byte to spare. */
static char *text_of(fuzz_bytes bytes) {
    char *text = spx_alloc(bytes.size + 1, 1);
    expect(text, "out of memory");
    return bytes.size ? memcpy(text, bytes.data, bytes.size) : text;
}

void fuzz_one(fuzz_bytes input) {
    char *query = text_of(fuzz_take(&input, '\n')), *header = text_of(input);
    spx_call call = {0};
    spx_url_parse("/", query, &call.arena, &call.url, &call.problem);
    accepts(&call);
    for (size_t i = 0; i < call.url.parameter_count; i++) {
        const char *name = call.url.parameters[i].name;
        if (strlen(name) <= SPX_NAME_LENGTH) { /* a route reads only the names that it knows */
            read_numbers(&call, name);
            read_places(&call, name);
            read_words(&call, name);
        }
    }
    read_header(header);
    spx_arena_free(&call.arena);
    spx_free(query);
    spx_free(header);
}
