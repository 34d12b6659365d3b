/* Turns libuv's error codes into errno, which is how every function in src/platform fails. */
#ifndef SPX_PLATFORM_UV_RESULT_H
#define SPX_PLATFORM_UV_RESULT_H

#include <errno.h>
#include <stdbool.h>

#include "platform/libuv.h"

int spx_errno_of_uv(int code);

/* False, with errno set, if `result` is an error code. */
static inline bool spx_uv_succeeded(int result) {
    if (result < 0) {
        errno = spx_errno_of_uv(result);
    }
    return result >= 0;
}

/* The same for a file request that ran without a loop. It also frees the request. */
static inline bool spx_uv_fs_succeeded(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return spx_uv_succeeded(result);
}

#endif
