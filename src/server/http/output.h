/* The sending side of a socket. It knows nothing of HTTP. Private to this folder. */
#ifndef SPX_HTTP_OUTPUT_H
#define SPX_HTTP_OUTPUT_H

#include "core/base/buffer.h"
#include "platform/libuv.h"

typedef struct spx_output_def {
    uv_stream_t *socket;
    void (*on_settled)(void *user); /* from the loop: the queue has emptied, or a write failed */
    void *user;
} spx_output_def;

/* It must outlive the socket's close callback. */
typedef struct spx_output {
    spx_output_def def;
    bool failed; /* from then on, writes are dropped */
    size_t queued_writes;
    uint64_t queued_bytes; /* ever */
    uint64_t taken_bytes;  /* of those, when last looked at */
    uint64_t progress_ms;  /* when the queue was last seen to move */
} spx_output;

/* One with nothing queued. */
spx_output spx_output_of(spx_output_def def);

/* Written in this order, with one system call. Any part may be missing. */
typedef struct spx_frame {
    const void *prefix; /* copied if it has to wait */
    size_t prefix_size;
    const spx_bytes *payload; /* retained if it has to wait */
    const char *suffix;       /* a string literal */
} spx_frame;

void spx_output_write(spx_output *output, spx_frame frame);

/* Bytes that the socket has not yet taken; 0 after a failure. */
size_t spx_output_backlog(const spx_output *output);

/* For how long the queue has not moved. Progress counts from the call that first sees it. */
uint64_t spx_output_stalled_ms(spx_output *output);

#endif
