/* Threads for requests of one sort to wait on: for the disk, for a scene's edit queue, or for the
 * workers. They let a handler be straight-line code that never blocks the loop. Each sort has its
 * own lane, so a crowd of one cannot hold up another. Threads start as they are needed. */
#ifndef SPX_SERVICE_LANE_H
#define SPX_SERVICE_LANE_H

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/memory.h"

typedef struct spx_lane spx_lane;

/* The caller's, and part of what it is for. */
typedef struct spx_task {
    void (*run)(struct spx_task *task);
    uint8_t party; /* tasks that may all end up waiting for one thing */
    struct spx_task *next;
} spx_task;

typedef struct spx_lane_def {
    size_t max_threads, max_waiting;
    size_t party_threads; /* one party takes no more, and the rest of it waits aside; 0 for any */
} spx_lane_def;

/* NULL when memory is short. */
spx_lane *spx_lane_new(spx_lane_def def);

/* Runs what is waiting first. Takes NULL. */
void spx_lane_free(spx_lane *lane);

/* A party's tasks start in order. Fails with SPX_ERR_OVERLOADED when too many wait. */
spx_err spx_lane_submit(spx_lane *lane, spx_task *task, spx_problem *problem);

typedef struct spx_lane_load {
    size_t running, waiting; /* tasks */
} spx_lane_load;

spx_lane_load spx_lane_load_now(spx_lane *lane);

#endif
