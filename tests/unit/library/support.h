/* What the library's tests share. They call it as a user does: the shared library, by its header.
 */
#ifndef SPX_TESTS_LIBRARY_SUPPORT_H
#define SPX_TESTS_LIBRARY_SUPPORT_H

#include <math.h>
#include <spinifex/spinifex.h>
#include <string.h>

#include "core/base/json_read.h"
#include "harness.h"

#define VECTORS SPX_SOURCE_DIR "/proto/vectors"

#define succeed(call) expect((call) == SPX_SUCCESS, "%s: %s", #call, spx_get_error())

#define assert_refused(call, result, words)                                   \
    do {                                                                      \
        ck_assert_int_eq(call, result);                                       \
        ck_assert_msg(strstr(spx_get_error(), words), "%s", spx_get_error()); \
    } while (0)

/* Fails this thread's allocations from the nth on, or with 0 none. */
void fail_allocations(int n);

/* Like `succeed`, once the call has run out of memory at each of its allocations in turn. It must
 * say so each time, and leave `is_as_it_was` true. */
#define succeed_at_last(call, is_as_it_was)                                                        \
    for (int nth = 1;; nth++) {                                                                    \
        fail_allocations(nth);                                                                     \
        spx_result_t result = (call);                                                              \
        fail_allocations(0);                                                                       \
        if (result == SPX_SUCCESS && nth > 1) {                                                    \
            break;                                                                                 \
        }                                                                                          \
        expect(result == SPX_ERROR_MEMORY && (is_as_it_was), "%s gave %d at allocation %d", #call, \
               result, nth);                                                                       \
    }

/* Uses whatever the library accepts of these bytes, and gives its verdict. */
typedef spx_result_t (*reader)(const uint8_t *data, size_t size);

/* The whole must pass, and every shorter prefix be refused. Then it tries seeded corruptions, of
 * which some must pass and some not. Each is in a block of its exact size, for AddressSanitizer. */
void try_damage(const void *data, size_t size, int corruptions, reader read);

double number_at(const spx_json *object, const char *key);

#endif
