/* How well a place suits a species. Plants, grass cards and `explain` all ask here.
 *
 * Each species has an endless, fixed sequence of seeds all over the world, and a seed's rank is how
 * many seeds a square metre come before it. It sprouts when its rank is below the threshold of its
 * place: the curve at the painted density, times every factor below. So painting more only adds
 * younger plants among those that are there. */
#ifndef SPX_FLORA_NICHE_H
#define SPX_FLORA_NICHE_H

#include "flora/plot.h"

/* Each from 0 to 1, where 1 holds nothing back. */
typedef struct spx_factors {
    float paint; /* the density, measured against the species' band if it has one */
    float patch, slope, altitude, roots, soil, clearing;
    float threshold;
    const spx_object *cleared_by;
    const spx_disc *footprint; /* that covers the place, and makes the threshold 0 */
} spx_factors;

/* One kind in one plot. */
typedef struct spx_niche {
    spx_plot *plot;
    const spx_kind *kind;
    const spx_cover *cover;
    spx_patch_window *patches;
    float patchiness, root_aversion, soil_affinity;
    bool has_density_band, has_terrain_bands;
    uint16_t density; /* the last one asked about, and what follows from it */
    float paint, seeds_per_m2;
} spx_niche;

spx_niche spx_niche_of(spx_plot *plot, uint16_t kind);

void spx_niche_paint(spx_niche *niche, uint16_t density);

/* No threshold in this box of the lattice is higher. */
float spx_niche_ceiling(const spx_niche *niche, spx_box box);

/* Whether a seed of this rank sprouts here. It stops at the first factor that says no, so only a
 * negative rank is sure to fill them all. */
static inline bool spx_niche_admits(spx_niche *niche, int32_t x, int32_t z, uint32_t dither,
                                    float rank, spx_factors *out) {
    spx_plot *plot = niche->plot;
    const spx_species *species = niche->kind->species;
    uint16_t density = spx_cover_at(niche->cover, x, z);
    if (density != niche->density) {
        spx_niche_paint(niche, density);
    }
    out->paint = niche->paint;
    out->patch = out->slope = out->altitude = out->clearing = 1;
    if (niche->patchiness > 0) {
        out->patch = 1 - niche->patchiness * (1 - spx_patch_window_at(niche->patches, x, z));
    }
    size_t cell = spx_earth_cell(&plot->earth, x, z, dither);
    const float per_unit = 1.0f / SPX_EARTH_FULL;
    out->roots = 1 - niche->root_aversion * ((float)plot->earth.roots[cell] * per_unit);
    out->soil = 1 - niche->soil_affinity * (1 - (float)plot->earth.soil[cell] * per_unit);
    out->threshold = niche->seeds_per_m2 * out->patch * out->roots * out->soil;
    if (rank >= out->threshold) {
        return false;
    }
    if (niche->has_terrain_bands) {
        spx_surface surface = spx_relief_at(&plot->relief, spx_lattice_point(x, z));
        out->slope = spx_band_weight(species->slope, spx_surface_slope_degrees(surface));
        out->altitude = spx_band_weight(species->altitude, surface.y_m);
        out->threshold *= out->slope * out->altitude;
    }
    const spx_clearing *clearings = spx_clearings_near(&plot->clearings, x, z);
    if (clearings) {
        out->clearing = spx_clearing_weight(clearings, species->stratum, x, z, &out->cleared_by);
        out->threshold *= out->clearing;
    }
    out->footprint = spx_discs_over(&plot->footprints, x, z, NULL);
    if (out->footprint) {
        out->threshold = 0;
    }
    return rank < out->threshold;
}

/* What a seed that was admitted grows into. `bits` are its own random ones. */
static inline spx_sprout spx_niche_sprout(const spx_niche *niche, int32_t x, int32_t z, float rank,
                                          const spx_factors *factors, uint64_t bits) {
    /* Age and full size rest only on what paint cannot change, or painting would move old plants.
     */
    const spx_kind *kind = niche->kind;
    float lasting = factors->patch * factors->slope * factors->altitude;
    float youth =
        rank * kind->curve.yield[SPX_KNOT_COUNT - 1] / (kind->curve.asked_per_m2 * lasting);
    float growth = spx_saturate(1 - 0.6f * youth - 0.4f * spx_hash_fraction(bits));
    float range = (float)(kind->scale_max - kind->scale_min);
    uint32_t full_scale = kind->scale_min + (uint32_t)(range * growth);

    /* It is drawn smaller at the thin edge of a stand. */
    float thickness =
        SPX_MIN(1.6f * factors->paint, 1.0f) * (0.5f + 0.5f * lasting) * factors->clearing;
    float vigour =
        0.3f + 0.3f * thickness + 0.15f * factors->roots + 0.25f * spx_hash_fraction(bits >> 16);
    return (spx_sprout){
        .x = x,
        .z = z,
        .radius = spx_scaled_units(kind->species->spacing_m / 2, full_scale),
        .youth = youth,
        .luck = (uint32_t)(bits >> 32),
        .kind = (uint16_t)(kind - niche->plot->plan->kinds),
        .scale =
            (uint16_t)(kind->scale_min + (uint32_t)(range * growth * (0.3f + 0.7f * thickness))),
        .vigour = (uint8_t)(vigour * UINT8_MAX),
        .cohort = youth < 0.5f ? SPX_ELDER : SPX_YOUNGER,
        .detail = (uint8_t)(rank / factors->threshold * UINT8_MAX),
    };
}

#endif
