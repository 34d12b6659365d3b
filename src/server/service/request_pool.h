/* Threads on which requests of one kind may wait: for the disk, for a scene's edit queue, or for
 * the workers. They let a handler be straight-line code that never blocks the event loop. Each kind
 * has its own pool, so many of one kind cannot hold up another. Threads start as they are
 * needed. */
#ifndef SPX_SERVICE_REQUEST_POOL_H
#define SPX_SERVICE_REQUEST_POOL_H

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/memory.h"

typedef struct spx_request_pool spx_request_pool;

/* The caller owns it, usually as a member of the request, and `run` may free it. */
typedef struct spx_task {
    void (*run)(struct spx_task *task);
    uint8_t party; /* shared by tasks that may all wait for one thing, such as a scene */
    struct spx_task *next;
} spx_task;

typedef struct spx_request_pool_def {
    size_t max_threads, max_waiting;
    size_t party_threads; /* the most that one party may have at once; 0 for no limit */
} spx_request_pool_def;

/* NULL when memory is short. */
spx_request_pool *spx_request_pool_new(spx_request_pool_def def);

/* Waits until every task has run. Takes NULL. */
void spx_request_pool_free(spx_request_pool *pool);

/* A party's tasks start in order. Fails with SPX_ERR_OVERLOADED when too many wait. */
spx_err spx_request_pool_submit(spx_request_pool *pool, spx_task *task, spx_problem *problem);

typedef struct spx_request_pool_load {
    size_t running, waiting; /* tasks */
} spx_request_pool_load;

spx_request_pool_load spx_request_pool_load_now(spx_request_pool *pool);

#endif
