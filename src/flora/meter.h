/* A bound on the work of trial plots, so that a biome that is too costly is refused soon.
 *
 * Work is counted in seeds, or what takes about as long as sowing one, and never in time: a biome
 * that passes once passes on every machine. The count changes nothing that grows. */
#ifndef SPX_FLORA_METER_H
#define SPX_FLORA_METER_H

#include "base/limits.h"

typedef struct spx_meter {
    spx_limit limit;
    double seeds;
} spx_meter;

/* Counts work, before it is done where that is known. A NULL meter allows all. */
static inline spx_err spx_meter_add(spx_meter *meter, double seeds, spx_problem *problem) {
    if (meter && (meter->seeds += seeds) > spx_limit_value(meter->limit)) {
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "The biome takes more work than sowing %d seeds (the limit %s). Loosen its "
                        "tightest 'clump' or 'gathers', or lower its greatest 'per_hectare', "
                        "'spacing', 'footprint' or 'roots'.",
                        spx_limit_value(meter->limit), spx_limit_name(meter->limit));
    }
    return SPX_OK;
}

#endif
