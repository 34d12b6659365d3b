/* What the fuzz targets share. A target defines fuzz_one, which libFuzzer or replay.c calls.
 * Invariant: what a target does depends on its input alone, so a seeded run is the same each time,
 * and one file shows a fault. */
#ifndef SPX_TESTS_FUZZ_H
#define SPX_TESTS_FUZZ_H

#include "core/base/buffer.h"
#include "core/base/json_read.h"

typedef struct fuzz_bytes {
    const uint8_t *data;
    size_t size;
} fuzz_bytes;

void fuzz_one(fuzz_bytes input);

/* libFuzzer's way in. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether to print each refusal, which shows how far an input gets. */
extern bool fuzz_shows_refusals;

_Noreturn void fuzz_fail(const char *file, int line, const char *format, ...) SPX_PRINTF(3);

#define expect(condition, ...) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, __VA_ARGS__))

/* For a call that may not fail. */
#define expect_ok(call, problem) \
    expect((call) == SPX_OK, "%s: %s (at '%s')", #call, (problem)->detail, (problem)->pointer)

/* Whether a call succeeded. A refusal must match its problem, blame the input, and say why. */
bool fuzz_accepts(spx_err err, const spx_problem *problem);

void fuzz_expect_same(const char *what, const spx_buffer *one, const spx_buffer *other);
void fuzz_expect_finite(const char *what, const float *values, size_t count);

/* Takes the bytes up to `separator` or the end off the front of `rest`. */
fuzz_bytes fuzz_take(fuzz_bytes *rest, char separator);

/* A copy with no byte to spare, so that a read past it is caught. Free it with spx_free. */
uint8_t *fuzz_copy(fuzz_bytes bytes);

/* A line of a script: two words, and then a request's body. */
typedef struct fuzz_step {
    spx_name verb;
    char name[256];
    spx_json body;
    spx_problem problem; /* of the body */
} fuzz_step;

/* Calls `run` for each of the first `most` lines whose body is JSON. */
void fuzz_run_script(fuzz_bytes script, size_t most, void (*run)(void *user, fuzz_step *step),
                     void *user);

#endif
