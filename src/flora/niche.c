#include "flora/niche.h"

spx_niche spx_niche_of(spx_plot *plot, uint16_t kind_index) {
    const spx_kind *kind = &plot->plan->kinds[kind_index];
    return (spx_niche){
        .plot = plot,
        .kind = kind,
        .cover = &plot->covers[kind->layer],
        .patches = &plot->patches[kind->layer],
        .patchiness = (float)kind->species->patchiness,
        .root_aversion = (float)kind->species->root_aversion,
        .soil_affinity = (float)kind->species->soil_affinity,
        .has_density_band = kind->has_density_band && !plot->ignores_bands,
        .has_terrain_bands = kind->has_terrain_bands && !plot->ignores_bands,
    };
}

/* A species with a density band reaches its full count at the top of the band. */
static float against_band(const spx_niche *niche, uint16_t density) {
    float share = (float)density / SPX_FULL;
    float top = niche->has_density_band ? (float)niche->kind->species->density.max : 1;
    return share < top ? share / top : (float)(density > 0);
}

static float seeds_at(const spx_niche *niche, float paint) {
    const spx_curve *curve = &niche->kind->curve;
    return paint > 0 && curve->asked_per_m2 > 0 ? spx_curve_seeds(curve, paint) : 0;
}

void spx_niche_paint(spx_niche *niche, uint16_t density) {
    niche->density = density;
    niche->paint = against_band(niche, density);
    niche->seeds_per_m2 = seeds_at(niche, niche->paint);
    if (niche->has_density_band) {
        float weight = spx_band_weight(niche->kind->species->density, (double)density / SPX_FULL);
        niche->paint *= weight;
        niche->seeds_per_m2 *= weight;
    }
}

float spx_niche_ceiling(const spx_niche *niche, spx_box box) {
    const float for_rounding = 1.001f;
    return seeds_at(niche, against_band(niche, spx_cover_peak(niche->cover, box))) * for_rounding;
}
