/* Manifests: the bins of a rect, and those that a camera sees. */
#include "core/base/json_write.h"
#include "core/ecology/visible_survey.h"
#include "server/api/bins.h"
#include "server/api/handlers.h"
#include "server/api/query.h"

/* All that a manifest says of a packed bin, without holding its bytes: they may be many. */
typedef struct summary {
    spx_packed_bin packed;
    size_t size_bytes;
} summary;

static spx_err take_summary(void *user, size_t request, const spx_packed_bin *packed,
                            spx_problem *problem) {
    (void)problem;
    summary *h = (summary *)user + request;
    *h = (summary){{.bin.header = packed->bin.header, .hash = packed->hash}, packed->bytes->size};
    memcpy(h->packed.counts, packed->counts, sizeof packed->counts);
    return SPX_OK;
}

typedef struct manifest {
    spx_bin_request *requests;
    summary *summaries; /* one for each bin request */
    size_t count;
    double instances;
} manifest;

/* A bin request like `model` for each set of each bin of the survey, which it frees. */
static spx_err plan_manifest(spx_call *call, spx_survey *survey, spx_bin_request model,
                             const char *mend, manifest *out) {
    size_t room = survey->ranges.count * SPX_SET_COUNT;
    *out = (manifest){spx_arena_alloc(&call->arena, room, sizeof *out->requests),
                      spx_arena_alloc(&call->arena, room, sizeof *out->summaries), 0,
                      survey->instances};
    for (size_t i = 0; i < room && out->requests; i++) {
        spx_bin_range range = survey->ranges.items[i / SPX_SET_COUNT];
        model.bin = (spx_bin_id){range.bins.x0, range.bins.z0, (spx_set)(i % SPX_SET_COUNT)};
        if (range.sets >> model.bin.set & 1) {
            out->requests[out->count++] = model;
        }
    }
    spx_free(survey->ranges.items);
    if (!out->requests || !out->summaries) {
        return spx_no_memory(&call->problem);
    }
    SPX_TRY(call->problem.code);
    if (survey->is_cut_short) {
        /* Less a bin each way, for a rect that starts within one. */
        double side_m = (sqrt(SPX_LIMIT(MANIFEST_BINS)) - 1) *
                        spx_land_bin_size_m(&call->snapshot->scene->land);
        return SPX_FAIL(&call->problem, LIMIT_EXCEEDED,
                        "That takes in more than %d bins (the limit manifest_bins); %.0f m by %.0f "
                        "m never does. %s",
                        SPX_LIMIT(MANIFEST_BINS), side_m, side_m, mend);
    }
    return spx_call_check_cost(call, out->instances, mend);
}

static spx_err fill_manifest(spx_call *call, manifest *m) {
    return spx_snapshot_fetch(call->snapshot, spx_call_job_options(call, m->instances), m->requests,
                              m->count, take_summary, m->summaries);
}

static void write_entry(spx_buffer *out, spx_bin_request request, const summary *h) {
    const spx_bin_header *header = &h->packed.bin.header;
    spx_put_object(out, NULL);
    spx_put_integer(out, "x", header->x);
    spx_put_integer(out, "z", header->z);
    spx_put_string(out, "set", spx_words_at(SPX_SETS, (int)header->set).text);
    spx_put_integer(out, "lod", header->lod);
    spx_put_integer(out, "count", header->count);
    spx_put_integer(out, "bytes", (int64_t)h->size_bytes);
    spx_put_array(out, "bounds");
    for (size_t i = 0; i < SPX_COUNT(header->bounds); i++) {
        spx_put_number(out, NULL, header->bounds[i]);
    }
    spx_end_array(out);
    spx_put_string(out, "hash", spx_hash_hex(h->packed.hash).text);
    spx_put_string(out, "url", spx_bin_url_of("", request, h->packed.hash).text);
    spx_end_object(out);
}

/* Leaves the object open. */
static void write_manifest(spx_call *call, const manifest *m) {
    spx_buffer *out = &call->out;
    int64_t instances = 0;
    spx_call_begin_document(call, call->snapshot);
    spx_put_integer(out, "bin_size", spx_land_bin_size_m(&call->snapshot->scene->land));
    spx_put_array(out, "bins");
    for (size_t i = 0; i < m->count; i++) {
        if (m->summaries[i].packed.bin.header.count) {
            write_entry(out, m->requests[i], &m->summaries[i]);
            instances += m->summaries[i].packed.bin.header.count;
        }
    }
    spx_end_array(out);
    spx_put_integer(out, "instances", instances);
}

static int compare_places(const void *one, const void *other) {
    const spx_bin_id *a = &((const spx_bin_request *)one)->bin,
                     *b = &((const spx_bin_request *)other)->bin;
    int order = a->z != b->z ? SPX_COMPARE(a->z, b->z) : SPX_COMPARE(a->x, b->x);
    return order ? order : SPX_COMPARE(a->set, b->set);
}

spx_err spx_get_manifest(spx_call *call) {
    const spx_land *land = &call->snapshot->scene->land;
    spx_survey_def def = {spx_land_bins_of(land, spx_param_rect(call, "rect", land->rect)),
                          spx_param_choices(call, "set", SPX_SETS, SPX_ALL_SETS),
                          .max_bin_ranges = SPX_LIMIT(MANIFEST_BINS)};
    spx_bin_request model = {
        .lod = (uint32_t)spx_param_integer(call, "lod", 0, SPX_MAX_LOD, 0),
        .format = (spx_bin_format)spx_param_choice(call, "format", SPX_BIN_FORMATS, 0)};
    SPX_TRY(call->problem.code);
    spx_survey survey;
    manifest m;
    spx_survey_land(land, &def, &survey, &call->problem);
    SPX_TRY(plan_manifest(call, &survey, model, "Give a smaller 'rect'.", &m));
    spx_sort(m.requests, m.count, sizeof *m.requests, compare_places);
    SPX_TRY(fill_manifest(call, &m));
    write_manifest(call, &m);
    spx_end_object(&call->out);
    return SPX_OK;
}

/* Narrows a manifest of whole bins to those in sight, each at its level. It must be filled again.
 */
static spx_err choose(spx_call *call, const spx_culling *culling, spx_bin_format format,
                      manifest *m, bool *out_over_budget) {
    spx_cull_candidate *candidates = spx_arena_alloc(&call->arena, m->count, sizeof *candidates);
    if (!candidates) {
        return spx_no_memory(&call->problem);
    }
    for (size_t i = 0; i < m->count; i++) {
        candidates[i].bin = &m->summaries[i].packed.bin.header;
        candidates[i].counts = m->summaries[i].packed.counts;
    }
    m->count = spx_culling_choose(culling, candidates, m->count, out_over_budget);
    for (size_t i = 0; i < m->count; i++) {
        const spx_bin_header *header = candidates[i].bin;
        m->requests[i] =
            (spx_bin_request){{header->x, header->z, header->set}, candidates[i].lod, format};
    }
    return SPX_OK;
}

spx_err spx_post_visible(spx_call *call) {
    spx_culling culling;
    spx_json_object(call->body, SPX_CULLING_FIELDS " format");
    spx_bin_format format =
        (spx_bin_format)spx_json_choice(spx_json_at(&call->body, "format"), SPX_BIN_FORMATS, 0);
    SPX_TRY(spx_culling_read(&call->body, &culling));
    spx_survey survey;
    manifest m;
    bool is_over_budget;
    spx_survey_visible(&culling, &call->snapshot->scene->land, call->snapshot->tiles, &survey,
                       &call->problem);
    SPX_TRY(plan_manifest(call, &survey, (spx_bin_request){0},
                          "Lower 'far', 'ortho_height' or a set's 'distance'.", &m));
    SPX_TRY(fill_manifest(call, &m));
    SPX_TRY(choose(call, &culling, format, &m, &is_over_budget));
    SPX_TRY(fill_manifest(call, &m));
    write_manifest(call, &m);
    spx_put_bool(&call->out, "over_budget", is_over_budget);
    spx_end_object(&call->out);
    return SPX_OK;
}
