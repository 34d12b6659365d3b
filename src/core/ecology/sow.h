/* Sowing: scattering one species' random seeds over a plot, singly or in families, and keeping as
 * sprouts those that suit their place. */
#ifndef SPX_ECOLOGY_SOW_H
#define SPX_ECOLOGY_SOW_H

#include "core/ecology/plot.h"

/* Appends to the sprouts of the kind's stratum. */
spx_err spx_sow(spx_plot *plot, uint16_t kind);

/* For calibration: other seeds of the same kind, `multiple` times as many, that suffer from the
 * real ones and do them no harm. The share of them that stands is the share of real ones that
 * does, and can be measured well however rare the species is. */
spx_err spx_sow_probes(spx_plot *plot, uint16_t kind, float multiple);

/* A random offset shorter than `radius`, evenly over the disc. Moves *state on. */
static inline void spx_random_offset(uint64_t *state, int32_t radius, int32_t *dx, int32_t *dz) {
    uint64_t span = 2 * (uint64_t)radius + 1;
    do {
        uint64_t bits = spx_hash_mix(*state += SPX_HASH_STEP);
        *dx = (int32_t)((bits & UINT32_MAX) * span >> 32) - radius;
        *dz = (int32_t)((bits >> 32) * span >> 32) - radius;
    } while (radius > 0 && !spx_is_within(*dx, *dz, radius));
}

#endif
