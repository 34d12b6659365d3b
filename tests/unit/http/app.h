/* A small application on the real server, on loopback, with its loop on a thread of its own.
 *
 *   /refuse   refused by on_head                /small    takes a body of 10 bytes at most
 *   /204 /304 that status                       /big      BIG_BYTES of the pattern
 *   /slow     as any other path, from a timer   /count    how many bytes of the body fit the
 * pattern /hold     kept until app_release            /hold-unwatched  the same, with no watcher
 *   /stream   a stream of "one", "" and "two"   /events   a stream of "first", kept; then "last"
 *   /pump     a stream of PUMP_PIECES of /big, sent as the backlog allows
 *
 * Any other path gets "METHOD path query Host X-Test body", with "-" for a missing header. A fault
 * gets its status and "code METHOD path: detail". An exchange is ended when its client leaves. */
#ifndef SPX_TESTS_NET_APP_H
#define SPX_TESTS_NET_APP_H

#include <stdatomic.h>

#include "server/http/http.h"

enum { BIG_BYTES = 4 << 20, PUMP_PIECES = 16 };

typedef struct app_counts {
    atomic_int requests, faults, gone, drained;
} app_counts;

extern app_counts counts;

/* With timeouts that never come. */
spx_http_def app_defaults(void);

void app_start(spx_http_def def);
int app_port(void);

/* Each runs on the loop's thread, and returns once it has. */
void app_release(void);      /* answers or ends all that is kept */
void app_watch(void);        /* watches all that is kept */
void app_close_server(void); /* spx_http_close */

/* Closes the server if need be. Fails unless it leaves nothing on the loop or in its folder. */
void app_stop(void);

/* Waits until the count is at least `wanted`. */
void await_count(atomic_int *count, int wanted);

/* The byte at this offset of large bodies. Its period is no power of two. */
static inline uint8_t pattern_at(size_t offset) {
    return (uint8_t)(offset % 251);
}

spx_bytes *pattern_new(size_t size);
size_t pattern_count(const uint8_t *data, size_t size);

#endif
