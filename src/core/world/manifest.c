#include "core/world/manifest.h"

#include <stdio.h>

#include "core/base/json_write.h"
#include "core/ecology/visible_survey.h"

/* What a survey of the land and one of its far bins found. Either may be zeroed. */
typedef struct surveys {
    spx_survey near, far;
} surveys;

/* Far bins get their level from the camera, if there is one. */
static void add_requests(const spx_land *land, const surveys *found, const spx_culling *culling,
                         spx_bin_request like, spx_manifest *out) {
    for (size_t i = 0; i < found->near.ranges.count * SPX_SET_COUNT; i++) {
        spx_bin_range range = found->near.ranges.items[i / SPX_SET_COUNT];
        like.bin = (spx_bin_id){range.bins.x0, range.bins.z0, (spx_set)(i % SPX_SET_COUNT)};
        if (range.sets >> like.bin.set & 1) {
            out->requests[out->count++] = like;
        }
    }
    for (size_t i = 0; i < found->far.ranges.count; i++) {
        spx_box bins = found->far.ranges.items[i].bins;
        uint32_t lod = culling ? spx_far_lod(culling, spx_land_heights(land),
                                             spx_box_rect(bins, SPX_FAR_BIN_M))
                               : like.lod;
        out->requests[out->count++] =
            spx_bin_request_of((spx_bin_id){bins.x0, bins.z0, SPX_SET_FAR}, lod, like.format);
    }
}

/* A request like `like` for each set of each bin of the surveys, which it frees. */
static spx_err plan(const spx_world *world, surveys *found, const spx_culling *culling,
                    spx_bin_request like, const char *mend, spx_manifest *out,
                    spx_problem *problem) {
    const spx_land *land = &world->scene->land;
    size_t far_count = found->far.ranges.count, bin_count = found->near.ranges.count + far_count;
    size_t room = found->near.ranges.count * SPX_SET_COUNT + far_count;
    out->requests = spx_alloc(room, sizeof *out->requests);
    out->summaries = spx_alloc(room, sizeof *out->summaries);
    if (out->requests) {
        add_requests(land, found, culling, like, out);
    }
    spx_free(found->near.ranges.items);
    spx_free(found->far.ranges.items);
    if (!out->requests || !out->summaries) {
        return spx_no_memory(problem);
    }
    SPX_TRY(problem->code);
    if (bin_count > (size_t)SPX_LIMIT(MANIFEST_BINS)) {
        /* Less a bin each way, for a rect that starts within one. */
        double side_m = (sqrt(SPX_LIMIT(MANIFEST_BINS)) - 1) *
                        (found->far.is_cut_short ? SPX_FAR_BIN_M : spx_land_bin_size_m(land));
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "That takes in more than %d bins (the limit manifest_bins); %.0f m by %.0f "
                        "m never does. %s",
                        SPX_LIMIT(MANIFEST_BINS), side_m, side_m, mend);
    }
    SPX_TRY(spx_world_estimate(world, out->requests + out->count - far_count, far_count,
                               &out->instances, problem));
    out->instances += found->near.instances;
    return spx_growth_check_cost(out->instances, mend, problem);
}

static spx_err start(const spx_world *world, spx_manifest *out, spx_problem *problem) {
    *out = (spx_manifest){0};
    return spx_model_sizes_find(world->scene->land.plan, world->grower->models, &out->sizes,
                                problem);
}

static int compare_places(const void *one, const void *other) {
    return spx_bin_id_compare(((const spx_bin_request *)one)->bin,
                              ((const spx_bin_request *)other)->bin);
}

spx_err spx_manifest_plan_rect(const spx_world *world, spx_rect rect, spx_sets sets,
                               spx_bin_request like, spx_manifest *out, spx_problem *problem) {
    const spx_land *land = &world->scene->land;
    SPX_TRY(start(world, out, problem));
    spx_survey_def def = {spx_land_bins_of(land, rect), sets & SPX_ALL_SETS,
                          .max_bin_ranges = SPX_LIMIT(MANIFEST_BINS)};
    surveys found = {0};
    spx_survey_land(land, &def, &found.near, problem);
    out->has_far_bins = sets >> SPX_SET_FAR & 1;
    if (out->has_far_bins) {
        spx_land far = spx_land_with_bins(land, SPX_FAR_BIN_BITS);
        def.bins = spx_land_bins_of(&far, rect);
        def.sets = SPX_PLANTS_BIT;
        spx_survey_land(&far, &def, &found.far, problem);
    }
    SPX_TRY(plan(world, &found, NULL, like, "Give a smaller 'rect'.", out, problem));
    spx_sort(out->requests, out->count, sizeof *out->requests, compare_places);
    return SPX_OK;
}

spx_err spx_manifest_plan_visible(const spx_world *world, const spx_culling *culling,
                                  spx_rect within, spx_manifest *out, spx_problem *problem) {
    SPX_TRY(start(world, out, problem));
    const spx_land *land = &world->scene->land;
    surveys found = {0};
    spx_survey_visible(culling, land, within, world->tiles, out->sizes.reach_m, &found.near,
                       problem);
    out->has_far_bins = culling->has_far_bins;
    if (out->has_far_bins) {
        spx_land far = spx_land_with_bins(land, SPX_FAR_BIN_BITS);
        spx_survey_visible(culling, &far, within, world->tiles, out->sizes.reach_m, &found.far,
                           problem);
    }
    return plan(world, &found, culling, (spx_bin_request){0},
                "Lower 'far', 'ortho_height' or a set's 'distance'.", out, problem);
}

spx_bin_summary spx_bin_summary_of(const spx_model_sizes *sizes, const spx_packed_bin *whole) {
    spx_bin_summary summary = {whole->bin.header, .hash = whole->hash,
                               .size_bytes = whole->bytes->size};
    for (int lod = 0; lod <= SPX_MAX_LOD; lod++) {
        summary.lods[lod] = (uint8_t)lod;
    }
    if (summary.header.set != SPX_SET_FAR) { /* which goes by the models already */
        spx_model_sizes_fit(sizes, whole, summary.header.bounds, summary.lods);
    }
    for (int lod = 0; lod <= SPX_MAX_LOD; lod++) {
        summary.counts[lod] = whole->counts[summary.lods[lod]];
    }
    return summary;
}

static spx_err summarise_whole(void *user, size_t request, const spx_packed_bin *whole,
                               spx_problem *problem) {
    (void)problem;
    spx_manifest *manifest = user;
    manifest->summaries[request] = spx_bin_summary_of(&manifest->sizes, whole);
    return SPX_OK;
}

static spx_err summarise_asked(void *user, size_t request, const spx_packed_bin *packed,
                               spx_problem *problem) {
    (void)problem;
    const spx_manifest *manifest = user;
    spx_bin_summary *summary = &manifest->summaries[request];
    spx_bin_header header = packed->bin.header;
    if (manifest->is_fitted) {
        memcpy(header.bounds, summary->header.bounds, sizeof header.bounds);
    }
    summary->header = header;
    summary->hash = packed->hash;
    summary->size_bytes = packed->bytes->size;
    return SPX_OK;
}

/* Summarises each bin from all its instances, whatever level is asked for; but a far one from
 * that level, since a finer one may cost more strata. */
static spx_err fit_models(const spx_world *world, spx_job_options job, spx_manifest *manifest) {
    spx_bin_request *wholes = spx_alloc(manifest->count, sizeof *wholes);
    if (!wholes) {
        return spx_no_memory(job.problem);
    }
    for (size_t i = 0; i < manifest->count; i++) {
        wholes[i].bin = manifest->requests[i].bin;
        wholes[i].lod = wholes[i].bin.set == SPX_SET_FAR ? manifest->requests[i].lod : 0;
    }
    spx_err err = spx_world_fetch(world, job, wholes, manifest->count, summarise_whole, manifest);
    spx_free(wholes);
    for (size_t i = 0; i < manifest->count && !err; i++) {
        manifest->requests[i].lod = manifest->summaries[i].lods[manifest->requests[i].lod];
    }
    manifest->is_fitted = true;
    return err;
}

spx_err spx_manifest_fill(const spx_world *world, spx_job_options job, spx_manifest *manifest) {
    if (manifest->sizes.of_kinds && !manifest->is_fitted) {
        SPX_TRY(fit_models(world, job, manifest));
    }
    return spx_world_fetch(world, job, manifest->requests, manifest->count, summarise_asked,
                           manifest);
}

spx_err spx_manifest_choose_visible(const spx_world *world, spx_job_options job,
                                    const spx_culling *culling, spx_bin_format format,
                                    spx_manifest *manifest) {
    SPX_TRY(fit_models(world, job, manifest));
    spx_cull_candidate *candidates = spx_alloc(manifest->count, sizeof *candidates);
    spx_bin_summary *chosen = spx_alloc(manifest->count, sizeof *chosen);
    if (!candidates || !chosen) {
        spx_free(candidates);
        spx_free(chosen);
        return spx_no_memory(job.problem);
    }
    for (size_t i = 0; i < manifest->count; i++) {
        candidates[i].bin = &manifest->summaries[i].header;
        candidates[i].counts = manifest->summaries[i].counts;
    }
    manifest->count =
        spx_culling_choose(culling, candidates, manifest->count, &manifest->is_over_budget);
    for (size_t i = 0; i < manifest->count; i++) {
        const spx_bin_header *header = candidates[i].bin;
        chosen[i] = *(const spx_bin_summary *)header; /* which starts with it */
        manifest->requests[i] = (spx_bin_request){
            {header->x, header->z, header->set}, chosen[i].lods[candidates[i].lod], format};
    }
    spx_free(candidates);
    spx_free(manifest->summaries);
    manifest->summaries = chosen;
    return SPX_OK;
}

spx_bin_url spx_bin_url_of(const char *up, spx_bin_request request, uint64_t hash) {
    spx_bin_url url;
    snprintf(url.text, sizeof url.text, "%sbins/%d/%d/%s/%u/%s%s", up, request.bin.x, request.bin.z,
             spx_words_at(SPX_BIN_SETS, (int)request.bin.set).text, request.lod,
             spx_hash_hex(hash).text, request.format == SPX_BIN_MAT3X4 ? "?format=mat3x4" : "");
    return url;
}

static void write_entry(spx_buffer *out, spx_bin_request request, const spx_bin_summary *summary) {
    const spx_bin_header *header = &summary->header;
    spx_put_object(out, NULL);
    spx_put_integer(out, "x", header->x);
    spx_put_integer(out, "z", header->z);
    spx_put_string(out, "set", spx_words_at(SPX_BIN_SETS, (int)header->set).text);
    spx_put_integer(out, "lod", header->lod);
    spx_put_integer(out, "count", header->count);
    spx_put_integer(out, "bytes", (int64_t)summary->size_bytes);
    spx_put_array(out, "bounds");
    for (size_t i = 0; i < SPX_COUNT(header->bounds); i++) {
        spx_put_number(out, NULL, header->bounds[i]);
    }
    spx_end_array(out);
    spx_put_string(out, "hash", spx_hash_hex(summary->hash).text);
    spx_put_string(out, "url", spx_bin_url_of("", request, summary->hash).text);
    spx_end_object(out);
}

void spx_far_grid_write(spx_height_range heights, spx_buffer *out) {
    spx_put_object(out, "far");
    spx_put_integer(out, "bin_size", SPX_FAR_BIN_M);
    spx_put_numbers(out, "heights", (const double[]){heights.low_m, heights.high_m}, 2);
    spx_end_object(out);
}

void spx_manifest_write(const spx_world *world, const spx_manifest *manifest, spx_buffer *out) {
    int64_t instances = 0;
    spx_put_integer(out, "bin_size", spx_land_bin_size_m(&world->scene->land));
    if (manifest->has_far_bins) {
        spx_far_grid_write(spx_land_heights(&world->scene->land), out);
    }
    spx_put_array(out, "bins");
    for (size_t i = 0; i < manifest->count; i++) {
        if (manifest->summaries[i].header.count) {
            write_entry(out, manifest->requests[i], &manifest->summaries[i]);
            instances += manifest->summaries[i].header.count;
        }
    }
    spx_end_array(out);
    spx_put_integer(out, "instances", instances);
}

void spx_manifest_free(spx_manifest *manifest) {
    spx_free(manifest->sizes.of_kinds);
    spx_free(manifest->requests);
    spx_free(manifest->summaries);
}
