/* How a world shares its work out. The program supplies the threads. */
#ifndef SPX_WORLD_RUNNER_H
#define SPX_WORLD_RUNNER_H

#include "core/base/error.h"
#include "core/base/memory.h"

/* On whose behalf work is done. */
typedef struct spx_job_options {
    bool is_bulk;                    /* nobody is watching for it, so other work goes first */
    const atomic_bool *is_cancelled; /* or NULL */
    spx_problem *problem;
    double most_instances; /* past which a fetch fails with SPX_ERR_OVERLOADED; 0 for any */
} spx_job_options;

/* Runs on a worker, beside other items of its batch, with a problem of its own. It may not start a
 * batch. */
typedef spx_err (*spx_work)(void *user, size_t item, spx_problem *problem);

typedef struct spx_runner {
    void *user;
    int width; /* how many items it runs at once */

    /* Waits for all `count` items of a batch. After a failure or a cancellation, it starts no more,
     * and the job's problem says why. */
    spx_err (*run)(void *user, spx_job_options job, size_t count, spx_work work, void *work_user);
} spx_runner;

#endif
