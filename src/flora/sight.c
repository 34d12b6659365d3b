#include "flora/sight.h"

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

static spx_bounds grown(spx_bounds bounds, double margin_m) {
    for (int axis = 0; axis < 3; axis++) {
        bounds.min[axis] -= margin_m;
        bounds.max[axis] += margin_m;
    }
    return bounds;
}

static bool is_in_sight(const spx_sight *sight, spx_set set, spx_bounds bounds) {
    spx_bounds with_margin = grown(bounds, sight->margin_m);
    return sight->distance_m[set] > 0 && spx_camera_sees(&sight->camera, &with_margin) &&
           spx_camera_distance_m(&sight->camera, &bounds) <= sight->distance_m[set];
}

typedef struct lookout {
    const spx_sight *sight;
    const spx_land *land;
    spx_relief relief;
    double size_m[SPX_SET_COUNT]; /* no instance reaches further from the ground at its root */
} lookout;

static spx_sets sets_in_sight(const lookout *l, spx_rect rect, double low_m, double high_m,
                              spx_sets sets) {
    spx_bounds ground = {{rect.x0, low_m, rect.z0}, {rect.x1, high_m, rect.z1}};
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        if ((sets >> set & 1) &&
            !is_in_sight(l->sight, (spx_set)set, grown(ground, l->size_m[set]))) {
            sets &= ~(1u << set);
        }
    }
    return sets;
}

static spx_sets filter(void *user, spx_rect rect, spx_sets sets) {
    lookout *l = user;
    double low_m, high_m;
    spx_terrain_range(l->land->terrain, &low_m, &high_m);
    sets = sets_in_sight(l, rect, low_m, high_m, sets);
    if (!sets || high_m == low_m || rect.x1 - rect.x0 > spx_land_bin_size_m(l->land)) {
        return sets;
    }
    /* A single bin is worth a look at its own ground. */
    spx_relief_range(&l->relief, rect, &low_m, &high_m);
    return sets_in_sight(l, rect, low_m, high_m, sets);
}

spx_err spx_sight_survey(const spx_sight *sight, const spx_land *land, const spx_tile_store *store,
                         spx_survey *out, spx_problem *problem) {
    lookout l = {.sight = sight, .land = land};
    for (size_t i = 0; i < land->plan->kind_count; i++) {
        const spx_kind *kind = &land->plan->kinds[i];
        double scale =
            (double)SPX_MAX(kind->scale_max, land->objects->greatest_scale) / SPX_SCALE_ONE;
        double *size_m = &l.size_m[spx_stratum_set(kind->species->stratum)];
        *size_m = SPX_MAX(*size_m, (kind->size_m + kind->species->sink_m) * scale + 0.1);
    }
    spx_relief_open(&l.relief, land->terrain, store, land->rect, problem);
    spx_survey_def def = {spx_land_bins_of(land, land->rect), sight->sets,
                          .max_parcels = SPX_MAX_MANIFEST_BINS, .filter = filter, .user = &l};
    spx_survey_land(land, &def, out, problem);
    return spx_relief_close(&l.relief);
}

static spx_bounds bounds_of(const spx_crop *crop) {
    const float *b = crop->bin.header.bounds;
    return (spx_bounds){{b[0], b[1], b[2]}, {b[3], b[4], b[5]}};
}

static bool can_coarsen(const spx_sighting *sighting) {
    return sighting->lod < SPX_MAX_LOD && sighting->crop->counts[sighting->lod + 1] > 0;
}

static void choose_lod(const spx_sight *sight, spx_sighting *sighting) {
    spx_bounds bounds = bounds_of(sighting->crop);
    double metre = spx_camera_magnification(&sight->camera, &bounds) * sight->detail;
    for (sighting->lod = 0; can_coarsen(sighting); sighting->lod++) {
        uint32_t next = sighting->lod + 1;
        bool is_enough = sighting->crop->bin.header.set == SPX_SET_GRASS
                             ? metre * metre * (1 << next) <= WHOLE_GRASS_METRE * WHOLE_GRASS_METRE
                             : metre * spx_lod_least_size_m(next) <= LEAST_PLANT_SHOWN;
        if (!is_enough) {
            break;
        }
    }
}

static int compare_sightings(const void *one, const void *other) {
    const spx_sighting *a = one, *b = other;
    const spx_bin_header *p = &a->crop->bin.header, *q = &b->crop->bin.header;
    int order = SPX_COMPARE(a->distance_m, b->distance_m);
    order = order ? order : SPX_COMPARE(p->z, q->z);
    order = order ? order : SPX_COMPARE(p->x, q->x);
    return order ? order : SPX_COMPARE(p->set, q->set);
}

/* Takes one level off each bin in turn, from far to near, until the rest fits. */
static bool fit_budget(int64_t budget, spx_sighting *sightings, size_t count) {
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += sightings[i].crop->counts[sightings[i].lod];
    }
    for (int round = 0; round < SPX_MAX_LOD; round++) {
        for (size_t i = count; i-- > 0 && total > budget;) {
            spx_sighting *sighting = &sightings[i];
            if (can_coarsen(sighting)) {
                const uint32_t *counts = &sighting->crop->counts[sighting->lod++];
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
        spx_bounds bounds = bounds_of(sighting.crop);
        if (sighting.crop->counts[0] && is_in_sight(sight, sighting.crop->bin.header.set, bounds)) {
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
