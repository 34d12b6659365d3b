/* The last step of growth: turning a plot's surviving sprouts and its grass cards into instances,
 * with their height, lean, yaw and variant. */
#ifndef SPX_ECOLOGY_EMIT_INSTANCES_H
#define SPX_ECOLOGY_EMIT_INSTANCES_H

#include "core/ecology/plot.h"

/* Appends the set's instances in a box within the plot's, which has been grown that far. Any two
 * come in the same order from every plot and box that holds both. */
spx_err spx_emit_instances(spx_plot *plot, spx_set set, spx_box box, spx_instances *out);

/* Its two halves: those that sprouted, and then the grass cards. */
spx_err spx_emit_sprouts(spx_plot *plot, spx_set set, spx_box box, spx_instances *out);
spx_err spx_emit_cards(spx_plot *plot, spx_box box, spx_instances *out);

/* The height of an instance's root on flat ground. */
static inline float spx_sunk_m(float sink_m, uint32_t scale) {
    return 0 - sink_m * (float)(int32_t)scale * (1.0f / SPX_SCALE_ONE);
}

/* An upright instance's small fields, as the three words that they share. Writing them one by one
 * takes several times as long. */
static inline uint32_t spx_turn_word(uint32_t looks, uint32_t scale) {
    return (looks & 0xffff) | scale << 16;
}

static inline uint32_t spx_tint_word(uint32_t looks, uint32_t vigour) {
    return vigour << 16 | (looks >> 16) << 24;
}

static inline uint32_t spx_sort_word(uint32_t kind, uint32_t variant, uint32_t detail) {
    return kind | variant << 16 | detail << 24;
}

static inline void spx_instance_set(spx_instance *out, int32_t x, int32_t z, float y_m,
                                    uint32_t turn, uint32_t tint, uint32_t sort) {
    out->x = x;
    out->z = z;
    out->y_m = y_m;
    spx_store_u32((uint8_t *)out + offsetof(spx_instance, yaw), turn);
    spx_store_u32((uint8_t *)out + offsetof(spx_instance, up_x), tint);
    spx_store_u32((uint8_t *)out + offsetof(spx_instance, kind), sort);
}

/* Raises and leans instances that stand as if on flat ground onto the plot's terrain. */
void spx_stand_on_terrain(spx_plot *plot, spx_instance *instances, size_t count);

#endif
