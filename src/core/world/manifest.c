#include "core/world/manifest.h"

#include <stdio.h>

#include "core/base/json_write.h"
#include "core/ecology/visible_survey.h"

/* A request like `like` for each set of each bin of the survey, which it frees. */
static spx_err plan(const spx_world *world, spx_survey *survey, spx_bin_request like,
                    const char *mend, spx_manifest *out, spx_problem *problem) {
    size_t room = survey->ranges.count * SPX_SET_COUNT;
    *out = (spx_manifest){spx_alloc(room, sizeof *out->requests),
                          spx_alloc(room, sizeof *out->summaries), .instances = survey->instances};
    for (size_t i = 0; i < room && out->requests; i++) {
        spx_bin_range range = survey->ranges.items[i / SPX_SET_COUNT];
        like.bin = (spx_bin_id){range.bins.x0, range.bins.z0, (spx_set)(i % SPX_SET_COUNT)};
        if (range.sets >> like.bin.set & 1) {
            out->requests[out->count++] = like;
        }
    }
    spx_free(survey->ranges.items);
    if (!out->requests || !out->summaries) {
        return spx_no_memory(problem);
    }
    SPX_TRY(problem->code);
    if (survey->is_cut_short) {
        /* Less a bin each way, for a rect that starts within one. */
        double side_m =
            (sqrt(SPX_LIMIT(MANIFEST_BINS)) - 1) * spx_land_bin_size_m(&world->scene->land);
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "That takes in more than %d bins (the limit manifest_bins); %.0f m by %.0f "
                        "m never does. %s",
                        SPX_LIMIT(MANIFEST_BINS), side_m, side_m, mend);
    }
    return spx_growth_check_cost(out->instances, mend, problem);
}

static int compare_places(const void *one, const void *other) {
    return spx_bin_id_compare(((const spx_bin_request *)one)->bin,
                              ((const spx_bin_request *)other)->bin);
}

spx_err spx_manifest_plan_rect(const spx_world *world, spx_rect rect, spx_sets sets,
                               spx_bin_request like, spx_manifest *out, spx_problem *problem) {
    const spx_land *land = &world->scene->land;
    spx_survey_def def = {spx_land_bins_of(land, rect), sets,
                          .max_bin_ranges = SPX_LIMIT(MANIFEST_BINS)};
    spx_survey survey;
    spx_survey_land(land, &def, &survey, problem);
    SPX_TRY(plan(world, &survey, like, "Give a smaller 'rect'.", out, problem));
    spx_sort(out->requests, out->count, sizeof *out->requests, compare_places);
    return SPX_OK;
}

spx_err spx_manifest_plan_visible(const spx_world *world, const spx_culling *culling,
                                  spx_manifest *out, spx_problem *problem) {
    spx_survey survey;
    spx_survey_visible(culling, &world->scene->land, world->tiles, &survey, problem);
    return plan(world, &survey, (spx_bin_request){0},
                "Lower 'far', 'ortho_height' or a set's 'distance'.", out, problem);
}

spx_bin_summary spx_bin_summary_of(const spx_packed_bin *packed) {
    spx_bin_summary summary = {packed->bin.header, .hash = packed->hash,
                               .size_bytes = packed->bytes->size};
    memcpy(summary.counts, packed->counts, sizeof packed->counts);
    return summary;
}

static spx_err summarise(void *user, size_t request, const spx_packed_bin *packed,
                         spx_problem *problem) {
    (void)problem;
    ((spx_bin_summary *)user)[request] = spx_bin_summary_of(packed);
    return SPX_OK;
}

spx_err spx_manifest_fill(const spx_world *world, spx_job_options job, spx_manifest *manifest) {
    return spx_world_fetch(world, job, manifest->requests, manifest->count, summarise,
                           manifest->summaries);
}

spx_err spx_manifest_choose_visible(const spx_world *world, spx_job_options job,
                                    const spx_culling *culling, spx_bin_format format,
                                    spx_manifest *manifest) {
    SPX_TRY(spx_manifest_fill(world, job, manifest));
    spx_cull_candidate *candidates = spx_alloc(manifest->count, sizeof *candidates);
    if (!candidates) {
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
        manifest->requests[i] =
            (spx_bin_request){{header->x, header->z, header->set}, candidates[i].lod, format};
    }
    spx_free(candidates);
    return SPX_OK;
}

spx_bin_url spx_bin_url_of(const char *up, spx_bin_request request, uint64_t hash) {
    spx_bin_url url;
    snprintf(url.text, sizeof url.text, "%sbins/%d/%d/%s/%u/%s%s", up, request.bin.x, request.bin.z,
             spx_words_at(SPX_SETS, (int)request.bin.set).text, request.lod,
             spx_hash_hex(hash).text, request.format == SPX_BIN_MAT3X4 ? "?format=mat3x4" : "");
    return url;
}

static void write_entry(spx_buffer *out, spx_bin_request request, const spx_bin_summary *summary) {
    const spx_bin_header *header = &summary->header;
    spx_put_object(out, NULL);
    spx_put_integer(out, "x", header->x);
    spx_put_integer(out, "z", header->z);
    spx_put_string(out, "set", spx_words_at(SPX_SETS, (int)header->set).text);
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

void spx_manifest_write(const spx_world *world, const spx_manifest *manifest, spx_buffer *out) {
    int64_t instances = 0;
    spx_put_integer(out, "bin_size", spx_land_bin_size_m(&world->scene->land));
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
    spx_free(manifest->requests);
    spx_free(manifest->summaries);
}
