#include "core/world/growth.h"

#include <assert.h>

#include "core/world/far_growth.h"

static int block_shift(const spx_world *world) {
    return SPX_BLOCK_BITS - world->scene->land.bin_bits;
}

static spx_box block_around(const spx_world *world, int32_t x, int32_t z) {
    int shift = block_shift(world);
    return spx_box_of_square(x >> shift, z >> shift, shift);
}

static bool is_whole(spx_bin_request request) {
    return request.lod == 0 && request.format == SPX_BIN_PACKED;
}

static bool is_far(spx_bin_request request) {
    return request.bin.set == SPX_SET_FAR;
}

static spx_digest far_land_key(const spx_world *world, spx_bin_id bin) {
    spx_land land = spx_land_with_bins(&world->scene->land, SPX_FAR_BIN_BITS);
    return spx_land_bin_key(&land, (spx_bin_id){bin.x, bin.z, SPX_SET_PLANTS});
}

static spx_digest key_of(const spx_world *world, spx_bin_request request) {
    spx_digest key = is_far(request) ? far_land_key(world, request.bin)
                                     : spx_land_bin_key(&world->scene->land, request.bin);
    if (!is_whole(request)) {
        spx_digest_add(&key, (spx_digest){request.lod, request.format});
    }
    return spx_cache_key(key);
}

static void remember(const spx_world *world, spx_use use, spx_digest key,
                     const spx_packed_bin *packed) {
    spx_cache_put_for(world->grower->cache, use, key, packed,
                      packed ? spx_packed_bin_size_bytes(packed) : 0);
}

/* A packed bin that a block still lacks. */
typedef struct gap {
    spx_digest key;
    spx_bin_id bin;
    bool is_claimed;
} gap;

/* Grows the claimed gaps as one plot, and ends their claims. */
static spx_err fill_claimed(const spx_world *world, spx_use use, const spx_work_budget *budget,
                            const gap *gaps, size_t count, spx_block *block, spx_problem *problem) {
    spx_block grown = {0};
    spx_sets sets = 0;
    for (const gap *g = gaps; g < gaps + count; g++) {
        if (g->is_claimed) {
            grown.bins = spx_box_join(grown.bins, spx_box_of_square(g->bin.x, g->bin.z, 0));
            sets |= 1u << g->bin.set;
        }
    }
    spx_err err = sets ? spx_pack_bins(&world->scene->land, world->tiles, grown.bins, sets, budget,
                                       grown.packed_bins, problem)
                       : SPX_OK;
    for (const gap *g = gaps; g < gaps + count; g++) {
        if (g->is_claimed) {
            const spx_packed_bin *packed =
                err ? NULL : grown.packed_bins[spx_packed_bin_index(grown.bins, g->bin)];
            block->packed_bins[spx_packed_bin_index(block->bins, g->bin)] = spx_retain(packed);
            remember(world, use, g->key, packed);
            if (packed && world->grower->on_grown) {
                world->grower->on_grown(packed->counts[0]);
            }
        }
    }
    spx_block_release(&grown);
    return err;
}

static spx_err fill_gaps(const spx_world *world, spx_use use, const spx_work_budget *budget,
                         gap *gaps, size_t count, spx_block *block, spx_problem *problem) {
    spx_cache *cache = world->grower->cache;
    /* Each round grows what nobody else is growing. The next starts by waiting for one of the rest,
     * holding no claim, so two threads never wait for each other. */
    for (bool waits = false; count > 0; waits = true) {
        for (size_t i = 0; i < count; i++) {
            const void *found =
                waits && i == 0 ? spx_cache_wait_for(cache, use, gaps[i].key) : NULL;
            gaps[i].is_claimed = waits && i == 0 ? !found
                                                 : spx_cache_claim(cache, use, gaps[i].key,
                                                                   &found) == SPX_CLAIM_YOURS;
            block->packed_bins[spx_packed_bin_index(block->bins, gaps[i].bin)] = found;
        }
        SPX_TRY(fill_claimed(world, use, budget, gaps, count, block, problem));
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            if (!block->packed_bins[spx_packed_bin_index(block->bins, gaps[i].bin)]) {
                gaps[left++] = gaps[i];
            }
        }
        count = left;
    }
    return SPX_OK;
}

static size_t packed_bin_count(spx_box bins) {
    return spx_box_area(bins) * SPX_SET_COUNT;
}

/* The inverse of spx_packed_bin_index. */
static spx_bin_id bin_at(spx_box bins, size_t index) {
    int32_t place = (int32_t)(index / SPX_SET_COUNT), width = bins.x1 - bins.x0;
    return (spx_bin_id){bins.x0 + place % width, bins.z0 + place / width,
                        (spx_set)(index % SPX_SET_COUNT)};
}

spx_err spx_world_grow_block(const spx_world *world, spx_use use, const atomic_bool *is_cancelled,
                             const spx_bin_range *ranges, size_t count, spx_block *out,
                             spx_problem *problem) {
    *out = (spx_block){0};
    for (size_t i = 0; i < count; i++) {
        out->bins = spx_box_join(out->bins, ranges[i].bins);
    }
    assert(packed_bin_count(out->bins) <= SPX_COUNT(out->packed_bins));
    gap gaps[SPX_COUNT(out->packed_bins)];
    bool is_listed[SPX_COUNT(out->packed_bins)] = {0};
    size_t gap_count = 0;
    for (const spx_bin_range *range = ranges; range < ranges + count; range++) {
        for (size_t i = 0; i < packed_bin_count(range->bins); i++) {
            spx_bin_id bin = bin_at(range->bins, i);
            bool *listed = &is_listed[spx_packed_bin_index(out->bins, bin)];
            if ((range->sets >> bin.set & 1) && !*listed) {
                gaps[gap_count++] = (gap){key_of(world, (spx_bin_request){.bin = bin}), bin, false};
                *listed = true;
            }
        }
    }
    return fill_gaps(world, use, &(spx_work_budget){.is_cancelled = is_cancelled}, gaps, gap_count,
                     out, problem);
}

void spx_block_release(spx_block *block) {
    for (size_t i = 0; i < packed_bin_count(block->bins); i++) {
        spx_release(block->packed_bins[i]);
        block->packed_bins[i] = NULL;
    }
}

typedef struct growing {
    const spx_world *world;
    spx_use use;
    const spx_bin_range *ranges;
    size_t *starts; /* of each run that is grown together, and one more for the end */
    size_t run_count;
    spx_packed_bin_visitor visit;
    void *user;
    const atomic_bool *is_cancelled;
} growing;

static spx_err grow_run(void *user, size_t run, spx_problem *problem) {
    const growing *g = user;
    size_t first = g->starts[run], end = g->starts[run + 1];
    spx_block block;
    spx_err err = spx_world_grow_block(g->world, g->use, g->is_cancelled, g->ranges + first,
                                       end - first, &block, problem);
    for (size_t index = first; index < end && !err; index++) {
        spx_bin_range range = g->ranges[index];
        for (size_t i = 0; i < packed_bin_count(range.bins) && !err; i++) {
            spx_bin_id bin = bin_at(range.bins, i);
            if (range.sets >> bin.set & 1) {
                err = g->visit(g->user, index,
                               block.packed_bins[spx_packed_bin_index(block.bins, bin)], problem);
            }
        }
    }
    spx_block_release(&block);
    return err;
}

/* Frees the starts. */
static spx_err grow_runs(growing *g, spx_job_options job, size_t bin_range_count) {
    g->is_cancelled = job.is_cancelled;
    g->starts[g->run_count] = bin_range_count;
    spx_err err = spx_world_run(g->world, job, g->run_count, grow_run, g);
    spx_free(g->starts);
    return err;
}

spx_err spx_world_grow(const spx_world *world, spx_job_options job, const spx_bin_range *ranges,
                       size_t count, spx_packed_bin_visitor visit, void *user) {
    spx_use use = job.is_bulk ? SPX_USE_PASSING : SPX_USE_LASTING;
    growing g = {world, use, ranges, .visit = visit, .user = user};
    g.starts = spx_alloc(count + 1, sizeof *g.starts);
    if (!g.starts) {
        return spx_no_memory(job.problem);
    }
    spx_box block = {0};
    for (size_t i = 0; i < count; i++) {
        if (!spx_box_has(block, ranges[i].bins.x0, ranges[i].bins.z0)) {
            block = block_around(world, ranges[i].bins.x0, ranges[i].bins.z0);
            g.starts[g.run_count++] = i;
        }
    }
    return grow_runs(&g, job, count);
}

/* Players ask for the same bins of one world again and again, and a key takes a walk over the
 * tiles and objects around its bin. So each thread remembers its latest. */
spx_digest spx_world_key(const spx_world *world, spx_bin_request request) {
    static _Thread_local struct memo {
        uint64_t serial, place, kind;
        spx_digest key;
    } memos[1024];
    uint64_t place = (uint64_t)(uint32_t)request.bin.x << 32 | (uint32_t)request.bin.z;
    uint64_t kind = (uint64_t)request.lod << 16 | (uint64_t)request.format << 8 | request.bin.set;
    struct memo *memo = &memos[spx_hash_with(spx_hash_mix(place), kind) % SPX_COUNT(memos)];
    if (memo->serial != world->serial || memo->place != place || memo->kind != kind) {
        *memo = (struct memo){world->serial, place, kind, key_of(world, request)};
    }
    return memo->key;
}

/* `sizes` starts zeroed, and is found only once a far bin needs it. */
static spx_err need_sizes(const spx_world *world, spx_bin_request request, spx_far_sizes *sizes,
                          spx_problem *problem) {
    return is_far(request) && !sizes->of_kinds ? spx_far_sizes_find(world, sizes, problem) : SPX_OK;
}

static const spx_packed_bin *find_cached(const spx_world *world, const spx_far_sizes *sizes,
                                         spx_bin_request request) {
    return is_far(request) ? spx_far_cached(world, sizes, request)
                           : spx_cache_get(world->grower->cache, spx_world_key(world, request));
}

const spx_packed_bin *spx_world_cached(const spx_world *world, spx_bin_request request) {
    if (!is_far(request)) {
        return find_cached(world, NULL, request);
    }
    spx_far_sizes sizes;
    const spx_packed_bin *packed = spx_far_sizes_find(world, &sizes, &(spx_problem){0})
                                       ? NULL
                                       : find_cached(world, &sizes, request);
    spx_free(sizes.of_kinds);
    return packed;
}

static double estimate(const spx_world *world, const spx_far_sizes *sizes,
                       spx_bin_request request) {
    const spx_land *land = &world->scene->land;
    return is_far(request)
               ? spx_far_estimate(land, request.bin, spx_far_strata(land->plan, sizes, request.lod))
               : spx_land_estimate_bin(land, request.bin);
}

spx_err spx_world_estimate(const spx_world *world, const spx_bin_request *requests, size_t count,
                           double *out_instances, spx_problem *problem) {
    spx_far_sizes sizes = {0};
    *out_instances = 0;
    for (size_t i = 0; i < count; i++) {
        SPX_TRY(need_sizes(world, requests[i], &sizes, problem));
        *out_instances += estimate(world, &sizes, requests[i]);
    }
    spx_free(sizes.of_kinds);
    return SPX_OK;
}

/* An even division of some bins into plots, each of which one worker grows. */
typedef struct division {
    spx_box bins;
    int64_t columns, rows;
} division;

/* Every plot grows its own halo, so they are as few as can be: none is wider than a block. But
 * while a worker would stand idle, and so a brush would wait, they are made narrower. */
static division divide(const spx_world *world, spx_box bins) {
    enum { NARROWEST_M = 32 };
    int64_t width = bins.x1 - bins.x0, depth = bins.z1 - bins.z0, widest = 1 << block_shift(world);
    int64_t narrowest = SPX_MAX(NARROWEST_M / spx_land_bin_size_m(&world->scene->land), 1);
    division d = {bins, (width + widest - 1) / widest, (depth + widest - 1) / widest};
    while (d.columns * d.rows < world->grower->runner.width) {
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

/* A bin request that the cache could not answer. */
typedef struct miss {
    size_t request;
    int64_t plot;
} miss;

static int compare_misses(const void *one, const void *other) {
    return SPX_COMPARE(((const miss *)one)->plot, ((const miss *)other)->plot);
}

typedef struct fetching {
    const spx_world *world;
    const spx_bin_request *requests;
    SPX_ARRAY(miss) misses;
    spx_box missed; /* the bins around them */
    SPX_ARRAY(size_t) far_misses;
    spx_far_sizes far_sizes;
    const atomic_bool *is_cancelled;
    spx_bin_request_visitor visit;
    void *user;
} fetching;

static spx_err deliver(void *user, size_t range, const spx_packed_bin *whole,
                       spx_problem *problem) {
    const fetching *f = user;
    size_t index = f->misses.items[range].request;
    spx_bin_request request = f->requests[index];
    if (is_whole(request)) {
        return f->visit(f->user, index, whole, problem);
    }
    const spx_packed_bin *packed =
        spx_packed_bin_derive(f->world->scene->land.plan, whole, request.lod, request.format);
    if (!packed) {
        return spx_no_memory(problem);
    }
    remember(f->world, SPX_USE_LASTING, key_of(f->world, request), packed);
    spx_err err = f->visit(f->user, index, packed, problem);
    spx_release(packed);
    return err;
}

static spx_err grow_misses(fetching *f, spx_job_options job) {
    miss *misses = f->misses.items;
    size_t count = f->misses.count;
    division d = divide(f->world, f->missed);
    for (size_t i = 0; i < count; i++) {
        misses[i].plot = plot_of(d, f->requests[misses[i].request].bin);
    }
    spx_sort(misses, count, sizeof *misses, compare_misses);
    spx_bin_range *ranges = spx_alloc(count, sizeof *ranges);
    growing g = {f->world, SPX_USE_LASTING, ranges, .visit = deliver, .user = f};
    g.starts = ranges ? spx_alloc(count + 1, sizeof *g.starts) : NULL;
    if (!g.starts) {
        spx_free(ranges);
        return spx_no_memory(job.problem);
    }
    for (size_t i = 0; i < count; i++) {
        spx_bin_id bin = f->requests[misses[i].request].bin;
        ranges[i] = (spx_bin_range){spx_box_of_square(bin.x, bin.z, 0), 1u << bin.set};
        if (i == 0 || misses[i].plot != misses[i - 1].plot) {
            g.starts[g.run_count++] = i;
        }
    }
    spx_err err = grow_runs(&g, job, count);
    spx_free(ranges);
    return err;
}

static spx_err grow_far_miss(void *user, size_t item, spx_problem *problem) {
    const fetching *f = user;
    size_t index = f->far_misses.items[item];
    const spx_packed_bin *packed;
    SPX_TRY(spx_far_grow(f->world, &f->far_sizes, f->requests[index], f->is_cancelled, &packed,
                         problem));
    spx_err err = f->visit(f->user, index, packed, problem);
    spx_release(packed);
    return err;
}

/* False when memory is short. */
static bool add_miss(fetching *f, size_t index) {
    spx_bin_id bin = f->requests[index].bin;
    if (bin.set == SPX_SET_FAR) {
        return SPX_PUSH(&f->far_misses, index);
    }
    f->missed = spx_box_join(f->missed, spx_box_of_square(bin.x, bin.z, 0));
    return SPX_PUSH(&f->misses, (miss){.request = index});
}

static spx_err check_misses_cost(const fetching *f, spx_job_options job) {
    size_t near = f->misses.count;
    double instances = 0;
    for (size_t i = 0; i < near + f->far_misses.count && job.most_instances > 0; i++) {
        size_t index = i < near ? f->misses.items[i].request : f->far_misses.items[i - near];
        instances += estimate(f->world, &f->far_sizes, f->requests[index]);
        if (instances > job.most_instances) {
            return SPX_FAIL(job.problem, OVERLOADED,
                            "That is too much to grow now. Retry shortly.");
        }
    }
    return SPX_OK;
}

spx_err spx_world_fetch(const spx_world *world, spx_job_options job,
                        const spx_bin_request *requests, size_t count,
                        spx_bin_request_visitor visit, void *user) {
    fetching f = {world, requests, .is_cancelled = job.is_cancelled, .visit = visit, .user = user};
    spx_err err = SPX_OK;
    for (size_t i = 0; i < count && !err; i++) {
        err = need_sizes(world, requests[i], &f.far_sizes, job.problem);
        const spx_packed_bin *packed = err ? NULL : find_cached(world, &f.far_sizes, requests[i]);
        if (packed) {
            err = visit(user, i, packed, job.problem);
            spx_release(packed);
        } else if (!err && !add_miss(&f, i)) {
            err = spx_no_memory(job.problem);
        }
    }
    err = err ? err : check_misses_cost(&f, job);
    if (!err && f.misses.count) {
        err = grow_misses(&f, job);
    }
    if (!err && f.far_misses.count) {
        err = spx_world_run(world, job, f.far_misses.count, grow_far_miss, &f);
    }
    spx_free(f.misses.items);
    spx_free(f.far_misses.items);
    spx_free(f.far_sizes.of_kinds);
    return err;
}

spx_err spx_growth_check_cost(double instances, const char *mend, spx_problem *problem) {
    if (instances > SPX_LIMIT(MANIFEST_INSTANCES)) {
        return SPX_FAIL(
            problem, LIMIT_EXCEEDED,
            "That may take %.0f instances to compute (the limit manifest_instances is %d), "
            "so about %.0f%% of that ground would fit. %s",
            instances, SPX_LIMIT(MANIFEST_INSTANCES),
            SPX_MAX(floor(100.0 * SPX_LIMIT(MANIFEST_INSTANCES) / instances), 1), mend);
    }
    return SPX_OK;
}

spx_err spx_keep_packed_bin(void *array, size_t request, const spx_packed_bin *packed,
                            spx_problem *problem) {
    (void)problem;
    ((const spx_packed_bin **)array)[request] = spx_retain(packed);
    return SPX_OK;
}
