#include "heap_gate.h"

#include <errno.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers' names, and glibc's */
void *__interceptor_malloc(size_t size) __attribute__((weak));
void *__interceptor_calloc(size_t count, size_t size) __attribute__((weak));
void *__interceptor_realloc(void *block, size_t size) __attribute__((weak));
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
/* NOLINTEND(bugprone-reserved-identifier) */

/* The loader allocates before a sanitizer is ready for instrumented code. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

bool (*heap_refuses)(const void *caller, bool is_resize);

UNCHECKED static bool fails(const void *caller, bool is_resize) {
    if (heap_refuses && heap_refuses(caller, is_resize)) {
        errno = ENOMEM;
        return true;
    }
    return false;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
UNCHECKED void *malloc(size_t size) {
    return fails(__builtin_return_address(0), false) ? NULL : REAL(malloc)(size);
}

UNCHECKED void *calloc(size_t count, size_t size) {
    return fails(__builtin_return_address(0), false) ? NULL : REAL(calloc)(count, size);
}

UNCHECKED void *realloc(void *block, size_t size) {
    return size && fails(__builtin_return_address(0), true) ? NULL : REAL(realloc)(block, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
