/* Manifests: the bins of a rect, and those that a camera sees. */
#include "core/base/json_write.h"
#include "core/ecology/visible_survey.h"
#include "server/api/bins.h"
#include "server/api/handlers.h"
#include "server/api/query.h"

/* All that a manifest says of a crop, without holding its bytes: they may be many. */
typedef struct husk {
    spx_crop crop;
    size_t size_bytes;
} husk;

static spx_err take_husk(void *user, size_t wish, const spx_crop *crop, spx_problem *problem) {
    (void)problem;
    husk *h = (husk *)user + wish;
    *h = (husk){{.bin.header = crop->bin.header, .hash = crop->hash}, crop->bytes->size};
    memcpy(h->crop.counts, crop->counts, sizeof crop->counts);
    return SPX_OK;
}

typedef struct manifest {
    spx_wish *wishes;
    husk *husks; /* one for each wish */
    size_t count;
    double instances;
} manifest;

/* A wish like `model` for each set of each bin of the survey, which it frees. */
static spx_err plan_manifest(spx_call *call, spx_survey *survey, spx_wish model, const char *mend,
                             manifest *out) {
    size_t room = survey->parcels.count * SPX_SET_COUNT;
    *out =
        (manifest){spx_arena_alloc(&call->arena, room, sizeof *out->wishes),
                   spx_arena_alloc(&call->arena, room, sizeof *out->husks), 0, survey->instances};
    for (size_t i = 0; i < room && out->wishes; i++) {
        spx_parcel parcel = survey->parcels.items[i / SPX_SET_COUNT];
        model.bin = (spx_bin_id){parcel.bins.x0, parcel.bins.z0, (spx_set)(i % SPX_SET_COUNT)};
        if (parcel.sets >> model.bin.set & 1) {
            out->wishes[out->count++] = model;
        }
    }
    spx_free(survey->parcels.items);
    if (!out->wishes || !out->husks) {
        return spx_no_memory(&call->problem);
    }
    SPX_TRY(call->problem.code);
    if (survey->is_cut_short) {
        /* Less a bin each way, for a rect that starts within one. */
        double side_m =
            (sqrt(SPX_LIMIT(MANIFEST_BINS)) - 1) * spx_land_bin_size_m(&call->view->scene->land);
        return SPX_FAIL(&call->problem, LIMIT_EXCEEDED,
                        "That takes in more than %d bins (the limit manifest_bins); %.0f m by %.0f "
                        "m never does. %s",
                        SPX_LIMIT(MANIFEST_BINS), side_m, side_m, mend);
    }
    return spx_call_check_cost(call, out->instances, mend);
}

static spx_err fill_manifest(spx_call *call, manifest *m) {
    return spx_view_fetch(call->view, spx_call_errand(call, m->instances), m->wishes, m->count,
                          take_husk, m->husks);
}

static void write_entry(spx_buffer *out, spx_wish wish, const husk *h) {
    const spx_bin_header *header = &h->crop.bin.header;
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
    spx_put_string(out, "hash", spx_hash_hex(h->crop.hash).text);
    spx_put_string(out, "url", spx_bin_url_of("", wish, h->crop.hash).text);
    spx_end_object(out);
}

/* Leaves the object open. */
static void write_manifest(spx_call *call, const manifest *m) {
    spx_buffer *out = &call->out;
    int64_t instances = 0;
    spx_call_begin_document(call, call->view);
    spx_put_integer(out, "bin_size", spx_land_bin_size_m(&call->view->scene->land));
    spx_put_array(out, "bins");
    for (size_t i = 0; i < m->count; i++) {
        if (m->husks[i].crop.bin.header.count) {
            write_entry(out, m->wishes[i], &m->husks[i]);
            instances += m->husks[i].crop.bin.header.count;
        }
    }
    spx_end_array(out);
    spx_put_integer(out, "instances", instances);
}

static int compare_places(const void *one, const void *other) {
    const spx_bin_id *a = &((const spx_wish *)one)->bin, *b = &((const spx_wish *)other)->bin;
    int order = a->z != b->z ? SPX_COMPARE(a->z, b->z) : SPX_COMPARE(a->x, b->x);
    return order ? order : SPX_COMPARE(a->set, b->set);
}

spx_err spx_get_manifest(spx_call *call) {
    const spx_land *land = &call->view->scene->land;
    spx_survey_def def = {spx_land_bins_of(land, spx_param_rect(call, "rect", land->rect)),
                          spx_param_choices(call, "set", SPX_SETS, SPX_ALL_SETS),
                          .max_parcels = SPX_LIMIT(MANIFEST_BINS)};
    spx_wish model = {.lod = (uint32_t)spx_param_integer(call, "lod", 0, SPX_MAX_LOD, 0),
                      .format =
                          (spx_bin_format)spx_param_choice(call, "format", SPX_BIN_FORMATS, 0)};
    SPX_TRY(call->problem.code);
    spx_survey survey;
    manifest m;
    spx_survey_land(land, &def, &survey, &call->problem);
    SPX_TRY(plan_manifest(call, &survey, model, "Give a smaller 'rect'.", &m));
    spx_sort(m.wishes, m.count, sizeof *m.wishes, compare_places);
    SPX_TRY(fill_manifest(call, &m));
    write_manifest(call, &m);
    spx_end_object(&call->out);
    return SPX_OK;
}

/* Narrows a manifest of whole bins to those in sight, each at its level. It must be filled again.
 */
static spx_err choose(spx_call *call, const spx_sight *sight, spx_bin_format format, manifest *m,
                      bool *out_over_budget) {
    spx_sighting *sightings = spx_arena_alloc(&call->arena, m->count, sizeof *sightings);
    if (!sightings) {
        return spx_no_memory(&call->problem);
    }
    for (size_t i = 0; i < m->count; i++) {
        sightings[i].bin = &m->husks[i].crop.bin.header;
        sightings[i].counts = m->husks[i].crop.counts;
    }
    m->count = spx_sight_choose(sight, sightings, m->count, out_over_budget);
    for (size_t i = 0; i < m->count; i++) {
        const spx_bin_header *header = sightings[i].bin;
        m->wishes[i] = (spx_wish){{header->x, header->z, header->set}, sightings[i].lod, format};
    }
    return SPX_OK;
}

spx_err spx_post_visible(spx_call *call) {
    spx_sight sight;
    spx_json_object(call->body, SPX_SIGHT_FIELDS " format");
    spx_bin_format format =
        (spx_bin_format)spx_json_choice(spx_json_at(&call->body, "format"), SPX_BIN_FORMATS, 0);
    SPX_TRY(spx_sight_read(&call->body, &sight));
    spx_survey survey;
    manifest m;
    bool is_over_budget;
    spx_sight_survey(&sight, &call->view->scene->land, call->view->tiles, &survey, &call->problem);
    SPX_TRY(plan_manifest(call, &survey, (spx_wish){0},
                          "Lower 'far', 'ortho_height' or a set's 'distance'.", &m));
    SPX_TRY(fill_manifest(call, &m));
    SPX_TRY(choose(call, &sight, format, &m, &is_over_budget));
    SPX_TRY(fill_manifest(call, &m));
    write_manifest(call, &m);
    spx_put_bool(&call->out, "over_budget", is_over_budget);
    spx_end_object(&call->out);
    return SPX_OK;
}
