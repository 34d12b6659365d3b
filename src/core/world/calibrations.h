/* The calibrations of a world that has no biome library: each is worked out once, or given. For one
 * thread at a time. */
#ifndef SPX_WORLD_CALIBRATIONS_H
#define SPX_WORLD_CALIBRATIONS_H

#include "core/scene/scene.h"

typedef struct spx_kept_calibration {
    spx_digest key; /* as spx_calibration_key gives it */
    const spx_calibration *calibration;
} spx_kept_calibration;

/* Zeroed is empty. */
typedef SPX_ARRAY(spx_kept_calibration) spx_calibrations;

/* Retains it. False when memory is short. */
bool spx_calibrations_add(spx_calibrations *list, spx_digest key,
                          const spx_calibration *calibration);
void spx_calibrations_free(spx_calibrations *list);

/* It borrows the list, and finds no biome by name. */
spx_biome_provider spx_calibrations_provider(spx_calibrations *list);

#endif
