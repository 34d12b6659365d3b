#include "core/world/camera_view.h"

#include <stdlib.h>

/* What a step grows at most, for each thread: so many instances or blocks, and at least one block.
 */
enum { STEP_INSTANCES = 1000000, STEP_BLOCKS = 8 };

/* A bin that may have something in sight. */
typedef struct spx_view_bin {
    spx_bin_summary summary;                 /* first, so that a candidate leads back here */
    spx_bin_request whole;                   /* what it is summarised from */
    spx_digest key;                          /* of that */
    enum { UNKNOWN, OUTDATED, KNOWN } state; /* of the summary and the buffer */
    const spx_packed_bin *buffer;            /* at the level last chosen; or NULL */
} view_bin;

static void destroy(void *self) {
    spx_camera_view *view = self;
    for (size_t i = 0; i < view->bins.count; i++) {
        spx_release(view->bins.items[i].buffer);
    }
    spx_free(view->bins.items);
    spx_free(view->buffers.items);
}

static int compare_places(const void *one, const void *other) {
    return spx_bin_id_compare(((const view_bin *)one)->whole.bin,
                              ((const view_bin *)other)->whole.bin);
}

static void learn(view_bin *bin, const spx_model_sizes *sizes, const spx_packed_bin *whole) {
    spx_release(bin->buffer);
    bin->buffer = NULL;
    bin->summary = spx_bin_summary_of(sizes, whole);
    bin->state = KNOWN;
}

/* NULL if the view lacks it among its first `count`. */
static const view_bin *find_bin(const spx_camera_view *view, size_t count, spx_bin_id id) {
    view_bin wanted = {.whole.bin = id};
    return count ? bsearch(&wanted, view->bins.items, count, sizeof wanted, compare_places) : NULL;
}

/* With what the last view knew of it, or else what the cache has. */
static view_bin recall(const spx_world *world, const spx_model_sizes *sizes,
                       const spx_camera_view *before, spx_bin_request whole) {
    view_bin bin = {0};
    const view_bin *old = before ? find_bin(before, before->bins.count, whole.bin) : NULL;
    if (old) {
        bin = *old;
        spx_retain(bin.buffer);
    }
    bin.whole = whole;
    if (!old || before->world_serial != world->serial || old->whole.lod != whole.lod) {
        spx_digest key = spx_world_key(world, whole);
        bin.state = bin.state == KNOWN && !spx_digest_equal(key, bin.key) ? OUTDATED : bin.state;
        bin.key = key;
        const spx_packed_bin *cached = bin.state == KNOWN ? NULL : spx_world_cached(world, whole);
        if (cached) {
            learn(&bin, sizes, cached);
        }
        spx_release(cached);
    }
    return bin;
}

static spx_err list_bins(const spx_world *world, const spx_manifest *plan,
                         const spx_camera_view *before, spx_camera_view *view,
                         spx_problem *problem) {
    if (!SPX_RESERVE(&view->bins, plan->count)) {
        return spx_no_memory(problem);
    }
    for (size_t i = 0; i < plan->count; i++) {
        view->bins.items[view->bins.count++] =
            recall(world, &plan->sizes, before, plan->requests[i]);
    }
    spx_sort(view->bins.items, view->bins.count, sizeof(view_bin), compare_places);
    return SPX_OK;
}

/* A bin that is yet to be grown. */
typedef struct missing_bin {
    view_bin *bin;
    spx_bin_id block;  /* or a far bin itself */
    double distance_m; /* of its block */
} missing_bin;

static int compare_missing(const void *one, const void *other) {
    const missing_bin *a = one, *b = other;
    int order = SPX_COMPARE(a->distance_m, b->distance_m);
    return order ? order : spx_bin_id_compare(a->block, b->block);
}

static missing_bin missing_of(const spx_land *land, const spx_culling *culling, view_bin *bin) {
    spx_bin_id id = bin->whole.bin;
    bool is_far = id.set == SPX_SET_FAR;
    int shift = is_far ? 0 : SPX_BLOCK_BITS - land->bin_bits;
    spx_bin_id block = is_far ? id : (spx_bin_id){.x = id.x >> shift, .z = id.z >> shift};
    spx_rect rect = spx_box_rect(spx_box_of_square(block.x, block.z, shift),
                                 is_far ? SPX_FAR_BIN_M : spx_land_bin_size_m(land));
    spx_bounds flat = {{rect.x0, 0, rect.z0}, {rect.x1, 0, rect.z1}};
    return (missing_bin){bin, block, spx_camera_distance_m(&culling->camera, &flat)};
}

/* Lowers *count to how many of them, in whole blocks, one step grows. */
static spx_err count_for_step(const spx_world *world, const missing_bin *missing, size_t *count,
                              spx_problem *problem) {
    int width = world->grower->runner.width, blocks = 0;
    double instances = 0;
    for (size_t i = 0; i < *count; i++) {
        if (i > 0 && compare_missing(&missing[i - 1], &missing[i]) != 0 &&
            (++blocks == STEP_BLOCKS * width || instances > (double)STEP_INSTANCES * width)) {
            *count = i;
            break;
        }
        double more;
        SPX_TRY(spx_world_estimate(world, &missing[i].bin->whole, 1, &more, problem));
        instances += more;
    }
    return SPX_OK;
}

typedef struct learning {
    const spx_model_sizes *sizes;
    const missing_bin *missing;
} learning;

static spx_err learn_missing(void *user, size_t index, const spx_packed_bin *whole,
                             spx_problem *problem) {
    (void)problem;
    const learning *l = user;
    learn(l->missing[index].bin, l->sizes, whole);
    return SPX_OK;
}

static spx_err grow_near(const spx_world *world, spx_job_options job, learning l, size_t count) {
    spx_bin_range *ranges = spx_alloc(count, sizeof *ranges);
    if (!ranges) {
        return spx_no_memory(job.problem);
    }
    for (size_t i = 0; i < count; i++) {
        spx_bin_id id = l.missing[i].bin->whole.bin;
        ranges[i] = (spx_bin_range){spx_box_of_square(id.x, id.z, 0), 1u << id.set};
    }
    spx_err err = spx_world_grow(world, job, ranges, count, learn_missing, &l);
    spx_free(ranges);
    return err;
}

static spx_err grow_far(const spx_world *world, spx_job_options job, learning l, size_t count) {
    spx_bin_request *requests = spx_alloc(count, sizeof *requests);
    if (!requests) {
        return spx_no_memory(job.problem);
    }
    for (size_t i = 0; i < count; i++) {
        requests[i] = l.missing[i].bin->whole;
    }
    spx_err err = spx_world_fetch(world, job, requests, count, learn_missing, &l);
    spx_free(requests);
    return err;
}

static int compare_far_last(const void *one, const void *other) {
    const missing_bin *a = one, *b = other;
    int order = SPX_COMPARE(a->block.set, b->block.set);
    return order ? order : compare_missing(a, b);
}

static spx_err grow_missing(const spx_world *world, spx_job_options job,
                            const spx_model_sizes *sizes, missing_bin *missing, size_t count) {
    spx_sort(missing, count, sizeof *missing, compare_far_last);
    size_t near = 0;
    while (near < count && missing[near].block.set != SPX_SET_FAR) {
        near++;
    }
    SPX_TRY(near ? grow_near(world, job, (learning){sizes, missing}, near) : SPX_OK);
    return near < count ? grow_far(world, job, (learning){sizes, missing + near}, count - near)
                        : SPX_OK;
}

static spx_err grow_nearest(const spx_world *world, spx_job_options job, const spx_culling *culling,
                            const spx_model_sizes *sizes, spx_camera_view *view) {
    missing_bin *missing = spx_alloc(view->bins.count, sizeof *missing);
    if (!missing) {
        return spx_no_memory(job.problem);
    }
    size_t count = 0;
    for (size_t i = 0; i < view->bins.count; i++) {
        if (view->bins.items[i].state != KNOWN) {
            missing[count++] = missing_of(&world->scene->land, culling, &view->bins.items[i]);
        }
    }
    spx_sort(missing, count, sizeof *missing, compare_missing);
    size_t taken = count;
    spx_err err = count_for_step(world, missing, &taken, job.problem);
    view->is_whole = taken == count;
    err = err ? err : grow_missing(world, job, sizes, missing, taken);
    spx_free(missing);
    return err;
}

/* Whether one of the view's first `count` bins, which takes this one's place, is yet to be grown.
 */
static bool awaits_successor(const spx_land *land, const spx_camera_view *view, size_t count,
                             spx_bin_id id) {
    int shift = SPX_FAR_BIN_BITS - land->bin_bits;
    if (id.set != SPX_SET_FAR) {
        const view_bin *far =
            find_bin(view, count, (spx_bin_id){id.x >> shift, id.z >> shift, SPX_SET_FAR});
        return far && far->state == UNKNOWN;
    }
    for (size_t i = 0; i < count; i++) {
        const view_bin *bin = &view->bins.items[i];
        spx_bin_id near = bin->whole.bin;
        if (bin->state == UNKNOWN && near.set != SPX_SET_FAR && near.x >> shift == id.x &&
            near.z >> shift == id.z) {
            return true;
        }
    }
    return false;
}

static spx_err keep_replaced(const spx_world *world, const spx_camera_view *before,
                             spx_camera_view *view, spx_problem *problem) {
    size_t count = view->bins.count;
    for (size_t i = 0; before && !view->is_whole && i < before->bins.count; i++) {
        view_bin old = before->bins.items[i];
        if (old.buffer && !find_bin(view, count, old.whole.bin) &&
            awaits_successor(&world->scene->land, view, count, old.whole.bin)) {
            old.state = OUTDATED;
            if (!SPX_PUSH(&view->bins, old)) {
                return spx_no_memory(problem);
            }
            spx_retain(old.buffer);
        }
    }
    if (view->bins.count > count) {
        spx_sort(view->bins.items, view->bins.count, sizeof(view_bin), compare_places);
    }
    return SPX_OK;
}

static spx_err keep_buffer(void *user, size_t request, const spx_packed_bin *packed,
                           spx_problem *problem) {
    (void)problem;
    view_bin *bin = ((view_bin **)user)[request];
    spx_release(bin->buffer);
    bin->buffer = spx_retain(packed);
    return SPX_OK;
}

/* Gives each that is known a buffer at its chosen level. One that is outdated keeps what it has. */
static spx_err fetch_levels(const spx_world *world, spx_job_options job,
                            const spx_cull_candidate *chosen, size_t count) {
    spx_bin_request *requests = spx_alloc(count, sizeof *requests);
    view_bin **bins = spx_alloc(count, sizeof *bins);
    size_t lacking = 0;
    for (size_t i = 0; i < count && requests && bins; i++) {
        view_bin *bin = (view_bin *)chosen[i].bin;
        uint32_t lod = bin->summary.lods[chosen[i].lod];
        if (bin->state == KNOWN && (!bin->buffer || bin->buffer->bin.header.lod != lod)) {
            bins[lacking] = bin;
            requests[lacking++] = (spx_bin_request){bin->whole.bin, lod, SPX_BIN_PACKED};
        }
    }
    spx_err err = requests && bins
                      ? spx_world_fetch(world, job, requests, lacking, keep_buffer, bins)
                      : spx_no_memory(job.problem);
    spx_free(requests);
    spx_free(bins);
    return err;
}

static spx_err choose_buffers(const spx_world *world, spx_job_options job,
                              const spx_culling *culling, spx_camera_view *view) {
    spx_cull_candidate *chosen = spx_alloc(view->bins.count, sizeof *chosen);
    if (!chosen || !SPX_RESERVE(&view->buffers, view->bins.count)) {
        spx_free(chosen);
        return spx_no_memory(job.problem);
    }
    size_t count = 0;
    for (size_t i = 0; i < view->bins.count; i++) {
        const view_bin *bin = &view->bins.items[i];
        if (bin->state != UNKNOWN) {
            chosen[count++] =
                (spx_cull_candidate){.bin = &bin->summary.header, .counts = bin->summary.counts};
        }
    }
    count = spx_culling_choose(culling, chosen, count, &view->is_over_budget);
    spx_err err = fetch_levels(world, job, chosen, count);
    for (size_t i = 0; i < count; i++) {
        const spx_packed_bin *buffer = ((const view_bin *)chosen[i].bin)->buffer;
        if (buffer) {
            view->buffers.items[view->buffers.count++] =
                (spx_seen_buffer){buffer, chosen[i].bin->bounds};
        }
    }
    spx_free(chosen);
    return err;
}

spx_err spx_camera_view_step(const spx_world *world, spx_job_options job,
                             const spx_culling *culling, const spx_camera_view *before,
                             const spx_camera_view **out) {
    *out = NULL;
    spx_camera_view *view = spx_shared_new(sizeof *view, destroy);
    if (!view) {
        return spx_no_memory(job.problem);
    }
    view->world_serial = world->serial;
    spx_manifest plan;
    bool has_failed =
        spx_manifest_plan_visible(world, culling, world->scene->land.rect, &plan, job.problem) ||
        list_bins(world, &plan, before, view, job.problem) ||
        grow_nearest(world, job, culling, &plan.sizes, view) ||
        keep_replaced(world, before, view, job.problem) ||
        choose_buffers(world, job, culling, view);
    spx_manifest_free(&plan);
    if (has_failed) {
        spx_release(view);
        return job.problem->code;
    }
    *out = view;
    return SPX_OK;
}
