/* Shared, immutable things by the digest of what they were made from, within a budget of bytes.
 * Nothing is ever stale, so nothing is ever invalidated.
 *
 * The least recently used go first. But what has only ever been used in passing goes before all
 * else, down to a quarter of the budget, so a sweep over a scene cannot flush what viewers use.
 *
 * Safe from any thread; only waiting blocks. */
#ifndef SPX_WORLD_CACHE_H
#define SPX_WORLD_CACHE_H

#include "core/base/hash.h"
#include "core/base/locking.h"
#include "core/base/memory.h"

typedef struct spx_cache spx_cache;

/* NULL when memory is short. */
spx_cache *spx_cache_new(size_t budget_bytes, const spx_locking *locking);
void spx_cache_free(spx_cache *cache);

/* Tiles share the cache, and only their keys have this bit set. Any other goes through here. */
static inline spx_digest spx_cache_key(spx_digest digest) {
    digest.high &= ~UINT64_C(1);
    return digest;
}

typedef enum spx_use { SPX_USE_PASSING, SPX_USE_LASTING } spx_use;

/* Retained for the caller, or NULL. */
const void *spx_cache_get_for(spx_cache *cache, spx_use use, spx_digest key);

typedef enum spx_claim {
    SPX_CLAIM_FOUND, /* *out is retained for the caller */
    SPX_CLAIM_YOURS, /* make it, and then put it whether or not that worked */
    SPX_CLAIM_TAKEN, /* another thread is making it */
} spx_claim;

spx_claim spx_cache_claim(spx_cache *cache, spx_use use, spx_digest key, const void **out);

/* Claims it, waiting while it is taken. Hold no other claim meanwhile. NULL means it is yours. */
const void *spx_cache_wait_for(spx_cache *cache, spx_use use, spx_digest key);

/* Retains the value, and ends any claim on the key. NULL only does the latter. */
void spx_cache_put_for(spx_cache *cache, spx_use use, spx_digest key, const void *value,
                       size_t size_bytes);

/* A miss is counted when its value is put, however many times that was looked for. */
typedef struct spx_cache_figures {
    size_t size_bytes, budget_bytes;
    uint64_t hits, misses, evictions;
} spx_cache_figures;

spx_cache_figures spx_cache_figures_now(spx_cache *cache);

/* Getting, waiting and putting, for lasting use. */

static inline const void *spx_cache_get(spx_cache *cache, spx_digest key) {
    return spx_cache_get_for(cache, SPX_USE_LASTING, key);
}

static inline const void *spx_cache_wait(spx_cache *cache, spx_digest key) {
    return spx_cache_wait_for(cache, SPX_USE_LASTING, key);
}

static inline void spx_cache_put(spx_cache *cache, spx_digest key, const void *value,
                                 size_t size_bytes) {
    spx_cache_put_for(cache, SPX_USE_LASTING, key, value, size_bytes);
}

#endif
