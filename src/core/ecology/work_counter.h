/* Counts the work of calibrating a biome, so that one that is too costly is refused soon.
 *
 * Work is counted in seeds' worth, never in time, so a biome that passes does on every machine.
 * The count changes nothing that grows. Opening a scene counts again, so no later release may count
 * more for the same biome. */
#ifndef SPX_ECOLOGY_WORK_COUNTER_H
#define SPX_ECOLOGY_WORK_COUNTER_H

#include "core/base/limits.h"
#include "core/base/work_budget.h"

typedef struct spx_work_counter {
    spx_limit limit;
    const spx_work_budget *budget; /* or NULL */
    double seeds;
} spx_work_counter;

/* Counts work, before it is done where that is known. NULL allows all. */
static inline spx_err spx_work_counter_add(spx_work_counter *counter, double seeds,
                                           spx_problem *problem) {
    if (counter && (counter->seeds += seeds) > spx_limit_value(counter->limit)) {
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "The biome takes more work than sowing %d seeds (the limit %s). Loosen its "
                        "tightest 'clump' or 'gathers', or lower its greatest 'per_hectare', "
                        "'spacing', 'footprint' or 'roots'.",
                        spx_limit_value(counter->limit), spx_limit_name(counter->limit));
    }
    return counter ? spx_work_budget_check(counter->budget, problem) : SPX_OK;
}

#endif
