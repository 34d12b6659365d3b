#include "assets/previews/ground_tint.h"

#include "assets/previews/ground.h"

/* Plants begin to tint pixels of the first width, and do so in full from the second. */
enum { CROWNS_FROM_M = 4, CROWNS_FULL_M = 16 };

static void lay(spx_ground_tint *ground_tint, spx_color color, float depth) {
    if (depth > 0) {
        ground_tint->depth += depth;
        ground_tint->color = spx_color_mix(ground_tint->color, color, depth / ground_tint->depth);
    }
}

static double crown_m2(const spx_species *species, double scale) {
    return SPX_PI * species->crown_m * species->crown_m * scale * scale;
}

double spx_ground_tint_reach_m(double step_m) {
    return SPX_MAX(step_m, SPX_MIN(0.5, 4 * step_m));
}

void spx_ground_tint_add(spx_ground_tint *ground_tint, const spx_frame *frame,
                         const spx_species *species, spx_point at, double scale) {
    double reach_m = spx_ground_tint_reach_m(frame->step_m);
    double peak = crown_m2(species, scale) / (reach_m * reach_m);
    spx_point in_frame = {at.x - frame->origin.x, at.z - frame->origin.z};
    spx_box box = spx_box_clip(spx_rect_squares(spx_rect_around(in_frame, reach_m), frame->step_m),
                               frame->squares);
    for (int32_t z = box.z0; z < box.z1; z++) {
        for (int32_t x = box.x0; x < box.x1; x++) {
            spx_point middle = spx_pixel_middle(frame, x, z);
            double tent = SPX_MAX(1 - fabs(middle.x - at.x) / reach_m, 0) *
                          SPX_MAX(1 - fabs(middle.z - at.z) / reach_m, 0);
            lay(&ground_tint[spx_box_index(frame->squares, x, z)], spx_color_of(species->color),
                (float)(peak * tent));
        }
    }
}

/* What lies over a layer's ground at density 1. */
static spx_ground_tint ground_tint_of(const spx_plan *plan, int layer) {
    spx_ground_tint sum = {0};
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_species *species = plan->kinds[i].species;
        if (plan->kinds[i].layer == layer) {
            double area_m2 = crown_m2(species, (species->scale_min + species->scale_max) / 2);
            lay(&sum, spx_color_of(species->color),
                (float)(area_m2 * species->per_hectare / SPX_M2_PER_HECTARE));
        }
    }
    return sum;
}

float spx_ground_tint_crowns(double step_m) {
    return spx_saturate((float)(step_m - CROWNS_FROM_M) / (CROWNS_FULL_M - CROWNS_FROM_M));
}

spx_err spx_ground_tint_estimate(spx_ground_tint *ground_tint, const spx_land *land,
                                 const spx_tile_store *store, const spx_frame *frame, float crowns,
                                 spx_problem *problem) {
    size_t count = spx_box_area(frame->squares);
    float *density = spx_alloc(count, sizeof *density);
    spx_err err = density ? SPX_OK : spx_no_memory(problem);
    for (int layer = 0; layer < (int)land->plan->layer_count && !err; layer++) {
        spx_ground_tint full = ground_tint_of(land->plan, layer);
        full.depth *= land->plan->layers[layer].set == SPX_SET_PLANTS ? crowns : 1;
        err = spx_sample_density(land, store, layer, frame, density, problem);
        for (size_t i = 0; i < count && !err; i++) {
            lay(&ground_tint[i], full.color, full.depth * density[i]);
        }
    }
    spx_free(density);
    return err;
}

/* A lone tuft leaves next to no stain. Crowns overlap, so cover then rises ever more slowly with
 * depth. What lies under them is in shade. */
spx_color spx_ground_tint_over(spx_ground_tint ground_tint, spx_color ground) {
    float bare =
        1 / (1 + 1.3f * ground_tint.depth * ground_tint.depth / (ground_tint.depth + 0.4f));
    return spx_color_mix(ground, spx_color_lit(ground_tint.color, -0.06f), 1 - bare * bare);
}
