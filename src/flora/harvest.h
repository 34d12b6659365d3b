/* Turning what stands in a plot into instances. */
#ifndef SPX_FLORA_HARVEST_H
#define SPX_FLORA_HARVEST_H

#include "flora/plot.h"

/* Appends the set's instances in a box within the plot's, which has been grown that far. Any two
 * come in the same order from every plot and box that holds both. */
spx_err spx_harvest(spx_plot *plot, spx_set set, spx_box box, spx_instances *out);

/* Its two halves: those that sprouted, and then the grass cards. */
spx_err spx_harvest_sprouts(spx_plot *plot, spx_set set, spx_box box, spx_instances *out);
spx_err spx_harvest_cards(spx_plot *plot, spx_box box, spx_instances *out);

/* The height of an instance's root on flat ground. */
static inline float spx_sunk_m(float sink_m, uint32_t scale) {
    return 0 - sink_m * (float)(int32_t)scale * (1.0f / SPX_SCALE_ONE);
}

/* Raises and leans instances that stand as if on flat ground onto the plot's terrain. */
void spx_stand_on_terrain(spx_plot *plot, spx_instance *instances, size_t count);

#endif
