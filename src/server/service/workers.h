/* The threads that generate, one a core.
 *
 * Work comes in batches of short items. After every item a worker chooses again: urgent batches
 * before bulk ones, and among equals each in turn. So a full regeneration delays a brush by one
 * block at most. And for a moment after any urgent batch, bulk work leaves half of the workers
 * idle, so that the next dab finds a core for its commit, its bins and its replies. Lowering the
 * bulk threads' priority would do that too, but would let any other busy program starve them. */
#ifndef SPX_SERVICE_WORKERS_H
#define SPX_SERVICE_WORKERS_H

#include "core/base/error.h"
#include "core/base/memory.h"

/* That moment. It is longer than the time between the pieces of a stroke. */
#define SPX_YIELD_S 0.25

typedef struct spx_workers spx_workers;

spx_err spx_workers_start(int count, spx_workers **out, spx_problem *problem);

/* No batch may be running. Takes NULL. */
void spx_workers_stop(spx_workers *workers);

int spx_workers_count(const spx_workers *workers);

/* On whose behalf work is done. */
typedef struct spx_job_options {
    bool is_bulk;
    const atomic_bool *is_cancelled; /* or NULL */
    spx_problem *problem;
    double most_instances; /* past which a fetch fails with SPX_ERR_OVERLOADED; 0 for any */
} spx_job_options;

/* Runs on a worker, beside other items of its batch, with a problem of its own. It may not start a
 * batch. */
typedef spx_err (*spx_work)(void *user, size_t item, spx_problem *problem);

/* Waits for all `count` items. After a failure or a cancellation, no more are started. */
spx_err spx_workers_run(spx_workers *workers, spx_job_options job, size_t count, spx_work work,
                        void *user);

#endif
