#include "assets/previews/overdraw.h"

/* The mean area under the crown of one plant, and of all that grow around it. */
static double crowns_m2(const spx_biome *biome, const spx_species *species) {
    double low_m = species->crown_m * species->scale_min;
    double high_m = species->crown_m * species->scale_max;
    double sum = SPX_PI * (low_m * low_m + low_m * high_m + high_m * high_m) / 3;
    for (size_t i = 0; i < species->gather_count; i++) {
        const spx_gather *gather = &species->gathers[i];
        if (gather->count_max) {
            sum += (gather->count_min + gather->count_max) / 2.0 *
                   crowns_m2(biome, &biome->species[gather->species]);
        }
    }
    return sum;
}

typedef struct tally {
    spx_box within;
    double cells;
} tally;

static bool count_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)slot;
    tally *t = user;
    t->cells +=
        (double)spx_box_area(spx_box_clip(t->within, spx_box_of_square(x, z, SPX_TILE_BITS)));
    return true;
}

/* The area of a layer's tiles and of its link's. */
static double painted_m2(const spx_land *land, size_t layer, spx_rect rect) {
    tally t = {spx_rect_squares(rect, land->cell_m), 0};
    spx_box tiles = spx_box_coarsen(t.within, SPX_TILE_BITS);
    int link = land->plan->layers[layer].link;
    spx_grid_visit(land->maps[layer].value, tiles, count_tile, &t);
    if (link >= 0) {
        spx_grid_visit(land->maps[link].value, tiles, count_tile, &t);
    }
    return t.cells * land->cell_m * land->cell_m;
}

double spx_crown_depth(const spx_land *land, spx_set set, spx_rect rect, spx_rect roots) {
    const spx_plan *plan = land->plan;
    double picture_m2 = (rect.x1 - rect.x0) * (rect.z1 - rect.z0), shares[SPX_MAX_LAYERS] = {0};
    for (size_t i = 0; i < plan->layer_count; i++) {
        if (plan->layers[i].set == set) {
            double share = painted_m2(land, i, roots) / picture_m2;
            shares[i] = SPX_MIN(share, 1);
        }
    }
    double depth = 0;
    for (const spx_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        depth += shares[kind->layer] * kind->species->per_hectare / SPX_M2_PER_HECTARE *
                 crowns_m2(plan->layers[kind->layer].biome, kind->species);
    }
    return depth;
}
