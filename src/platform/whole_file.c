#include "platform/whole_file.h"

#include <errno.h>
#include <string.h>

#include "platform/wide_text.h"

enum { CHUNK_BYTES = 16 << 10 };

#ifdef _WIN32
#include <windows.h>

static FILE *open_to_read(const char *path) {
    spx_wide_path wide;
    if (!spx_widen_path(path, &wide)) {
        return NULL;
    }
    DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        errno = EISDIR;
        return NULL;
    }
    FILE *file = _wfopen(wide.text, L"rbN");
    if (!file && GetLastError() == ERROR_SHARING_VIOLATION) {
        errno = EBUSY;
    }
    return file;
}

spx_errno_text spx_errno_describe(int number) {
    /* The C library's words for these say little, or it has none. */
    const char *own = number == EBUSY     ? "Another program has it open"
                      : number == EILSEQ  ? "Its name is not UTF-8"
                      : number == ENODEV  ? "Windows keeps that name for a device"
                      : number == ELOOP   ? "Too many levels of symbolic links"
                      : number == ENOTSUP ? "Operation not supported"
                                          : NULL;
    spx_errno_text cause;
    snprintf(cause.text, sizeof cause.text, "%s", own ? own : strerror(number));
    return cause;
}

#else
static FILE *open_to_read(const char *path) {
    return fopen(path, "rb");
}

spx_errno_text spx_errno_describe(int number) {
    spx_errno_text cause = {""};
    strerror_r(number, cause.text, sizeof cause.text);
    return cause;
}
#endif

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
    FILE *file = open_to_read(path);
    if (!file) {
        return false;
    }
    bool done = spx_read_whole_stream(file, most_bytes, out);
    int cause = errno;
    fclose(file);
    errno = cause;
    return done;
}
