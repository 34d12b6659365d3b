/* What one request may go on using: time, until it is cancelled, and memory, out of a budget that
 * it shares. Long work checks it as it goes, and takes from it before it allocates much.
 *
 * Memory is only counted here, by estimate, and is held until the request ends. Any thread may
 * check and take. A NULL work budget allows all. */
#ifndef SPX_BASE_WORK_BUDGET_H
#define SPX_BASE_WORK_BUDGET_H

#include "core/base/error.h"
#include "core/base/memory.h"

typedef struct spx_work_budget {
    const atomic_bool *is_cancelled;
    atomic_size_t *budget_bytes; /* taken by all who share it; NULL for no budget */
    size_t most_bytes;           /* for this request alone; 0 for as much as the budget gives */
    atomic_size_t taken_bytes;
} spx_work_budget;

/* Fails with SPX_ERR_CANCELLED. */
spx_err spx_work_budget_check(const spx_work_budget *budget, spx_problem *problem);

/* Fails with SPX_ERR_OVERLOADED once the limit work_budget_bytes is taken. But a small request
 * never does, and nor does one that has the budget nearly to itself, so a retry can succeed. */
spx_err spx_work_budget_take(spx_work_budget *budget, size_t bytes, spx_problem *problem);

/* Gives back all that it took. */
void spx_work_budget_end(spx_work_budget *budget);

#endif
