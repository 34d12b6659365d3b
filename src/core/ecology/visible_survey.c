#include "core/ecology/visible_survey.h"

typedef struct lookout {
    const spx_culling *culling;
    const spx_land *land;
    spx_terrain_reader terrain_reader;
    double size_m[SPX_SET_COUNT]; /* no instance reaches further from the ground at its root */
} lookout;

static spx_sets sets_in_sight(const lookout *l, spx_rect rect, double low_m, double high_m,
                              spx_sets sets) {
    const spx_object_set *objects = l->land->objects;
    if (l->land->terrain.has_holes && objects->greatest_scale) { /* a plant placed in one is at 0 */
        low_m = SPX_MIN(low_m, 0);
        high_m = SPX_MAX(high_m, 0);
    }
    if (objects->has_heights) {
        low_m = SPX_MIN(low_m, objects->low_m);
        high_m = SPX_MAX(high_m, objects->high_m);
    }
    spx_bounds ground = {{rect.x0, low_m, rect.z0}, {rect.x1, high_m, rect.z1}};
    for (int set = 0; set < SPX_SET_COUNT; set++) {
        if ((sets >> set & 1) && !spx_culling_takes_in(l->culling, (spx_set)set,
                                                       spx_bounds_grow(ground, l->size_m[set]))) {
            sets &= ~(1u << set);
        }
    }
    return sets;
}

static spx_sets filter(void *user, spx_rect rect, spx_sets sets) {
    lookout *l = user;
    bool wants_far = l->land->bin_bits == SPX_FAR_BIN_BITS;
    bool is_all_far = spx_far_lod(l->culling, spx_land_heights(l->land), rect) >= SPX_FIRST_FAR_LOD;
    bool is_one_square = spx_box_area(spx_rect_squares(rect, SPX_FAR_BIN_M)) == 1;
    if (wants_far ? is_one_square && !is_all_far : is_all_far) {
        return 0;
    }
    double low_m = l->land->terrain.low_m, high_m = l->land->terrain.high_m;
    sets = sets_in_sight(l, rect, low_m, high_m, sets);
    if (!sets || wants_far || high_m == low_m || rect.x1 - rect.x0 > spx_land_bin_size_m(l->land)) {
        return sets;
    }
    /* A single bin is worth a look at its own ground. A far one has too many tiles for that. */
    spx_terrain_reader_range(&l->terrain_reader, rect, &low_m, &high_m);
    return sets_in_sight(l, rect, low_m, high_m, sets);
}

spx_err spx_survey_visible(const spx_culling *culling, const spx_land *land, spx_rect within,
                           const spx_tile_store *store,
                           const double model_reach_m[static SPX_SET_COUNT], spx_survey *out,
                           spx_problem *problem) {
    lookout l = {.culling = culling, .land = land};
    for (size_t i = 0; i < land->plan->kind_count; i++) {
        const spx_kind *kind = &land->plan->kinds[i];
        double scale =
            (double)SPX_MAX(kind->scale_max, land->objects->greatest_scale) / SPX_SCALE_ONE;
        spx_set set = spx_stratum_set(kind->species->stratum);
        double *size_m = &l.size_m[set], reach_m = SPX_MAX(kind->size_m, model_reach_m[set]);
        *size_m = SPX_MAX(*size_m, (reach_m + kind->species->sink_m) * scale + 0.1);
    }
    spx_terrain_reader_open(&l.terrain_reader, land->terrain, store, land->rect, problem);
    spx_sets sets =
        culling->sets & (land->bin_bits == SPX_FAR_BIN_BITS ? SPX_PLANTS_BIT : SPX_ALL_SETS);
    spx_box bins = spx_box_clip(spx_land_bins_of(land, land->rect),
                                spx_rect_squares(within, spx_land_bin_size_m(land)));
    spx_survey_def def = {bins, sets, .max_bin_ranges = SPX_LIMIT(MANIFEST_BINS), .filter = filter,
                          .user = &l};
    spx_survey_land(land, &def, out, problem);
    return spx_terrain_reader_close(&l.terrain_reader);
}
