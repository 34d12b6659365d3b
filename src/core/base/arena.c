#include "core/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "core/base/memory.h"

/* As max_align_t, which Microsoft's C library lacks. */
typedef union most_aligned {
    long double real;
    long long integer;
    void *pointer;
} most_aligned;

/* The first chunk is small, since it is all that most requests need. */
enum { FIRST_CHUNK_BYTES = 480, CHUNK_BYTES = 4000, ALIGNMENT = alignof(most_aligned) };

struct spx_arena_chunk {
    struct spx_arena_chunk *older;
    size_t used, size;
    alignas(most_aligned) unsigned char data[];
};

void *spx_arena_alloc(spx_arena *arena, size_t count, size_t item_size) {
    if (item_size && count > PTRDIFF_MAX / 2 / item_size) {
        return NULL;
    }
    size_t size = (count * item_size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct spx_arena_chunk *chunk = arena->newest;
    if (!chunk || chunk->size - chunk->used < size) {
        size_t least = chunk ? CHUNK_BYTES : FIRST_CHUNK_BYTES, room = size > least ? size : least;
        chunk = spx_alloc(1, sizeof *chunk + room);
        if (!chunk) {
            return NULL;
        }
        chunk->size = room;
        chunk->older = arena->newest;
        arena->newest = chunk;
    }
    void *block = chunk->data + chunk->used;
    chunk->used += size;
    return block;
}

void *spx_arena_copy(spx_arena *arena, const void *data, size_t size) {
    void *copy = size < SIZE_MAX ? spx_arena_alloc(arena, size + 1, 1) : NULL;
    return copy && size ? memcpy(copy, data, size) : copy;
}

void spx_arena_free(spx_arena *arena) {
    while (arena->newest) {
        struct spx_arena_chunk *older = arena->newest->older;
        spx_free(arena->newest);
        arena->newest = older;
    }
}
