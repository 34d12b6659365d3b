#include "core/base/buffer.h"

#include <stdio.h>
#include <string.h>

uint8_t *spx_buffer_extend(spx_buffer *buffer, size_t size) {
    if (buffer->failed || size >= PTRDIFF_MAX - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    size_t wanted = buffer->size + size + 1;
    if (wanted > buffer->room &&
        !spx_array_grow(&buffer->data, &buffer->room, wanted < 256 ? 256 : wanted, 1)) {
        buffer->failed = true;
        return NULL;
    }
    uint8_t *added = buffer->data + buffer->size;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return added;
}

void spx_buffer_add(spx_buffer *buffer, const void *data, size_t size) {
    uint8_t *added = spx_buffer_extend(buffer, size);
    if (added && size) {
        memcpy(added, data, size);
    }
}

void spx_buffer_add_decimal(spx_buffer *buffer, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
    } while (number /= 10);
    spx_buffer_add(buffer, digits + start, sizeof digits - start);
}

void spx_buffer_printf(spx_buffer *buffer, const char *format, ...) {
    char small[256];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(small, sizeof small, format, args);
    va_end(args);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    if ((size_t)length < sizeof small) {
        spx_buffer_add(buffer, small, (size_t)length);
        return;
    }
    char *added = (char *)spx_buffer_extend(buffer, (size_t)length);
    if (added) {
        va_start(args, format);
        vsnprintf(added, (size_t)length + 1, format, args);
        va_end(args);
    }
}

void spx_buffer_free(spx_buffer *buffer) {
    spx_free(buffer->data);
    *buffer = (spx_buffer){0};
}

static void destroy_bytes(void *self) {
    spx_free(((spx_bytes *)self)->data);
}

/* Owns `data` whether it succeeds or not. */
static spx_bytes *wrap(uint8_t *data, size_t size) {
    spx_bytes *bytes = data ? spx_shared_new(sizeof *bytes, destroy_bytes) : NULL;
    if (!bytes) {
        spx_free(data);
        return NULL;
    }
    bytes->data = data;
    bytes->size = size;
    return bytes;
}

spx_bytes *spx_bytes_new(size_t size) {
    return wrap(spx_resize(NULL, size, 1), size);
}

spx_bytes *spx_bytes_take(spx_buffer *buffer) {
    if (!spx_buffer_extend(buffer, 0)) {
        spx_buffer_free(buffer);
        return NULL;
    }
    spx_bytes *bytes = wrap(buffer->data, buffer->size);
    *buffer = (spx_buffer){0};
    return bytes;
}
