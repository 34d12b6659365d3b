#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"
#include "core/base/simd.h"

enum { MAX_TESTS = 512, TIMEOUT_S = 300, EXIT_SKIPPED = 77 /* as Meson reads it */ };

typedef struct registration {
    char group[64];
    const TTest *const *test;
    int rounds;
    test_skip_fn *skip;
} registration;

static registration registered[MAX_TESTS];
static int registered_count;

void harness_register(const char *file, const TTest *const *test, int rounds, test_skip_fn *skip) {
    if (registered_count == MAX_TESTS || rounds < 1) {
        fprintf(stderr, "%s: a test has no rounds, or there are too many tests.\n", file);
        abort();
    }
    const char *slash = strrchr(file, '/');
    const char *name = slash ? slash + 1 : file;
    snprintf(registered[registered_count].group, sizeof registered[0].group, "%.*s",
             (int)strcspn(name, "."), name);
    registered[registered_count].test = test;
    registered[registered_count].skip = skip;
    registered[registered_count++].rounds = rounds;
}

void assert_problem(const spx_problem *problem, spx_err code, const char *pointer,
                    const char *words) {
    ck_assert_msg(problem->code == code, "expected %s, got %s: %s", spx_err_code(code),
                  spx_err_code(problem->code), problem->detail);
    ck_assert_str_eq(problem->pointer, pointer);
    ck_assert_msg(strstr(problem->detail, words), "'%s' is not in: %s", words, problem->detail);
}

uint64_t random_bits(test_random *random) {
    random->state += SPX_HASH_STEP;
    return spx_hash_mix(random->state);
}

double random_between(test_random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

int random_below(test_random *random, int count) {
    return (int)(random_bits(random) % (uint64_t)count);
}

spx_buffer read_test_file(const char *folder, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    spx_buffer content = {0};
    char chunk[65536];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        spx_buffer_add(&content, chunk, size);
    }
    ck_assert(!ferror(file) && !content.failed);
    fclose(file);
    return content;
}

spx_bytes *read_test_hex(const char *folder, const char *name) {
    spx_buffer text = read_test_file(folder, name);
    spx_buffer content = {0};
    char *end = NULL;
    for (const char *at = spx_buffer_text(&text);; at = end) {
        uint8_t byte = (uint8_t)strtoul(at, &end, 16);
        if (end == at) {
            break;
        }
        spx_buffer_add(&content, &byte, 1);
    }
    spx_buffer_free(&text);
    spx_bytes *bytes = spx_bytes_take(&content);
    ck_assert(bytes);
    return bytes;
}

const char *test_data_folder(void) {
    const char *folder = getenv("SPINIFEX_TEST_DATA");
    return folder && *folder ? folder : NULL;
}

const char *lacks_test_data(int round) {
    (void)round;
    return test_data_folder() ? NULL : "SPINIFEX_TEST_DATA is not set";
}

const char *lacks_long_run(int round) {
    const char *is_long = getenv("SPINIFEX_LONG");
    return round % 3 == 0 || (is_long && *is_long == '1') ? NULL : "they are for a long run";
}

const char *lacks_avx2(int round) {
    return round == 1 && !spx_uses_avx2 ? "AVX2 is absent or turned off" : NULL;
}

/* Adds the rounds that can run. Reports the others, and gives their number. */
static int add_rounds(TCase *group, const registration *one) {
    const char *reason = NULL, *chosen = getenv("CK_RUN_CASE");
    int skipped = 0;
    for (int round = 0; round < one->rounds; round++) {
        const char *why = one->skip ? one->skip(round) : NULL;
        if (!why) {
            tcase_add_loop_test(group, *one->test, round, round + 1);
        } else if (!chosen || strcmp(chosen, one->group) == 0) {
            reason = why;
            skipped++;
        }
    }
    if (skipped) {
        printf("SKIPPED %s:%s, %d of %d rounds: %s\n", one->group, (*one->test)->name, skipped,
               one->rounds, reason);
        fflush(stdout); /* or each forked test would print it again */
    }
    return skipped;
}

int main(int argc, char **argv) {
    (void)argc;
    const char *slash = strrchr(argv[0], '/');
    Suite *suite = suite_create(slash ? slash + 1 : argv[0]);
    TCase *group = NULL;
    int skipped = 0;
    for (int i = 0; i < registered_count; i++) {
        if (i == 0 || strcmp(registered[i].group, registered[i - 1].group) != 0) {
            group = tcase_create(registered[i].group);
            tcase_set_timeout(group, TIMEOUT_S);
            suite_add_tcase(suite, group);
        }
        skipped += add_rounds(group, &registered[i]);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (run == 0) {
        return skipped ? EXIT_SKIPPED : EXIT_FAILURE;
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
