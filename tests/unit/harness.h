/* What every unit test shares: registration, seeded randomness and checks on problems. */
#ifndef SPX_TESTS_HARNESS_H
#define SPX_TESTS_HARNESS_H

#include <check.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Why that round of a test cannot run here, or NULL if it can. */
typedef const char *test_skip_fn(int round);

void harness_register(const char *file, const TTest *const *test, int rounds, test_skip_fn *skip);

/* Defines and registers a test that runs `rounds` times, with Check's _i counting from 0.
 * Tests are grouped by file: CK_RUN_CASE=test_json runs one file's. */
#define TEST_ROUNDS(name, rounds) TEST_ROUNDS_UNLESS(name, rounds, NULL)

/* The same, but a round for which `skip` gives a reason is reported as skipped, and is not counted
 * as passed. Check has no such outcome: a test that returns early has passed. */
#define TEST_ROUNDS_UNLESS(name, rounds, skip)                       \
    static const TTest *name;                                        \
    __attribute__((constructor)) static void register_##name(void) { \
        harness_register(__FILE__, &(name), rounds, skip);           \
    }                                                                \
    START_TEST(name)

#define TEST(name) TEST_ROUNDS(name, 1)

/* Fails with the problem's own words unless `call` returns SPX_OK. */
#define assert_ok(call, problem) ck_assert_msg((call) == SPX_OK, "%s", (problem)->detail)

/* Fails unless the problem has this code and pointer, and its detail contains `words`. */
void assert_problem(const spx_problem *problem, spx_err code, const char *pointer,
                    const char *words);

/* Like ck_assert_msg, for loops of millions: Check reports every passing assertion through a
 * file, and this reports only a failure. */
#define expect(condition, ...)         \
    do {                               \
        if (!(condition)) {            \
            ck_abort_msg(__VA_ARGS__); \
        }                              \
    } while (0)

typedef struct test_random {
    uint64_t state; /* the seed */
} test_random;

uint64_t random_bits(test_random *random);
double random_between(test_random *random, double low, double high);
int random_below(test_random *random, int count);

/* The whole file at `folder`/`name`, which must exist. The caller frees it. */
spx_buffer read_test_file(const char *folder, const char *name);

/* The bytes that such a file spells in hex. The caller releases them. */
spx_bytes *read_test_hex(const char *folder, const char *name);

/* The folder of extra public test files that SPINIFEX_TEST_DATA names, or NULL. */
const char *test_data_folder(void);

/* Skips a test that needs that folder. */
const char *lacks_test_data(int round);

/* For a costly test, of which only `scripts/test long unit` runs more than every third round. */
const char *lacks_long_run(int round);

/* For a test whose round 0 is of the plain C, and round 1 of the AVX2 kernels. */
const char *lacks_avx2(int round);

#endif
