/* The threads that generate, one a core.
 *
 * Work comes in batches of short items. After every item a worker chooses again: urgent batches
 * before bulk ones, and among equals each in turn. So a full regeneration delays a brush by one
 * block at most. And for a moment after any urgent batch, bulk work leaves half of the workers
 * idle, so that the next dab finds a core for its commit, its bins and its replies. Lowering the
 * bulk threads' priority would do that too, but would let any other busy program starve them. */
#ifndef SPX_SERVICE_WORKERS_H
#define SPX_SERVICE_WORKERS_H

#include "core/world/runner.h"

/* How long bulk work yields after an urgent batch. It is longer than the time between the pieces of
 * a stroke. */
#define SPX_YIELD_S 0.25

typedef struct spx_workers spx_workers;

spx_err spx_workers_start(int count, spx_workers **out, spx_problem *problem);

/* No batch may be running. Takes NULL. */
void spx_workers_stop(spx_workers *workers);

spx_runner spx_workers_runner(spx_workers *workers);

#endif
