#include "service/lane.h"

#include <pthread.h>

struct spx_lane {
    pthread_mutex_t lock;
    pthread_cond_t has_task;
    spx_task *first, **end;
    size_t running, waiting, max_waiting;
    size_t idle, count, max_threads;
    bool is_stopping;
    pthread_t threads[];
};

spx_lane *spx_lane_new(size_t max_threads, size_t max_waiting) {
    spx_lane *lane = spx_alloc(1, sizeof *lane + max_threads * sizeof(pthread_t));
    if (lane) {
        pthread_mutex_init(&lane->lock, NULL);
        pthread_cond_init(&lane->has_task, NULL);
        lane->end = &lane->first;
        lane->max_threads = max_threads;
        lane->max_waiting = max_waiting;
    }
    return lane;
}

static void *run_thread(void *argument) {
    spx_lane *lane = argument;
    pthread_mutex_lock(&lane->lock);
    while (lane->first || !lane->is_stopping) {
        spx_task *task = lane->first;
        if (!task) {
            lane->idle++;
            pthread_cond_wait(&lane->has_task, &lane->lock);
            lane->idle--;
            continue;
        }
        lane->first = task->next;
        lane->end = lane->first ? lane->end : &lane->first;
        lane->waiting--;
        lane->running++;
        pthread_mutex_unlock(&lane->lock);
        task->run(task);
        pthread_mutex_lock(&lane->lock);
        lane->running--;
    }
    pthread_mutex_unlock(&lane->lock);
    return NULL;
}

spx_err spx_lane_submit(spx_lane *lane, spx_task *task, spx_problem *problem) {
    pthread_mutex_lock(&lane->lock);
    if (lane->waiting >= lane->idle && lane->count < lane->max_threads) {
        lane->count += pthread_create(&lane->threads[lane->count], NULL, run_thread, lane) == 0;
    }
    bool is_taken = lane->count > 0 && lane->waiting < lane->max_waiting;
    if (is_taken) {
        task->next = NULL;
        *lane->end = task;
        lane->end = &task->next;
        lane->waiting++;
        pthread_cond_signal(&lane->has_task);
    }
    pthread_mutex_unlock(&lane->lock);
    return is_taken ? SPX_OK
                    : SPX_FAIL(problem, OVERLOADED,
                               "Too many requests like this are waiting. Retry shortly.");
}

spx_lane_load spx_lane_load_now(spx_lane *lane) {
    pthread_mutex_lock(&lane->lock);
    spx_lane_load load = {lane->running, lane->waiting};
    pthread_mutex_unlock(&lane->lock);
    return load;
}

void spx_lane_free(spx_lane *lane) {
    if (!lane) {
        return;
    }
    pthread_mutex_lock(&lane->lock);
    lane->is_stopping = true;
    pthread_cond_broadcast(&lane->has_task);
    pthread_mutex_unlock(&lane->lock);
    for (size_t i = 0; i < lane->count; i++) {
        pthread_join(lane->threads[i], NULL);
    }
    pthread_cond_destroy(&lane->has_task);
    pthread_mutex_destroy(&lane->lock);
    spx_free(lane);
}
