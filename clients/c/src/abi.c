#include "abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Any larger size was surely never set. */
enum { MAX_STRUCT_BYTES = 4096, HASH_DIGITS = 16 };

static _Thread_local char message[1024];

const char *spx_get_error(void) {
    return message;
}

const char *spx_get_version(void) {
    return SPX_VERSION;
}

void spx_set_allocator(spx_resize_t resize, void *user) {
    spx_memory_use(resize, user);
}

spx_result_t spx_refuse(spx_result_t result, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return result;
}

spx_result_t spx_refuse_problem(spx_result_t result, const char *subject,
                                const spx_problem *problem) {
    if (problem->code == SPX_OK) {
        return SPX_SUCCESS;
    }
    if (problem->code == SPX_ERR_NO_MEMORY) {
        return spx_refuse_memory();
    }
    return spx_refuse(result, "%s was refused%s%s. %s", subject, *problem->pointer ? " at " : "",
                      problem->pointer, problem->detail);
}

static uint32_t size_of(const void *theirs) {
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    return size;
}

spx_result_t spx_struct_check(const void *theirs) {
    if (!theirs || size_of(theirs) <= sizeof(uint32_t) || size_of(theirs) > MAX_STRUCT_BYTES) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "A struct is NULL, or lacks its size. Zero it, and "
                                              "set its 'size' to sizeof the struct.");
    }
    return SPX_SUCCESS;
}

static void copy_fields(void *to, size_t to_size, const void *from, size_t from_size) {
    const size_t first = sizeof(uint32_t);
    size_t common = SPX_MIN(to_size, from_size);
    memcpy((char *)to + first, (const char *)from + first, common - first);
    memset((char *)to + common, 0, to_size - common);
}

spx_result_t spx_struct_take(void *ours, size_t size, const void *theirs) {
    SPX_PASS(spx_struct_check(theirs));
    copy_fields(ours, size, theirs, size_of(theirs));
    return SPX_SUCCESS;
}

spx_result_t spx_struct_give(void *theirs, const void *ours, size_t size) {
    SPX_PASS(spx_struct_check(theirs));
    copy_fields(theirs, size_of(theirs), ours, size);
    return SPX_SUCCESS;
}

spx_result_t spx_text_give(char *out, size_t capacity, const char *text) {
    size_t size = strlen(text) + 1;
    if (size > capacity) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "The text needs %zu bytes, and 'capacity' is %zu.",
                          size, capacity);
    }
    memcpy(out, text, size);
    return SPX_SUCCESS;
}

static bool reads_fractions(void) {
    spx_problem problem = {0};
    spx_json json;
    spx_json_parse("0.5", 3, &json, &problem);
    bool is_right = spx_json_number(json, 0, 1, 0) == 0.5;
    spx_json_free(&json);
    return is_right;
}

/* cJSON copes with a decimal comma through localeconv, whose result all threads share. Changing
 * locale here could thus mislead the host's threads, so it is done only where cJSON cannot cope. */
spx_err spx_document_parse(const void *text, size_t size, spx_json *out, spx_problem *problem) {
    *out = (spx_json){.problem = problem};
    spx_locale previous = 0;
    if (!reads_fractions()) {
        previous = spx_locale_enter();
        if (!previous) {
            return spx_no_memory(problem);
        }
    }
    spx_json_parse(text, size, out, problem);
    spx_locale_leave(previous);
    spx_json_object(*out, NULL);
    return problem->code;
}

uint64_t spx_document_hash(spx_json at) {
    const char *text = spx_json_string(at, HASH_DIGITS, NULL);
    if (text && strspn(text, "0123456789abcdef") != HASH_DIGITS) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "A hash must be 16 lower-case hex digits.");
    }
    return text ? strtoull(text, NULL, 16) : 0;
}
