/* The heap, and reference counts. All of the project's allocations pass through here, and every
 * caller handles NULL. */
#ifndef SPX_BASE_MEMORY_H
#define SPX_BASE_MEMORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define SPX_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Room for count items, or NULL when memory is short or the size overflows. A count of 0 is
 * fine. spx_alloc zeroes it, and spx_resize leaves the old block alone when it fails. */
void *spx_alloc(size_t count, size_t item_size);
void *spx_resize(void *block, size_t count, size_t item_size);
void spx_free(void *block);
char *spx_duplicate(const char *text);

/* From then on, in place of the C library's heap; NULL goes back to that. It is as realloc, and as
 * free for a size of 0. No block may be in use. */
void spx_memory_use(void *(*resize)(void *user, void *block, size_t size), void *user);

/* A growing array. Zeroed is empty; free `items` with spx_free. */
#define SPX_ARRAY(type)                                               \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                                 \
        size_t room;                                                  \
    }

bool spx_array_grow(void *items_pointer, size_t *room, size_t wanted, size_t item_size);

/* Makes room for `extra` more items. False when memory is short. */
#define SPX_RESERVE(array, extra)                                              \
    ((array)->room - (array)->count >= (extra) ||                              \
     spx_array_grow(&(array)->items, &(array)->room, (array)->count + (extra), \
                    sizeof *(array)->items))

/* Appends a value. False when memory is short. */
#define SPX_PUSH(array, ...) \
    (SPX_RESERVE(array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* Sorts like qsort, which may not be given a null array even when it is empty. */
void spx_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
#define SPX_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The first member of anything that is immutable once shared, and freed by its last holder on
 * whichever thread that is. */
typedef struct spx_shared {
    atomic_size_t holders;
    void (*destroy)(void *self); /* frees what it owns, but not itself; may be NULL */
} spx_shared;

/* A zeroed block of `size` bytes that starts with a spx_shared, with one holder. */
void *spx_shared_new(size_t size, void (*destroy)(void *self));

/* Both take NULL. spx_retain returns its argument. */
void *spx_retain(const void *shared);
void spx_release(const void *shared);

/* Whether the caller is the only holder, and so may still change it. */
bool spx_shared_is_sole(const void *shared);

#endif
