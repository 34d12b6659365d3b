/* Reading a whole file into memory. A path is UTF-8 on Windows too. */
#ifndef SPX_PLATFORM_WHOLE_FILE_H
#define SPX_PLATFORM_WHOLE_FILE_H

#include <stdio.h>

#include "core/base/buffer.h"

/* Each appends to `out`, which the caller frees either way. It stops once `out` has more than
 * `most_bytes`, so a caller with a limit compares the two afterwards. False, with errno set, if the
 * file cannot be read; errno is ENOMEM if memory is short. */
bool spx_read_whole_file(const char *path, size_t most_bytes, spx_buffer *out);
bool spx_read_whole_stream(FILE *stream, size_t most_bytes, spx_buffer *out);

typedef struct spx_errno_text {
    char text[128];
} spx_errno_text;

/* As strerror, but safe from any thread with any C library. */
spx_errno_text spx_errno_describe(int number);

#endif
