/* Memory that lives as long as one request or job, and is freed at once. */
#ifndef SPX_BASE_ARENA_H
#define SPX_BASE_ARENA_H

#include <stddef.h>

/* Zeroed is empty. One thread at a time. */
typedef struct spx_arena {
    struct spx_arena_chunk *newest;
} spx_arena;

/* Zeroed room for count items, aligned for any type; NULL when memory is short. */
void *spx_arena_alloc(spx_arena *arena, size_t count, size_t item_size);

/* A copy of `size` bytes with a NUL after them. */
void *spx_arena_copy(spx_arena *arena, const void *data, size_t size);

void spx_arena_free(spx_arena *arena);

#endif
