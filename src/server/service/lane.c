#include "server/service/lane.h"

#include <pthread.h>

/* Zeroed is empty. */
typedef struct line {
    spx_task *first, *last;
    size_t count;
} line;

struct spx_lane {
    spx_lane_def def;
    pthread_mutex_t lock;
    pthread_cond_t has_task;
    line ready;
    struct party {
        size_t admitted; /* running or ready */
        line aside;
    } parties[UINT8_MAX + 1];
    size_t running, waiting; /* which counts those aside */
    size_t idle, count;      /* threads */
    bool is_stopping;
    pthread_t threads[];
};

static void push(line *l, spx_task *task) {
    *(l->count++ ? &l->last->next : &l->first) = task;
    l->last = task;
}

static spx_task *pop(line *l) {
    spx_task *task = l->first;
    l->first = --l->count ? task->next : NULL;
    return task;
}

spx_lane *spx_lane_new(spx_lane_def def) {
    spx_lane *lane = spx_alloc(1, sizeof *lane + def.max_threads * sizeof(pthread_t));
    if (lane) {
        pthread_mutex_init(&lane->lock, NULL);
        pthread_cond_init(&lane->has_task, NULL);
        lane->def = def;
    }
    return lane;
}

static void *run_thread(void *argument) {
    spx_lane *lane = argument;
    pthread_mutex_lock(&lane->lock);
    while (lane->ready.count || !lane->is_stopping) {
        if (!lane->ready.count) {
            lane->idle++;
            pthread_cond_wait(&lane->has_task, &lane->lock);
            lane->idle--;
            continue;
        }
        spx_task *task = pop(&lane->ready);
        struct party *party = &lane->parties[task->party]; /* running a task may free it */
        lane->waiting--;
        lane->running++;
        pthread_mutex_unlock(&lane->lock);
        task->run(task);
        pthread_mutex_lock(&lane->lock);
        lane->running--;
        if (party->aside.count) {
            push(&lane->ready, pop(&party->aside));
        } else {
            party->admitted--;
        }
    }
    pthread_mutex_unlock(&lane->lock);
    return NULL;
}

spx_err spx_lane_submit(spx_lane *lane, spx_task *task, spx_problem *problem) {
    pthread_mutex_lock(&lane->lock);
    struct party *party = &lane->parties[task->party];
    bool is_admitted = !lane->def.party_threads || party->admitted < lane->def.party_threads;
    if (is_admitted && lane->ready.count >= lane->idle && lane->count < lane->def.max_threads) {
        lane->count += pthread_create(&lane->threads[lane->count], NULL, run_thread, lane) == 0;
    }
    line *l = is_admitted ? &lane->ready : &party->aside;
    bool is_taken = lane->count > 0 && l->count < lane->def.max_waiting;
    if (is_taken) {
        push(l, task);
        party->admitted += is_admitted;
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
