/* Bytes being written, and bytes being shared. */
#ifndef SPX_BASE_BUFFER_H
#define SPX_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/memory.h"

/* A growing run of bytes. Zeroed is empty. When memory runs short it sets `failed` and ignores
 * further writes, so a writer checks once, at the end. */
typedef struct spx_buffer {
    uint8_t *data; /* once anything is written, data[size] is a NUL */
    size_t size, room;
    bool failed;
} spx_buffer;

/* Appends `size` bytes for the caller to fill. NULL on failure. */
uint8_t *spx_buffer_extend(spx_buffer *buffer, size_t size);
void spx_buffer_add(spx_buffer *buffer, const void *data, size_t size);
void spx_buffer_add_decimal(spx_buffer *buffer, uint64_t number); /* far quicker than printf */
void spx_buffer_printf(spx_buffer *buffer, const char *format, ...) SPX_PRINTF(2);
void spx_buffer_free(spx_buffer *buffer);

/* Inline, so that a literal is measured by the compiler. */
static inline void spx_buffer_add_text(spx_buffer *buffer, const char *text) {
    spx_buffer_add(buffer, text, strlen(text));
}

/* The content as a C string; "" when there is none. */
static inline const char *spx_buffer_text(const spx_buffer *buffer) {
    return buffer->data ? (const char *)buffer->data : "";
}

/* Immutable, reference-counted bytes: one copy serves the cache and every socket. */
typedef struct spx_bytes {
    spx_shared shared;
    uint8_t *data;
    size_t size;
} spx_bytes;

/* `size` bytes for the caller to fill before sharing them. NULL when memory is short. */
spx_bytes *spx_bytes_new(size_t size);

/* Takes over the buffer's content, and leaves it empty. NULL if it failed or memory is short. */
spx_bytes *spx_bytes_take(spx_buffer *buffer);

#endif
