/* The Idempotency-Keys of requests that are running. Whoever owns the list locks it. */
#ifndef SPX_SERVICE_IDEMPOTENCY_KEYS_H
#define SPX_SERVICE_IDEMPOTENCY_KEYS_H

#include "core/base/error.h"
#include "core/base/memory.h"

typedef SPX_ARRAY(const char *) spx_keys;

/* Borrows the key until it is dropped, and refuses one that is held already. */
spx_err spx_keys_hold(spx_keys *keys, const char *key, spx_problem *problem);
void spx_keys_drop(spx_keys *keys, const char *key);

#endif
