#include "core/world/cache.h"

/* An entry without a value is a claim, and is in no order of use. */
typedef struct entry {
    spx_digest key;
    const void *value;
    size_t size_bytes;
    spx_use use;
    struct entry *next_in_bucket;
    struct entry *newer, *older;
} entry;

/* The entries of one use, in order. */
typedef struct use_order {
    entry ring; /* its `older` is the newest, and its `newer` the oldest */
    size_t size_bytes;
} use_order;

struct spx_cache {
    const spx_locking *locking;
    void *lock; /* its condition is that a claim has ended */
    entry **buckets;
    size_t bucket_count; /* a power of two */
    size_t count, budget_bytes;
    uint64_t hits, misses, evictions;
    use_order orders[SPX_USE_LASTING + 1];
};

spx_cache *spx_cache_new(size_t budget_bytes, const spx_locking *locking) {
    spx_cache *cache = spx_alloc(1, sizeof *cache);
    if (!cache) {
        return NULL;
    }
    cache->bucket_count = 256;
    cache->buckets = spx_alloc(cache->bucket_count, sizeof *cache->buckets);
    cache->locking = locking;
    cache->lock = cache->buckets ? locking->create() : NULL;
    if (!cache->lock) {
        spx_free(cache->buckets);
        spx_free(cache);
        return NULL;
    }
    cache->budget_bytes = budget_bytes;
    for (use_order *s = cache->orders; s < cache->orders + SPX_COUNT(cache->orders); s++) {
        s->ring.newer = s->ring.older = &s->ring;
    }
    return cache;
}

/* The link that points at the key's entry, or the null one at the end of its bucket. */
static entry **find(const spx_cache *cache, spx_digest key) {
    entry **link = &cache->buckets[key.low & (cache->bucket_count - 1)];
    while (*link && !spx_digest_equal((*link)->key, key)) {
        link = &(*link)->next_in_bucket;
    }
    return link;
}

static void leave_order(spx_cache *cache, entry *e) {
    cache->orders[e->use].size_bytes -= e->size_bytes;
    e->newer->older = e->older;
    e->older->newer = e->newer;
}

static void make_newest(spx_cache *cache, spx_use use, entry *e) {
    use_order *s = &cache->orders[use];
    s->size_bytes += e->size_bytes;
    e->use = use;
    e->newer = &s->ring;
    e->older = s->ring.older;
    e->older->newer = s->ring.older = e;
}

static void drop(spx_cache *cache, entry *e) {
    *find(cache, e->key) = e->next_in_bucket;
    if (e->value) {
        leave_order(cache, e);
    }
    cache->count--;
    spx_release(e->value);
    spx_free(e);
}

void spx_cache_free(spx_cache *cache) {
    if (!cache) {
        return;
    }
    for (size_t i = 0; i < cache->bucket_count; i++) {
        for (entry *e = cache->buckets[i], *next; e; e = next) {
            next = e->next_in_bucket;
            spx_release(e->value);
            spx_free(e);
        }
    }
    cache->locking->destroy(cache->lock);
    spx_free(cache->buckets);
    spx_free(cache);
}

/* Without the memory for it, buckets just grow longer. */
static void spread(spx_cache *cache) {
    entry **old = cache->buckets, **buckets = spx_alloc(2 * cache->bucket_count, sizeof *buckets);
    if (!buckets) {
        return;
    }
    cache->buckets = buckets;
    cache->bucket_count *= 2;
    for (size_t i = 0; i < cache->bucket_count / 2; i++) {
        for (entry *e = old[i], *next; e; e = next) {
            next = e->next_in_bucket;
            e->next_in_bucket = NULL;
            *find(cache, e->key) = e;
        }
    }
    spx_free(old);
}

/* NULL when memory is short, and then the cache goes without. */
static entry *add(spx_cache *cache, spx_digest key) {
    if (cache->count >= cache->bucket_count) {
        spread(cache);
    }
    entry *e = spx_alloc(1, sizeof *e);
    if (e) {
        e->key = key;
        *find(cache, key) = e;
        cache->count++;
    }
    return e;
}

static const void *take(spx_cache *cache, spx_use use, entry *e) {
    if (!e || !e->value) {
        return NULL;
    }
    if (use >= e->use) {
        leave_order(cache, e);
        make_newest(cache, use, e);
    }
    cache->hits++;
    return spx_retain(e->value);
}

const void *spx_cache_get_for(spx_cache *cache, spx_use use, spx_digest key) {
    cache->locking->lock(cache->lock);
    const void *value = take(cache, use, *find(cache, key));
    cache->locking->unlock(cache->lock);
    return value;
}

static spx_claim claim(spx_cache *cache, spx_use use, spx_digest key, const void **out) {
    entry *e = *find(cache, key);
    *out = take(cache, use, e);
    if (!e) {
        add(cache, key);
        return SPX_CLAIM_YOURS;
    }
    return *out ? SPX_CLAIM_FOUND : SPX_CLAIM_TAKEN;
}

spx_claim spx_cache_claim(spx_cache *cache, spx_use use, spx_digest key, const void **out) {
    cache->locking->lock(cache->lock);
    spx_claim result = claim(cache, use, key, out);
    cache->locking->unlock(cache->lock);
    return result;
}

const void *spx_cache_wait_for(spx_cache *cache, spx_use use, spx_digest key) {
    const void *value;
    cache->locking->lock(cache->lock);
    while (claim(cache, use, key, &value) == SPX_CLAIM_TAKEN) {
        cache->locking->wait(cache->lock);
    }
    cache->locking->unlock(cache->lock);
    return value;
}

static void keep_to_budget(spx_cache *cache) {
    use_order *passing = &cache->orders[SPX_USE_PASSING],
              *lasting = &cache->orders[SPX_USE_LASTING];
    while (passing->size_bytes + lasting->size_bytes > cache->budget_bytes) {
        use_order *s = passing->size_bytes > cache->budget_bytes / 4 ? passing : lasting;
        drop(cache, s->ring.newer); /* NOLINT(clang-analyzer-unix.Malloc): dropping unlinks it */
        cache->evictions++;
    }
}

void spx_cache_put_for(spx_cache *cache, spx_use use, spx_digest key, const void *value,
                       size_t size_bytes) {
    enum { OVERHEAD_BYTES = sizeof(entry) + 64 }; /* with the heap's own, and a bucket */
    cache->locking->lock(cache->lock);
    entry *e = *find(cache, key);
    e = e ? e : add(cache, key);
    if (e && !e->value && value) {
        e->value = spx_retain(value);
        e->size_bytes = size_bytes + OVERHEAD_BYTES;
        make_newest(cache, use, e);
        cache->misses++;
    } else if (e && !e->value) {
        drop(cache, e);
    }
    keep_to_budget(cache);
    cache->locking->wake_all(cache->lock);
    cache->locking->unlock(cache->lock);
}

spx_cache_figures spx_cache_figures_now(spx_cache *cache) {
    cache->locking->lock(cache->lock);
    spx_cache_figures figures = {cache->orders[SPX_USE_PASSING].size_bytes +
                                     cache->orders[SPX_USE_LASTING].size_bytes,
                                 cache->budget_bytes, cache->hits, cache->misses, cache->evictions};
    cache->locking->unlock(cache->lock);
    return figures;
}
