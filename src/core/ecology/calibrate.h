/* Calibration: finding how many seeds each species needs for its `per_hectare` to be left standing
 * after competition, by growing trial plots of the biome. It is deterministic. A stratum's result
 * does not depend on later strata, on how species look, or on their order in the file. */
#ifndef SPX_ECOLOGY_CALIBRATE_H
#define SPX_ECOLOGY_CALIBRATE_H

#include "core/base/buffer.h"
#include "core/base/work_budget.h"
#include "core/ecology/generator.h"
#include "core/ecology/seed_curve.h"

/* Takes some tenths of a second, so keep the result under spx_calibration_key. `budget` may be
 * NULL. */
spx_err spx_calibrate(const spx_generator *generator, const spx_biome *biome,
                      const spx_work_budget *budget, const spx_calibration **out,
                      spx_problem *problem);

/* Equal keys mean equal calibrations. */
static inline spx_digest spx_calibration_key(const spx_generator *generator,
                                             const spx_biome *biome) {
    spx_digest key = biome->digest;
    spx_digest_add_integer(&key, generator->version);
    return key;
}

/* Writes a string into an open JSON array for each count that cannot fit and each unknown form. */
void spx_calibration_warn(const spx_biome *biome, const spx_calibration *calibration,
                          spx_buffer *out);

/* The same for one species, under this label. */
void spx_species_warn(const spx_species *species, const spx_curve *curve, const char *label,
                      spx_buffer *out);

#endif
