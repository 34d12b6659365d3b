/* Threads for requests of one sort to wait on: for the disk, for a scene's edit queue, or for the
 * workers. They let a handler be straight-line code that never blocks the loop. Each sort has its
 * own pool, so a crowd of one cannot hold up another. Threads start as they are needed. */
#ifndef SPX_SERVICE_REQUEST_POOL_H
#define SPX_SERVICE_REQUEST_POOL_H

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/memory.h"

typedef struct spx_request_pool spx_request_pool;

/* The caller's, and part of what it is for. */
typedef struct spx_task {
    void (*run)(struct spx_task *task);
    uint8_t party; /* tasks that may all end up waiting for one thing */
    struct spx_task *next;
} spx_task;

typedef struct spx_request_pool_def {
    size_t max_threads, max_waiting;
    size_t party_threads; /* one party takes no more, and the rest of it waits aside; 0 for any */
} spx_request_pool_def;

/* NULL when memory is short. */
spx_request_pool *spx_request_pool_new(spx_request_pool_def def);

/* Runs what is waiting first. Takes NULL. */
void spx_request_pool_free(spx_request_pool *pool);

/* A party's tasks start in order. Fails with SPX_ERR_OVERLOADED when too many wait. */
spx_err spx_request_pool_submit(spx_request_pool *pool, spx_task *task, spx_problem *problem);

typedef struct spx_request_pool_load {
    size_t running, waiting; /* tasks */
} spx_request_pool_load;

spx_request_pool_load spx_request_pool_load_now(spx_request_pool *pool);

#endif
