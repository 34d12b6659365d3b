#include "fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/exact.h"
#include "core/base/json_copy.h"

bool fuzz_shows_refusals;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_one((fuzz_bytes){data, size});
    return 0;
}

void fuzz_fail(const char *file, int line, const char *format, ...) {
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%d: Check failed: ", file, line);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    abort();
}

bool fuzz_accepts(spx_err err, const spx_problem *problem) {
    expect(err == problem->code, "the result is %d, and the problem %d: %s", err, problem->code,
           problem->detail);
    if (err && fuzz_shows_refusals) {
        printf("  refused at '%s': %s\n", problem->pointer, problem->detail);
    }
    if (err) {
        expect(spx_err_status(err) < 500 || err == SPX_ERR_NEWER_FORMAT ||
                   err == SPX_ERR_NOT_IMPLEMENTED,
               "bad input is blamed on the server, as %s: %s", spx_err_code(err), problem->detail);
        expect(strchr(problem->detail, ' '), "the refusal %s has no message", spx_err_code(err));
        expect(!*problem->pointer || *problem->pointer == '/', "'%s' is no JSON pointer",
               problem->pointer);
    }
    return !err;
}

void fuzz_expect_same(const char *what, const spx_buffer *one, const spx_buffer *other) {
    expect(!one->failed && !other->failed, "out of memory");
    size_t at = 0;
    while (at < one->size && at < other->size && one->data[at] == other->data[at]) {
        at++;
    }
    size_t from = at - SPX_MIN(at, (size_t)80);
    expect(at == one->size && at == other->size, "%s differs at byte %zu:\n%.200s\n%.200s", what,
           at, spx_buffer_text(one) + from, spx_buffer_text(other) + from);
}

void fuzz_expect_finite(const char *what, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        expect(isfinite(values[i]), "number %zu of %s is %g", i, what, (double)values[i]);
    }
}

fuzz_bytes fuzz_take(fuzz_bytes *rest, char separator) {
    const uint8_t *end = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    fuzz_bytes taken = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t used = taken.size + (end != NULL);
    *rest = (fuzz_bytes){rest->data + used, rest->size - used};
    return taken;
}

uint8_t *fuzz_copy(fuzz_bytes bytes) {
    uint8_t *copy = spx_alloc(bytes.size, 1);
    expect(copy, "out of memory");
    return memcpy(copy, bytes.data, bytes.size);
}

static void take_word(fuzz_bytes *line, char *out, size_t room) {
    fuzz_bytes word = fuzz_take(line, ' ');
    memcpy(out, word.data, SPX_MIN(word.size, room - 1));
}

/* What was read can be written, and then reads as the same value. */
static void check_json_round_trip(spx_json json) {
    spx_buffer written = {0}, before = {0}, after = {0};
    spx_problem problem = {0};
    spx_json again;
    spx_put_json(&written, NULL, json);
    expect_ok(spx_json_parse(written.data, written.size, &again, &problem), &problem);
    spx_put_canonical(&before, NULL, json);
    spx_put_canonical(&after, NULL, again);
    fuzz_expect_same("JSON that was read again", &before, &after);
    spx_json_free(&again);
    spx_buffer_free(&written);
    spx_buffer_free(&before);
    spx_buffer_free(&after);
}

void fuzz_run_script(fuzz_bytes script, size_t most, void (*run)(void *user, fuzz_step *step),
                     void *user) {
    for (size_t i = 0; i < most && script.size; i++) {
        fuzz_bytes line = fuzz_take(&script, '\n');
        fuzz_step step = {0};
        take_word(&line, step.verb.text, sizeof step.verb.text);
        take_word(&line, step.name, sizeof step.name);
        uint8_t *text = fuzz_copy(line);
        spx_err err = spx_json_parse(text, line.size, &step.body, &step.problem);
        spx_free(text);
        if (fuzz_accepts(err, &step.problem)) {
            check_json_round_trip(step.body);
            run(user, &step);
        }
        spx_json_free(&step.body);
    }
}
