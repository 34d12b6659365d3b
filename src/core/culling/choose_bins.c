#include "core/culling/choose_bins.h"

#include "core/base/limits.h"

#define GRASS_DISTANCE_M 120
#define FURTHEST_M 1e9

spx_sets spx_sets_read(spx_json json) {
    spx_sets sets = spx_json_array(json, 1, SPX_SET_COUNT) ? 0 : SPX_ALL_SETS;
    SPX_JSON_EACH (set, &json) {
        sets |= 1u << spx_json_choice(set, SPX_SETS, 0);
    }
    return sets;
}

spx_err spx_culling_read(const spx_json *request, spx_culling *out) {
    *out = (spx_culling){0};
    SPX_TRY(spx_camera_read(request, &out->camera));
    out->sets = spx_sets_read(spx_json_at(request, "sets"));
    out->margin_m = spx_json_number(spx_json_at(request, "margin"), 0, SPX_MAX_SCENE_SIDE_M, 0);
    out->detail = spx_json_number(spx_json_at(request, "detail"), 0.001, 1000, 1);
    out->budget = spx_json_integer(spx_json_at(request, "budget"), 0, UINT32_MAX, -1);
    out->has_far_bins = spx_json_bool(spx_json_at(request, "far_bins"), false);
    spx_json distance = spx_json_at(request, "distance");
    spx_json_object(distance, SPX_SETS);
    out->distance_m[SPX_SET_PLANTS] =
        spx_json_number(spx_json_at(&distance, "plants"), 0, FURTHEST_M, HUGE_VAL);
    out->distance_m[SPX_SET_GRASS] =
        spx_json_number(spx_json_at(&distance, "grass"), 0, FURTHEST_M,
                        out->camera.orthographic ? HUGE_VAL : GRASS_DISTANCE_M);
    return spx_json_status(*request);
}

spx_bounds spx_bounds_grow(spx_bounds bounds, double margin_m) {
    for (int axis = 0; axis < 3; axis++) {
        bounds.min[axis] -= margin_m;
        bounds.max[axis] += margin_m;
    }
    return bounds;
}

bool spx_culling_takes_in(const spx_culling *culling, spx_set set, spx_bounds bounds) {
    spx_bounds with_margin = spx_bounds_grow(bounds, culling->margin_m);
    double distance_m = culling->distance_m[set == SPX_SET_FAR ? SPX_SET_PLANTS : set];
    return distance_m > 0 && spx_camera_sees(&culling->camera, &with_margin) &&
           spx_camera_distance_m(&culling->camera, &bounds) <= distance_m;
}

static spx_bounds bounds_of(const spx_bin_header *bin) {
    const float *b = bin->bounds;
    return (spx_bounds){{b[0], b[1], b[2]}, {b[3], b[4], b[5]}};
}

static bool can_coarsen(const spx_cull_candidate *candidate) {
    return candidate->lod < SPX_MAX_LOD && candidate->counts[candidate->lod + 1] > 0;
}

static void choose_lod(const spx_culling *culling, spx_cull_candidate *candidate) {
    if (candidate->bin->set == SPX_SET_FAR) {
        candidate->lod = candidate->bin->lod;
        return;
    }
    spx_bounds bounds = bounds_of(candidate->bin);
    double metre = spx_camera_magnification(&culling->camera, &bounds) * culling->detail;
    for (candidate->lod = 0; can_coarsen(candidate); candidate->lod++) {
        uint32_t next = candidate->lod + 1;
        bool is_enough =
            candidate->bin->set == SPX_SET_GRASS
                ? metre * metre * (1 << next) <= SPX_WHOLE_GRASS_METRE * SPX_WHOLE_GRASS_METRE
                : metre * spx_lod_least_size_m(next) <= SPX_LEAST_PLANT_SHOWN;
        if (!is_enough) {
            break;
        }
    }
}

static int compare_sightings(const void *one, const void *other) {
    const spx_cull_candidate *a = one, *b = other;
    const spx_bin_header *p = a->bin, *q = b->bin;
    int order = SPX_COMPARE(a->distance_m, b->distance_m);
    order = order ? order : SPX_COMPARE(p->z, q->z);
    order = order ? order : SPX_COMPARE(p->x, q->x);
    return order ? order : SPX_COMPARE(p->set, q->set);
}

/* Takes one level off each bin in turn, from far to near, until the rest fits. */
static bool fit_budget(int64_t budget, spx_cull_candidate *candidates, size_t count) {
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += candidates[i].counts[candidates[i].lod];
    }
    for (int round = 0; round < SPX_MAX_LOD; round++) {
        for (size_t i = count; i-- > 0 && total > budget;) {
            spx_cull_candidate *candidate = &candidates[i];
            if (can_coarsen(candidate)) {
                const uint32_t *counts = &candidate->counts[candidate->lod++];
                total -= counts[0] - counts[1];
            }
        }
    }
    return total <= budget;
}

size_t spx_culling_choose(const spx_culling *culling, spx_cull_candidate *candidates, size_t count,
                          bool *out_over_budget) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        spx_cull_candidate candidate = candidates[i];
        spx_bounds bounds = bounds_of(candidate.bin);
        if (candidate.counts[0] && spx_culling_takes_in(culling, candidate.bin->set, bounds)) {
            candidate.distance_m = spx_camera_distance_m(&culling->camera, &bounds);
            choose_lod(culling, &candidate);
            candidates[i] = candidates[kept];
            candidates[kept++] = candidate;
        }
    }
    spx_sort(candidates, kept, sizeof *candidates, compare_sightings);
    *out_over_budget = culling->budget >= 0 && !fit_budget(culling->budget, candidates, kept);
    return kept;
}
