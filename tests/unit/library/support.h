/* What the library's tests share. They call it as a user does: the shared library, by its header.
 */
#ifndef SPX_TESTS_LIBRARY_SUPPORT_H
#define SPX_TESTS_LIBRARY_SUPPORT_H

#include <math.h>
#include <spinifex/spinifex.h>
#include <string.h>

#include "base/json_read.h"
#include "harness.h"

#define VECTORS SPX_SOURCE_DIR "/proto/vectors"

#define succeed(call) expect((call) == SPX_SUCCESS, "%s: %s", #call, spx_get_error())

#define assert_refused(call, result, words)                                   \
    do {                                                                      \
        ck_assert_int_eq(call, result);                                       \
        ck_assert_msg(strstr(spx_get_error(), words), "%s", spx_get_error()); \
    } while (0)

/* Uses whatever the library accepts of these bytes, and gives its verdict. */
typedef spx_result_t (*reader)(const uint8_t *data, size_t size);

/* The whole must pass, and every shorter prefix be refused. Then it tries seeded corruptions, of
 * which some must pass and some not. Each is in a block of its exact size, for AddressSanitizer. */
void try_damage(const void *data, size_t size, int corruptions, reader read);

double number_at(const spx_json *object, const char *key);

#endif
