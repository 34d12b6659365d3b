#include "platform/random.h"

#include <uv.h>

spx_err spx_random_bytes(void *out, size_t size, spx_problem *problem) {
    int failure = uv_random(NULL, NULL, out, size, 0, NULL);
    return failure ? SPX_FAIL(problem, SYSTEM, "The system gives no random numbers: %s.",
                              uv_strerror(failure))
                   : SPX_OK;
}
