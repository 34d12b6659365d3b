/* Shared, immutable things by the digest of what they were made from, within a budget of bytes.
 * The least recently used go first. Nothing is ever stale, so nothing is ever invalidated.
 * Safe from any thread; only spx_cache_wait blocks. */
#ifndef SPX_SERVICE_CACHE_H
#define SPX_SERVICE_CACHE_H

#include "base/hash.h"
#include "base/memory.h"

typedef struct spx_cache spx_cache;

/* NULL when memory is short. */
spx_cache *spx_cache_new(size_t budget_bytes);
void spx_cache_free(spx_cache *cache);

/* Retained for the caller, or NULL. */
const void *spx_cache_get(spx_cache *cache, spx_digest key);

typedef enum spx_claim {
    SPX_CLAIM_FOUND, /* *out is retained for the caller */
    SPX_CLAIM_YOURS, /* make it, and then call spx_cache_put whether or not that worked */
    SPX_CLAIM_TAKEN, /* another thread is making it */
} spx_claim;

spx_claim spx_cache_claim(spx_cache *cache, spx_digest key, const void **out);

/* Claims it, waiting while it is taken. Hold no other claim meanwhile. NULL means it is yours. */
const void *spx_cache_wait(spx_cache *cache, spx_digest key);

/* Retains the value, and ends any claim on the key. NULL only does the latter. */
void spx_cache_put(spx_cache *cache, spx_digest key, const void *value, size_t size_bytes);

#endif
