/* Reading Server-Sent Events, a line at a time. Only `data` and `id` are kept, since each of our
 * messages names its own type. */
#ifndef SPX_BASE_SSE_H
#define SPX_BASE_SSE_H

#include "core/base/buffer.h"

/* Zeroed is the start of a stream. Free `data` when the stream ends. */
typedef struct spx_sse_reader {
    spx_buffer data; /* the event's data lines, with '\n' between; `failed` if memory ran short */
    char id[128];    /* the last that the stream gave, cut to fit; empty before the first */
    bool is_whole;   /* the last line ended an event */
} spx_sse_reader;

/* Takes a line without its '\n'. True if it ends an event, which `reader` holds until the next
 * call. That event's data may be empty, as after a comment. */
bool spx_sse_read_line(spx_sse_reader *reader, const char *line, size_t length);

#endif
