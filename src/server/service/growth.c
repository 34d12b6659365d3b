#include "server/service/growth.h"

#include <assert.h>

#include "server/metrics/meter.h"

static int block_shift(const spx_view *view) {
    return SPX_BLOCK_BITS - view->scene->land.bin_bits;
}

static spx_box block_around(const spx_view *view, int32_t x, int32_t z) {
    int shift = block_shift(view);
    return spx_box_of_square(x >> shift, z >> shift, shift);
}

static bool is_whole(spx_wish wish) {
    return wish.lod == 0 && wish.format == SPX_BIN_PACKED;
}

static spx_digest key_of(const spx_view *view, spx_wish wish) {
    spx_digest key = spx_land_bin_key(&view->scene->land, wish.bin);
    if (!is_whole(wish)) {
        spx_digest_add(&key, (spx_digest){wish.lod, wish.format});
    }
    key.high &= ~UINT64_C(1); /* tiles share the cache, and their keys have this bit set */
    return key;
}

static void remember(const spx_view *view, spx_use use, spx_digest key, const spx_crop *crop) {
    spx_cache_put_for(view->level->commons->cache, use, key, crop,
                      crop ? sizeof *crop + sizeof *crop->bytes + crop->bytes->size : 0);
}

/* A crop that a block still lacks. */
typedef struct gap {
    spx_digest key;
    spx_bin_id bin;
    bool is_claimed;
} gap;

/* Grows the claimed gaps as one plot, and ends their claims. */
static spx_err fill_claimed(const spx_view *view, spx_use use, const spx_allowance *allowance,
                            const gap *gaps, size_t count, spx_block *block, spx_problem *problem) {
    spx_block grown = {0};
    spx_sets sets = 0;
    for (const gap *g = gaps; g < gaps + count; g++) {
        if (g->is_claimed) {
            grown.bins = spx_box_join(grown.bins, spx_box_of_square(g->bin.x, g->bin.z, 0));
            sets |= 1u << g->bin.set;
        }
    }
    spx_err err = sets ? spx_crops_grow(&view->scene->land, view->tiles, grown.bins, sets,
                                        allowance, grown.crops, problem)
                       : SPX_OK;
    for (const gap *g = gaps; g < gaps + count; g++) {
        if (g->is_claimed) {
            const spx_crop *crop = err ? NULL : grown.crops[spx_crop_index(grown.bins, g->bin)];
            block->crops[spx_crop_index(block->bins, g->bin)] = spx_retain(crop);
            remember(view, use, g->key, crop);
            spx_meter_add(SPX_METER_GROWN_BINS, crop != NULL);
            spx_meter_add(SPX_METER_GROWN_INSTANCES, crop ? crop->counts[0] : 0);
        }
    }
    spx_block_release(&grown);
    return err;
}

static spx_err fill_gaps(const spx_view *view, spx_use use, const spx_allowance *allowance,
                         gap *gaps, size_t count, spx_block *block, spx_problem *problem) {
    spx_cache *cache = view->level->commons->cache;
    /* Each round grows what nobody else is growing. The next starts by waiting for one of the rest,
     * holding no claim, so two threads never wait for each other. */
    for (bool waits = false; count > 0; waits = true) {
        for (size_t i = 0; i < count; i++) {
            const void *found =
                waits && i == 0 ? spx_cache_wait_for(cache, use, gaps[i].key) : NULL;
            gaps[i].is_claimed = waits && i == 0 ? !found
                                                 : spx_cache_claim(cache, use, gaps[i].key,
                                                                   &found) == SPX_CLAIM_YOURS;
            block->crops[spx_crop_index(block->bins, gaps[i].bin)] = found;
        }
        SPX_TRY(fill_claimed(view, use, allowance, gaps, count, block, problem));
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            if (!block->crops[spx_crop_index(block->bins, gaps[i].bin)]) {
                gaps[left++] = gaps[i];
            }
        }
        count = left;
    }
    return SPX_OK;
}

static size_t crop_count(spx_box bins) {
    return spx_box_area(bins) * SPX_SET_COUNT;
}

/* The inverse of spx_crop_index. */
static spx_bin_id bin_at(spx_box bins, size_t index) {
    int32_t place = (int32_t)(index / SPX_SET_COUNT), width = bins.x1 - bins.x0;
    return (spx_bin_id){bins.x0 + place % width, bins.z0 + place / width,
                        (spx_set)(index % SPX_SET_COUNT)};
}

spx_err spx_view_reap(const spx_view *view, spx_use use, const atomic_bool *is_cancelled,
                      const spx_parcel *parcels, size_t count, spx_block *out,
                      spx_problem *problem) {
    *out = (spx_block){0};
    for (size_t i = 0; i < count; i++) {
        out->bins = spx_box_join(out->bins, parcels[i].bins);
    }
    assert(crop_count(out->bins) <= SPX_COUNT(out->crops));
    gap gaps[SPX_COUNT(out->crops)];
    bool is_listed[SPX_COUNT(out->crops)] = {0};
    size_t gap_count = 0;
    for (const spx_parcel *parcel = parcels; parcel < parcels + count; parcel++) {
        for (size_t i = 0; i < crop_count(parcel->bins); i++) {
            spx_bin_id bin = bin_at(parcel->bins, i);
            bool *listed = &is_listed[spx_crop_index(out->bins, bin)];
            if ((parcel->sets >> bin.set & 1) && !*listed) {
                gaps[gap_count++] = (gap){key_of(view, (spx_wish){.bin = bin}), bin, false};
                *listed = true;
            }
        }
    }
    return fill_gaps(view, use, &(spx_allowance){.is_cancelled = is_cancelled}, gaps, gap_count,
                     out, problem);
}

void spx_block_release(spx_block *block) {
    for (size_t i = 0; i < crop_count(block->bins); i++) {
        spx_release(block->crops[i]);
        block->crops[i] = NULL;
    }
}

typedef struct growing {
    const spx_view *view;
    spx_use use;
    const spx_parcel *parcels;
    size_t *starts; /* of each run that is grown together, and one more for the end */
    size_t run_count;
    spx_crop_visitor visit;
    void *user;
    const atomic_bool *is_cancelled;
} growing;

static spx_err grow_run(void *user, size_t run, spx_problem *problem) {
    const growing *g = user;
    size_t first = g->starts[run], end = g->starts[run + 1];
    spx_block block;
    spx_err err = spx_view_reap(g->view, g->use, g->is_cancelled, g->parcels + first, end - first,
                                &block, problem);
    for (size_t index = first; index < end && !err; index++) {
        spx_parcel parcel = g->parcels[index];
        for (size_t i = 0; i < crop_count(parcel.bins) && !err; i++) {
            spx_bin_id bin = bin_at(parcel.bins, i);
            if (parcel.sets >> bin.set & 1) {
                err =
                    g->visit(g->user, index, block.crops[spx_crop_index(block.bins, bin)], problem);
            }
        }
    }
    spx_block_release(&block);
    return err;
}

/* Frees the starts. */
static spx_err grow_runs(growing *g, spx_errand errand, size_t parcel_count) {
    g->is_cancelled = errand.is_cancelled;
    g->starts[g->run_count] = parcel_count;
    spx_err err =
        spx_workers_run(g->view->level->commons->workers, errand, g->run_count, grow_run, g);
    spx_free(g->starts);
    return err;
}

spx_err spx_view_grow(const spx_view *view, spx_errand errand, const spx_parcel *parcels,
                      size_t count, spx_crop_visitor visit, void *user) {
    spx_use use = errand.is_bulk ? SPX_USE_PASSING : SPX_USE_LASTING;
    growing g = {view, use, parcels, .visit = visit, .user = user};
    g.starts = spx_alloc(count + 1, sizeof *g.starts);
    if (!g.starts) {
        return spx_no_memory(errand.problem);
    }
    spx_box block = {0};
    for (size_t i = 0; i < count; i++) {
        if (!spx_box_has(block, parcels[i].bins.x0, parcels[i].bins.z0)) {
            block = block_around(view, parcels[i].bins.x0, parcels[i].bins.z0);
            g.starts[g.run_count++] = i;
        }
    }
    return grow_runs(&g, errand, count);
}

/* Players ask for the same bins of one view again and again, and a key takes a walk over the tiles
 * and objects around its bin. So each thread remembers its latest. */
static spx_digest recall_key(const spx_view *view, spx_wish wish) {
    static _Thread_local struct memo {
        uint64_t serial, place, kind;
        spx_digest key;
    } memos[1024];
    uint64_t place = (uint64_t)(uint32_t)wish.bin.x << 32 | (uint32_t)wish.bin.z;
    uint64_t kind = (uint64_t)wish.lod << 16 | (uint64_t)wish.format << 8 | wish.bin.set;
    struct memo *memo = &memos[spx_hash_with(spx_hash_mix(place), kind) % SPX_COUNT(memos)];
    if (memo->serial != view->serial || memo->place != place || memo->kind != kind) {
        *memo = (struct memo){view->serial, place, kind, key_of(view, wish)};
    }
    return memo->key;
}

const spx_crop *spx_view_cached(const spx_view *view, spx_wish wish) {
    return spx_cache_get(view->level->commons->cache, recall_key(view, wish));
}

/* An even division of some bins into plots, each of which one worker grows. */
typedef struct division {
    spx_box bins;
    int64_t columns, rows;
} division;

/* Every plot grows its own halo, so they are as few as can be: none is wider than a block. But
 * while a worker would stand idle, and so a brush would wait, they are made narrower. */
static division divide(const spx_view *view, spx_box bins) {
    enum { NARROWEST_M = 32 };
    int64_t width = bins.x1 - bins.x0, depth = bins.z1 - bins.z0, widest = 1 << block_shift(view);
    int64_t narrowest = SPX_MAX(NARROWEST_M / spx_land_bin_size_m(&view->scene->land), 1);
    division d = {bins, (width + widest - 1) / widest, (depth + widest - 1) / widest};
    while (d.columns * d.rows < spx_workers_count(view->level->commons->workers)) {
        bool is_wide = width * d.rows > depth * d.columns;
        int64_t *parts = is_wide ? &d.columns : &d.rows;
        if ((is_wide ? width : depth) / (*parts + 1) < narrowest) {
            break;
        }
        ++*parts;
    }
    return d;
}

static int64_t plot_of(division d, spx_bin_id bin) {
    int64_t column = (bin.x - d.bins.x0) * d.columns / (d.bins.x1 - d.bins.x0);
    int64_t row = (bin.z - d.bins.z0) * d.rows / (d.bins.z1 - d.bins.z0);
    return row * d.columns + column;
}

/* A wish that the cache could not grant. */
typedef struct miss {
    size_t wish;
    int64_t plot;
} miss;

static int compare_misses(const void *one, const void *other) {
    return SPX_COMPARE(((const miss *)one)->plot, ((const miss *)other)->plot);
}

typedef struct fetching {
    const spx_view *view;
    const spx_wish *wishes;
    SPX_ARRAY(miss) misses;
    spx_box missed; /* the bins around them */
    spx_wish_visitor visit;
    void *user;
} fetching;

static spx_err grant(void *user, size_t parcel, const spx_crop *whole, spx_problem *problem) {
    const fetching *f = user;
    size_t index = f->misses.items[parcel].wish;
    spx_wish wish = f->wishes[index];
    if (is_whole(wish)) {
        return f->visit(f->user, index, whole, problem);
    }
    const spx_crop *crop = spx_crop_derive(f->view->scene->land.plan, whole, wish.lod, wish.format);
    if (!crop) {
        return spx_no_memory(problem);
    }
    remember(f->view, SPX_USE_LASTING, key_of(f->view, wish), crop);
    spx_err err = f->visit(f->user, index, crop, problem);
    spx_release(crop);
    return err;
}

static spx_err grant_misses(fetching *f, spx_errand errand) {
    miss *misses = f->misses.items;
    size_t count = f->misses.count;
    division d = divide(f->view, f->missed);
    for (size_t i = 0; i < count; i++) {
        misses[i].plot = plot_of(d, f->wishes[misses[i].wish].bin);
    }
    spx_sort(misses, count, sizeof *misses, compare_misses);
    spx_parcel *parcels = spx_alloc(count, sizeof *parcels);
    growing g = {f->view, SPX_USE_LASTING, parcels, .visit = grant, .user = f};
    g.starts = parcels ? spx_alloc(count + 1, sizeof *g.starts) : NULL;
    if (!g.starts) {
        spx_free(parcels);
        return spx_no_memory(errand.problem);
    }
    for (size_t i = 0; i < count; i++) {
        spx_bin_id bin = f->wishes[misses[i].wish].bin;
        parcels[i] = (spx_parcel){spx_box_of_square(bin.x, bin.z, 0), 1u << bin.set};
        if (i == 0 || misses[i].plot != misses[i - 1].plot) {
            g.starts[g.run_count++] = i;
        }
    }
    spx_err err = grow_runs(&g, errand, count);
    spx_free(parcels);
    return err;
}

static spx_err weigh_misses(const fetching *f, spx_errand errand) {
    const spx_land *land = &f->view->scene->land;
    double instances = 0;
    for (size_t i = 0; i < f->misses.count && errand.most_instances > 0; i++) {
        spx_bin_id bin = f->wishes[f->misses.items[i].wish].bin;
        spx_rect rect = spx_box_rect(spx_box_of_square(bin.x, bin.z, 0), spx_land_bin_size_m(land));
        instances += spx_land_estimate(land, rect, bin.set);
        if (instances > errand.most_instances) {
            return SPX_FAIL(errand.problem, OVERLOADED,
                            "That is too much to grow now. Retry shortly.");
        }
    }
    return SPX_OK;
}

spx_err spx_view_fetch(const spx_view *view, spx_errand errand, const spx_wish *wishes,
                       size_t count, spx_wish_visitor visit, void *user) {
    fetching f = {view, wishes, .visit = visit, .user = user};
    spx_err err = SPX_OK;
    for (size_t i = 0; i < count && !err; i++) {
        const spx_crop *crop = spx_view_cached(view, wishes[i]);
        if (crop) {
            err = visit(user, i, crop, errand.problem);
            spx_release(crop);
        } else if (SPX_PUSH(&f.misses, (miss){.wish = i})) {
            f.missed =
                spx_box_join(f.missed, spx_box_of_square(wishes[i].bin.x, wishes[i].bin.z, 0));
        } else {
            err = spx_no_memory(errand.problem);
        }
    }
    err = err ? err : weigh_misses(&f, errand);
    if (!err && f.misses.count) {
        err = grant_misses(&f, errand);
    }
    spx_free(f.misses.items);
    return err;
}
