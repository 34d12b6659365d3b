#include "core/ecology/suitability.h"

#include "core/ecology/rivals.h"
#include "core/ecology/site_rules.h"

void spx_seeds_take(spx_seeds *seeds, size_t count, bool with_bits) {
    size_t at = seeds->count;
    spx_column_filter(seeds->x + at, seeds->x + at, seeds->keeps, count);
    spx_column_filter(seeds->z + at, seeds->z + at, seeds->keeps, count);
    if (with_bits) {
        spx_column_filter(seeds->bits + at, seeds->bits + at, seeds->keeps, count);
    }
    seeds->count += spx_column_filter(seeds->rank + at, seeds->rank + at, seeds->keeps, count);
}

static inline float against_band(float full_density, int32_t density) {
    float share = (float)density / full_density;
    return SPX_MIN(share, 1.0f);
}

static float ceiling_at(const spx_suitability *suitability, uint16_t density) {
    const float for_rounding = 1.001f;
    return spx_curve_seeds(&suitability->kind->curve,
                           against_band(suitability->full_density, density)) *
           for_rounding;
}

SPX_KERNEL(read_paint,
           (const spx_suitability *suitability, const int32_t *restrict densities, size_t count,
            float *restrict paint, float *restrict seeds_per_m2),
           (suitability, densities, count, paint, seeds_per_m2)) {
    const spx_curve curve = suitability->kind->curve;
    const float full_density = suitability->full_density;
    for (size_t i = 0; i < count; i++) {
        paint[i] = against_band(full_density, densities[i]);
    }
    for (size_t i = 0; i < count; i++) {
        seeds_per_m2[i] = spx_curve_seeds(&curve, paint[i]);
    }
    const spx_band band = suitability->kind->density;
    for (size_t i = 0, banded = suitability->has_density_band ? count : 0; i < banded; i++) {
        float weight = spx_band_weight(band, (double)densities[i] / SPX_FULL);
        paint[i] *= weight;
        seeds_per_m2[i] *= weight;
    }
}

spx_suitability spx_suitability_of(spx_plot *plot, uint16_t kind_index) {
    const spx_kind *kind = &plot->plan->kinds[kind_index];
    const spx_curve *curve = &kind->curve;
    bool has_density_band = kind->has_density_band && !plot->ignores_bands;
    spx_suitability suitability = {
        .plot = plot,
        .kind = kind,
        .kind_index = kind_index,
        .cover = &plot->covers[kind->layer],
        .patches = &plot->patches[kind->layer],
        .habit = {curve->asked_per_m2 > 0 ? curve->yield[SPX_KNOT_COUNT - 1] / curve->asked_per_m2
                                          : 0,
                  kind->scale_min, (float)(kind->scale_max - kind->scale_min)},
        .patchiness = (float)kind->species->patchiness,
        .root_aversion = (float)kind->species->root_aversion,
        .soil_affinity = (float)kind->species->soil_affinity,
        .full_density =
            has_density_band ? (float)SPX_MAX(kind->density.max * SPX_FULL, 1) : SPX_FULL,
        .has_density_band = has_density_band,
        .has_terrain_bands = (kind->has_terrain_bands && !plot->ignores_bands) ||
                             plot->terrain_reader.terrain.has_holes,
    };
    suitability.has_rules = kind->rule_count && !plot->ignores_bands;
    suitability.is_ruled_out = suitability.has_rules && spx_rules_exclude(plot, kind);
    for (int layer = 0; layer < SPX_MAX_LAYERS && kind->rival_layers >> layer; layer++) {
        suitability.rival_layers |=
            kind->rival_layers & (uint32_t)!spx_plot_density_is_bare(&plot->covers[layer]) << layer;
    }
    float paint, seeds_per_m2;
    read_paint(&suitability, &(int32_t){suitability.cover->even}, 1, &paint, &seeds_per_m2);
    suitability.even_paint = paint;
    suitability.even_seeds_per_m2 = seeds_per_m2;
    suitability.even_ceiling = ceiling_at(&suitability, suitability.cover->even);
    return suitability;
}

float spx_suitability_ceiling(const spx_suitability *suitability, spx_box box) {
    float ceiling = suitability->cover->density
                        ? ceiling_at(suitability, spx_plot_density_peak(suitability->cover, box))
                        : suitability->even_ceiling;
    for (int layer = 0; layer < SPX_MAX_LAYERS && suitability->rival_layers >> layer; layer++) {
        if ((suitability->rival_layers >> layer & 1) &&
            spx_plot_density_peak(&suitability->plot->covers[layer], box)) {
            return ceiling * suitability->kind->most_boost;
        }
    }
    return ceiling;
}

/* Each of the next steps multiplies the thresholds by its factors. The first sets them. */

SPX_KERNEL(weigh_paint, (const spx_suitability *suitability, spx_seeds *restrict s),
           (suitability, s)) {
    const spx_plot_density cover = *suitability->cover;
    const float paint = suitability->even_paint, seeds_per_m2 = suitability->even_seeds_per_m2;
    size_t count = s->count;
    for (size_t i = 0; i < count; i++) {
        s->paint[i] = paint;
        s->threshold[i] = seeds_per_m2;
        s->lasting[i] = s->clearing[i] = 1;
    }
    if (!cover.density) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        s->keeps[i] = spx_box_place(cover.cells, spx_plot_density_cell(&cover, s->x[i]),
                                    spx_plot_density_cell(&cover, s->z[i]));
    }
    for (size_t i = 0; i < count; i++) {
        s->keeps[i] = cover.density[s->keeps[i]];
    }
    read_paint(suitability, s->keeps, count, s->paint, s->threshold);
}

static inline float patch_factor(float patchiness, float patch) {
    return 1 - patchiness * (1 - patch);
}

SPX_KERNEL(weigh_patches, (const spx_suitability *suitability, spx_seeds *restrict s),
           (suitability, s)) {
    spx_patch_window window = *suitability->patches;
    const spx_patch_field field = *window.field;
    const float patchiness = suitability->patchiness;
    size_t count = s->count;
    float corners[4 * SPX_SEEDS];
    for (size_t i = 0; i < count; i++) {
        spx_patch_window_corners(&window, s->x[i] >> field.node_bits, s->z[i] >> field.node_bits,
                                 corners + 4 * i);
    }
    for (size_t i = 0; i < count; i++) {
        s->lasting[i] =
            patch_factor(patchiness, spx_patch_between(&field, corners + 4 * i, s->x[i], s->z[i]));
        s->threshold[i] *= s->lasting[i];
    }
}

static inline float roots_factor(float aversion, int32_t roots) {
    return 1 - aversion * ((float)roots * (1.0f / SPX_ROOT_FIELD_FULL));
}

static inline float soil_factor(float affinity, int32_t soil) {
    return 1 - affinity * (1 - (float)soil * (1.0f / SPX_ROOT_FIELD_FULL));
}

SPX_KERNEL(weigh_root_field, (const spx_suitability *suitability, spx_seeds *restrict s),
           (suitability, s)) {
    const spx_root_field root_field = suitability->plot->root_field;
    const float aversion = suitability->root_aversion, affinity = suitability->soil_affinity;
    size_t count = s->count;
    for (size_t i = 0; i < count; i++) {
        s->keeps[i] = spx_root_field_cell(root_field.cells, s->x[i], s->z[i], s->bits[i]);
    }
    SPX_UNROLL(4)
    for (size_t i = 0; i < count; i++) {
        s->keeps[i] = spx_load_u16((const uint8_t *)&root_field.ground[s->keeps[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        s->roots[i] = roots_factor(aversion, s->keeps[i] & 0xff);
        s->threshold[i] *= s->roots[i] * soil_factor(affinity, s->keeps[i] >> 8);
    }
}

SPX_KERNEL(mark_sprouting, (spx_seeds *restrict s), (s)) {
    for (size_t i = 0, count = s->count; i < count; i++) {
        s->keeps[i] = -(s->rank[i] < s->threshold[i]);
        s->sprouting[i] = (uint32_t)i;
    }
}

static size_t list_sprouting(spx_seeds *s) {
    mark_sprouting(s);
    return spx_column_filter(s->sprouting, s->sprouting, s->keeps, s->count);
}

/* The other factors are costly or seldom apply, so only the seeds that remain get them, singly. */

static void weigh_rivals(const spx_suitability *suitability, spx_seeds *s) {
    const spx_kind *kind = suitability->kind;
    for (size_t i = 0; i < s->count; i++) {
        if (s->rank[i] < s->threshold[i] * kind->most_boost) {
            s->threshold[i] *=
                spx_rivals_boost(suitability->plot, kind, s->paint[i], s->x[i], s->z[i]);
        }
    }
}

static void weigh_terrain(const spx_suitability *suitability, spx_seeds *s) {
    const spx_kind *kind = suitability->kind;
    size_t count = list_sprouting(s);
    int32_t x[SPX_SEED_ROOM], z[SPX_SEED_ROOM];
    spx_column_filter(x, s->x, s->keeps, s->count);
    spx_column_filter(z, s->z, s->keeps, s->count);
    spx_surfaces at;
    spx_terrain_reader_read(&suitability->plot->terrain_reader, x, z, count, &at);
    for (size_t k = 0; k < count; k++) {
        spx_surface surface = {at.y_m[k], at.rise_x[k], at.rise_z[k]};
        float weight = spx_band_weight(kind->slope, spx_surface_slope_degrees(surface)) *
                       spx_band_weight(kind->altitude, surface.y_m);
        s->lasting[s->sprouting[k]] *= weight;
        s->threshold[s->sprouting[k]] *= weight;
    }
}

static float clearing_at(const spx_suitability *suitability, uint32_t scale, int32_t x, int32_t z,
                         const spx_object **out_by) {
    const spx_clearing *near = spx_clearings_near(&suitability->plot->clearings, x, z);
    return near ? spx_clearing_weight(near, suitability->plot->plan, suitability->kind_index, scale,
                                      x, z, out_by)
                : 1;
}

static void weigh_clearings(const spx_suitability *suitability, spx_seeds *s) {
    for (size_t k = 0, count = list_sprouting(s); k < count; k++) {
        uint32_t i = s->sprouting[k];
        const spx_object *by;
        uint32_t scale = suitability->kind->species->solid
                             ? spx_seed_growth(&suitability->habit, s, i).full_scale
                             : 0;
        s->clearing[i] = clearing_at(suitability, scale, s->x[i], s->z[i], &by);
        s->threshold[i] *= s->clearing[i];
    }
}

static void weigh_rules(const spx_suitability *suitability, spx_seeds *s) {
    for (size_t k = 0, count = list_sprouting(s); k < count; k++) {
        uint32_t i = s->sprouting[k];
        float weight = spx_rules_weight(suitability->plot, suitability->kind, s->x[i], s->z[i]);
        s->clearing[i] *= weight;
        s->threshold[i] *= weight;
    }
}

SPX_KERNEL(weigh_footprints, (const spx_discs *footprints, spx_seeds *restrict s),
           (footprints, s)) {
    const spx_discs discs = *footprints;
    size_t count = s->count;
    for (size_t i = 0; i < count; i++) {
        s->keeps[i] = spx_discs_square(&discs, s->x[i], s->z[i]);
    }
    SPX_UNROLL(4)
    for (size_t i = 0; i < count; i++) {
        s->sprouting[i] = discs.firsts[s->keeps[i]];
    }
    /* Few are in a square with any footprint. */
    for (size_t i = 0; i < count; i++) {
        s->keeps[i] = -((s->sprouting[i] != 0) & (s->rank[i] < s->threshold[i]));
        s->sprouting[i] = (uint32_t)i;
    }
    size_t near_count = spx_column_filter(s->sprouting, s->sprouting, s->keeps, count);
    for (size_t k = 0; k < near_count; k++) {
        uint32_t i = s->sprouting[k];
        if (spx_discs_over(&discs, s->x[i], s->z[i], NULL)) {
            s->threshold[i] = 0;
        }
    }
}

size_t spx_suitability_sift(const spx_suitability *suitability, spx_seeds *seeds) {
    _Static_assert((int)SPX_SEEDS <= (int)SPX_TERRAIN_READER_RUN, "terrain is read in one run");
    const spx_plot *plot = suitability->plot;
    weigh_paint(suitability, seeds);
    if (suitability->patchiness > 0) {
        weigh_patches(suitability, seeds);
    }
    weigh_root_field(suitability, seeds);
    if (suitability->rival_layers) {
        weigh_rivals(suitability, seeds);
    }
    if (suitability->has_terrain_bands) {
        weigh_terrain(suitability, seeds);
    }
    if (plot->clearings.firsts) {
        weigh_clearings(suitability, seeds);
    }
    if (suitability->has_rules) {
        weigh_rules(suitability, seeds);
    }
    if (plot->footprints.firsts) {
        weigh_footprints(&plot->footprints, seeds);
    }
    return list_sprouting(seeds);
}

static void weigh_each_rule(spx_plot *plot, const spx_kind *kind, int32_t x, int32_t z,
                            struct spx_rule_factor out[static SPX_MEASURE_COUNT]) {
    float least[SPX_MEASURE_COUNT];
    for (int measure = 0; measure < SPX_MEASURE_COUNT; measure++) {
        out[measure] = (struct spx_rule_factor){.weight = 1};
        least[measure] = 2;
    }
    for (const spx_rule *rule = kind->rules; rule < kind->rules + kind->rule_count; rule++) {
        struct spx_rule_factor *factor = &out[rule->measure];
        double measured = spx_rule_measure(plot, kind, rule, x, z);
        float weight = spx_rule_weight(rule, measured);
        factor->weight *= weight;
        if (weight < least[rule->measure]) {
            least[rule->measure] = weight;
            factor->rule = rule;
            factor->measured = measured;
        }
    }
}

spx_factors spx_suitability_factors(const spx_suitability *suitability, int32_t x, int32_t z) {
    spx_plot *plot = suitability->plot;
    spx_root_cell ground =
        plot->root_field.ground[spx_root_field_cell(plot->root_field.cells, x, z, SPX_NO_DITHER)];
    spx_factors f = {
        .patch =
            patch_factor(suitability->patchiness, spx_patch_window_at(suitability->patches, x, z)),
        .slope = 1,
        .altitude = 1,
        .roots = roots_factor(suitability->root_aversion, ground.roots),
        .soil = soil_factor(suitability->soil_affinity, ground.soil),
    };
    read_paint(suitability, &(int32_t){spx_plot_density_at(suitability->cover, x, z)}, 1, &f.paint,
               &f.seeds_per_m2);
    if (suitability->has_terrain_bands) {
        spx_surface surface = spx_terrain_reader_at(&plot->terrain_reader, spx_lattice_point(x, z));
        f.slope = spx_band_weight(suitability->kind->slope, spx_surface_slope_degrees(surface));
        f.altitude = spx_band_weight(suitability->kind->altitude, surface.y_m);
    }
    const spx_kind *kind = suitability->kind;
    f.clearing = clearing_at(suitability, kind->scale_min, x, z, &f.cleared_by);
    f.boost = spx_rivals_boost(plot, kind, f.paint, x, z);
    weigh_each_rule(plot, kind, x, z, f.rules);
    return f;
}
