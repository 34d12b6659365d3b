#include "core/culling/choose_bins.h"

#include "core/base/limits.h"

#define GRASS_DISTANCE_M 120
#define FURTHEST_M 1e9

/* As shares of the screen's height. A plant may go once it is under three pixels of 1080. Grass is
 * whole while a metre is 1/40 of the screen, and beyond that keeps as many cards to a pixel. */
#define LEAST_PLANT_SHOWN (1.0 / 400)
#define WHOLE_GRASS_METRE (1.0 / 40)

spx_sets spx_sets_read(spx_json json) {
    spx_sets sets = spx_json_array(json, 1, SPX_SET_COUNT) ? 0 : SPX_ALL_SETS;
    SPX_JSON_EACH (set, &json) {
        sets |= 1u << spx_json_choice(set, SPX_SETS, 0);
    }
    return sets;
}

spx_err spx_sight_read(const spx_json *request, spx_sight *out) {
    *out = (spx_sight){0};
    SPX_TRY(spx_camera_read(request, &out->camera));
    out->sets = spx_sets_read(spx_json_at(request, "sets"));
    out->margin_m = spx_json_number(spx_json_at(request, "margin"), 0, SPX_MAX_SCENE_SIDE_M, 0);
    out->detail = spx_json_number(spx_json_at(request, "detail"), 0.001, 1000, 1);
    out->budget = spx_json_integer(spx_json_at(request, "budget"), 0, UINT32_MAX, -1);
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

bool spx_sight_takes_in(const spx_sight *sight, spx_set set, spx_bounds bounds) {
    spx_bounds with_margin = spx_bounds_grow(bounds, sight->margin_m);
    return sight->distance_m[set] > 0 && spx_camera_sees(&sight->camera, &with_margin) &&
           spx_camera_distance_m(&sight->camera, &bounds) <= sight->distance_m[set];
}

static spx_bounds bounds_of(const spx_bin_header *bin) {
    const float *b = bin->bounds;
    return (spx_bounds){{b[0], b[1], b[2]}, {b[3], b[4], b[5]}};
}

static bool can_coarsen(const spx_sighting *sighting) {
    return sighting->lod < SPX_MAX_LOD && sighting->counts[sighting->lod + 1] > 0;
}

static void choose_lod(const spx_sight *sight, spx_sighting *sighting) {
    spx_bounds bounds = bounds_of(sighting->bin);
    double metre = spx_camera_magnification(&sight->camera, &bounds) * sight->detail;
    for (sighting->lod = 0; can_coarsen(sighting); sighting->lod++) {
        uint32_t next = sighting->lod + 1;
        bool is_enough = sighting->bin->set == SPX_SET_GRASS
                             ? metre * metre * (1 << next) <= WHOLE_GRASS_METRE * WHOLE_GRASS_METRE
                             : metre * spx_lod_least_size_m(next) <= LEAST_PLANT_SHOWN;
        if (!is_enough) {
            break;
        }
    }
}

static int compare_sightings(const void *one, const void *other) {
    const spx_sighting *a = one, *b = other;
    const spx_bin_header *p = a->bin, *q = b->bin;
    int order = SPX_COMPARE(a->distance_m, b->distance_m);
    order = order ? order : SPX_COMPARE(p->z, q->z);
    order = order ? order : SPX_COMPARE(p->x, q->x);
    return order ? order : SPX_COMPARE(p->set, q->set);
}

/* Takes one level off each bin in turn, from far to near, until the rest fits. */
static bool fit_budget(int64_t budget, spx_sighting *sightings, size_t count) {
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += sightings[i].counts[sightings[i].lod];
    }
    for (int round = 0; round < SPX_MAX_LOD; round++) {
        for (size_t i = count; i-- > 0 && total > budget;) {
            spx_sighting *sighting = &sightings[i];
            if (can_coarsen(sighting)) {
                const uint32_t *counts = &sighting->counts[sighting->lod++];
                total -= counts[0] - counts[1];
            }
        }
    }
    return total <= budget;
}

size_t spx_sight_choose(const spx_sight *sight, spx_sighting *sightings, size_t count,
                        bool *out_over_budget) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        spx_sighting sighting = sightings[i];
        spx_bounds bounds = bounds_of(sighting.bin);
        if (sighting.counts[0] && spx_sight_takes_in(sight, sighting.bin->set, bounds)) {
            sighting.distance_m = spx_camera_distance_m(&sight->camera, &bounds);
            choose_lod(sight, &sighting);
            sightings[i] = sightings[kept];
            sightings[kept++] = sighting;
        }
    }
    spx_sort(sightings, kept, sizeof *sightings, compare_sightings);
    *out_over_budget = sight->budget >= 0 && !fit_budget(sight->budget, sightings, kept);
    return kept;
}
