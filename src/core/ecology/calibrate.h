/* Finding how many seeds make `per_hectare` stand, by growing trial plots of the biome.
 * It is deterministic. A stratum's curves depend on no later stratum, no look, and no order. */
#ifndef SPX_ECOLOGY_CALIBRATE_H
#define SPX_ECOLOGY_CALIBRATE_H

#include "core/base/buffer.h"
#include "core/base/work_budget.h"
#include "core/ecology/biome.h"
#include "core/ecology/seed_curve.h"

/* Takes some tenths of a second, so keep the result: it is the same for equal biome digests. */
spx_err spx_calibrate_within(const spx_work_budget *budget, const spx_biome *biome,
                             const spx_calibration **out, spx_problem *problem);

static inline spx_err spx_calibrate(const spx_biome *biome, const spx_calibration **out,
                                    spx_problem *problem) {
    return spx_calibrate_within(NULL, biome, out, problem);
}

/* Writes a string into an open JSON array for each count that cannot fit and each unknown form. */
void spx_calibration_warn(const spx_biome *biome, const spx_calibration *calibration,
                          spx_buffer *out);

/* The same for one species, under this label. */
void spx_species_warn(const spx_species *species, const spx_curve *curve, const char *label,
                      spx_buffer *out);

#endif
