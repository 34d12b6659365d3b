/* Where a caller's world meets ours: its errors, its structs and its locale.
 *
 * Public types end in _t, and no public function shares a name with one in src/, so a file here can
 * include both. Only what the public header declares is exported. */
#ifndef SPX_CLIENT_BOUNDARY_H
#define SPX_CLIENT_BOUNDARY_H

#include <spinifex/spinifex.h>

#include "core/base/json_read.h"
#include "core/base/memory.h"
#include "platform/c_locale.h"

/* Each keeps the message for spx_get_error, and returns the result to give the caller. */
spx_result_t spx_refuse(spx_result_t result, const char *format, ...) SPX_PRINTF(2);

static inline spx_result_t spx_refuse_memory(void) {
    spx_refuse(SPX_ERROR_MEMORY, "Memory ran out. Free some, and try again.");
    return SPX_ERROR_MEMORY;
}

/* SPX_SUCCESS if there is no problem. `subject` is what was being read, such as "The manifest". */
spx_result_t spx_refuse_problem(spx_result_t result, const char *subject,
                                const spx_problem *problem);

/* Returns from a public function if this argument is NULL. */
#define SPX_REQUIRE(argument)                                                              \
    do {                                                                                   \
        if (!(argument)) {                                                                 \
            return spx_refuse(SPX_ERROR_ARGUMENT, "%s was given NULL for '%s'.", __func__, \
                              #argument);                                                  \
        }                                                                                  \
    } while (0)

/* Returns from the calling function if `call` fails. */
#define SPX_PASS(call)                 \
    do {                               \
        spx_result_t passed_ = (call); \
        if (passed_ != SPX_SUCCESS) {  \
            return passed_;            \
        }                              \
    } while (0)

/* A caller's struct starts with its size, which may be less or more than ours. Each copies what
 * both have, and zeroes the rest of the destination. The caller's `size` is left as it is. */
spx_result_t spx_struct_check(const void *theirs);
spx_result_t spx_struct_take(void *ours, size_t size, const void *theirs);
spx_result_t spx_struct_give(void *theirs, const void *ours, size_t size);

spx_result_t spx_text_give(char *out, size_t capacity, const char *text);

/* As spx_json_parse, in any locale. The document must be an object. */
spx_err spx_document_parse(const void *text, size_t size, spx_json *out, spx_problem *problem);

/* 16 hex digits. */
uint64_t spx_document_hash(spx_json at);

#endif
