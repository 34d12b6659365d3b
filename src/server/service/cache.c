#include "server/service/cache.h"

#include <pthread.h>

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
typedef struct library_db {
    entry ring; /* its `older` is the newest, and its `newer` the oldest */
    size_t size_bytes;
} library_db;

struct spx_cache {
    pthread_mutex_t lock;
    pthread_cond_t claim_ended;
    entry **buckets;
    size_t bucket_count; /* a power of two */
    size_t count, budget_bytes;
    uint64_t hits, misses, evictions;
    library_db shelves[SPX_USE_LASTING + 1];
};

spx_cache *spx_cache_new(size_t budget_bytes) {
    spx_cache *cache = spx_alloc(1, sizeof *cache);
    if (!cache) {
        return NULL;
    }
    cache->bucket_count = 256;
    cache->buckets = spx_alloc(cache->bucket_count, sizeof *cache->buckets);
    if (!cache->buckets) {
        spx_free(cache);
        return NULL;
    }
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->claim_ended, NULL);
    cache->budget_bytes = budget_bytes;
    for (library_db *s = cache->shelves; s < cache->shelves + SPX_COUNT(cache->shelves); s++) {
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

static void leave_library_db(spx_cache *cache, entry *e) {
    cache->shelves[e->use].size_bytes -= e->size_bytes;
    e->newer->older = e->older;
    e->older->newer = e->newer;
}

static void make_newest(spx_cache *cache, spx_use use, entry *e) {
    library_db *s = &cache->shelves[use];
    s->size_bytes += e->size_bytes;
    e->use = use;
    e->newer = &s->ring;
    e->older = s->ring.older;
    e->older->newer = s->ring.older = e;
}

static void drop(spx_cache *cache, entry *e) {
    *find(cache, e->key) = e->next_in_bucket;
    if (e->value) {
        leave_library_db(cache, e);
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
    pthread_cond_destroy(&cache->claim_ended);
    pthread_mutex_destroy(&cache->lock);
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
        leave_library_db(cache, e);
        make_newest(cache, use, e);
    }
    cache->hits++;
    return spx_retain(e->value);
}

const void *spx_cache_get_for(spx_cache *cache, spx_use use, spx_digest key) {
    pthread_mutex_lock(&cache->lock);
    const void *value = take(cache, use, *find(cache, key));
    pthread_mutex_unlock(&cache->lock);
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
    pthread_mutex_lock(&cache->lock);
    spx_claim result = claim(cache, use, key, out);
    pthread_mutex_unlock(&cache->lock);
    return result;
}

const void *spx_cache_wait_for(spx_cache *cache, spx_use use, spx_digest key) {
    const void *value;
    pthread_mutex_lock(&cache->lock);
    while (claim(cache, use, key, &value) == SPX_CLAIM_TAKEN) {
        pthread_cond_wait(&cache->claim_ended, &cache->lock);
    }
    pthread_mutex_unlock(&cache->lock);
    return value;
}

static void keep_to_budget(spx_cache *cache) {
    library_db *passing = &cache->shelves[SPX_USE_PASSING],
               *lasting = &cache->shelves[SPX_USE_LASTING];
    while (passing->size_bytes + lasting->size_bytes > cache->budget_bytes) {
        library_db *s = passing->size_bytes > cache->budget_bytes / 4 ? passing : lasting;
        drop(cache, s->ring.newer); /* NOLINT(clang-analyzer-unix.Malloc): dropping unlinks it */
        cache->evictions++;
    }
}

void spx_cache_put_for(spx_cache *cache, spx_use use, spx_digest key, const void *value,
                       size_t size_bytes) {
    enum { OVERHEAD_BYTES = sizeof(entry) + 64 }; /* with the heap's own, and a bucket */
    pthread_mutex_lock(&cache->lock);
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
    pthread_cond_broadcast(&cache->claim_ended);
    pthread_mutex_unlock(&cache->lock);
}

spx_cache_figures spx_cache_figures_now(spx_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    spx_cache_figures figures = {cache->shelves[SPX_USE_PASSING].size_bytes +
                                     cache->shelves[SPX_USE_LASTING].size_bytes,
                                 cache->budget_bytes, cache->hits, cache->misses, cache->evictions};
    pthread_mutex_unlock(&cache->lock);
    return figures;
}
