#include "platform/whole_file.h"

#include <errno.h>
#include <string.h>

enum { CHUNK_BYTES = 16 << 10 };

bool spx_read_whole_stream(FILE *stream, size_t most_bytes, spx_buffer *out) {
    char chunk[CHUNK_BYTES];
    size_t size = sizeof chunk;
    while (size == sizeof chunk && out->size <= most_bytes) {
        size = fread(chunk, 1, sizeof chunk, stream);
        if (ferror(stream)) {
            return false;
        }
        spx_buffer_add(out, chunk, size);
        if (out->failed) {
            errno = ENOMEM;
            return false;
        }
    }
    return true;
}

bool spx_read_whole_file(const char *path, size_t most_bytes, spx_buffer *out) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    bool done = spx_read_whole_stream(file, most_bytes, out);
    int cause = errno;
    fclose(file);
    errno = cause;
    return done;
}

spx_errno_text spx_errno_describe(int number) {
    spx_errno_text cause = {""};
    strerror_r(number, cause.text, sizeof cause.text);
    return cause;
}
