#include "server/service/idempotency_keys.h"

#include <string.h>

spx_err spx_keys_hold(spx_keys *keys, const char *key, spx_problem *problem) {
    for (size_t i = 0; i < keys->count; i++) {
        if (strcmp(keys->items[i], key) == 0) {
            return SPX_FAIL(
                problem, KEY_IN_USE,
                "The first request with this Idempotency-Key is still running. Retry shortly.");
        }
    }
    return SPX_PUSH(keys, key) ? SPX_OK : spx_no_memory(problem);
}

void spx_keys_drop(spx_keys *keys, const char *key) {
    for (size_t i = keys->count; i-- > 0;) {
        if (keys->items[i] == key) {
            keys->items[i] = keys->items[--keys->count];
        }
    }
}
