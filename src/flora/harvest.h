/* Turning what stands in a plot into instances. */
#ifndef SPX_FLORA_HARVEST_H
#define SPX_FLORA_HARVEST_H

#include "flora/plot.h"

/* Appends the set's instances in a box within the plot's, which has been grown that far. Any two
 * come in the same order from every plot and box that holds both. */
spx_err spx_harvest(spx_plot *plot, spx_set set, spx_box box, spx_instances *out);

/* Stands a sprout on the terrain, and gives it its looks. */
static inline spx_instance spx_instance_of(spx_plot *plot, const spx_sprout *sprout) {
    const spx_kind *kind = &plot->plan->kinds[sprout->kind];
    const spx_species *species = kind->species;
    uint64_t bits = spx_instance_bits(kind, sprout->x, sprout->z);
    spx_instance instance = {
        .x = sprout->x,
        .z = sprout->z,
        .yaw = (uint16_t)bits,
        .scale = sprout->scale,
        .vigour = sprout->vigour,
        .phase = (uint8_t)(bits >> 16),
        .kind = sprout->kind,
        .variant = (uint8_t)((bits >> 24 & 0xffff) * (uint32_t)species->variants >> 16),
        .detail = sprout->detail,
    };
    float ground_m = 0;
    if (plot->relief.terrain.count) {
        spx_surface surface = spx_relief_at(&plot->relief, spx_lattice_point(sprout->x, sprout->z));
        ground_m = surface.y_m;
        double x = -surface.rise_x * species->align, z = -surface.rise_z * species->align;
        double to_units = SPX_UP_ONE / sqrt(1 + x * x + z * z);
        instance.up_x = (int8_t)spx_round(x * to_units);
        instance.up_z = (int8_t)spx_round(z * to_units);
    }
    instance.y_m =
        ground_m - (float)species->sink_m * (float)sprout->scale * (1.0f / SPX_SCALE_ONE);
    return instance;
}

#endif
