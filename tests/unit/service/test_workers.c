/* Items wait at a gate, so that the test decides when each ends. */
#include <pthread.h>
#include <time.h>

#include "../harness.h"
#include "server/service/clock.h"
#include "server/service/workers.h"

enum { WORKERS = 4, ITEMS = 1000 };

typedef struct gate {
    spx_workers *workers;
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    size_t started, let_through;
} gate;

static spx_err wait_at_gate(void *user, size_t item, spx_problem *problem) {
    (void)problem;
    gate *g = user;
    pthread_mutex_lock(&g->lock);
    g->started++;
    pthread_cond_broadcast(&g->has_changed);
    while (item >= g->let_through) {
        pthread_cond_wait(&g->has_changed, &g->lock);
    }
    pthread_mutex_unlock(&g->lock);
    return SPX_OK;
}

static void *run_bulk(void *user) {
    gate *g = user;
    spx_job_options job = {.is_bulk = true, .problem = &(spx_problem){0}};
    spx_workers_runner(g->workers).run(g->workers, job, ITEMS, wait_at_gate, g);
    return NULL;
}

/* Lets the first `count` items end, waits until `started` have begun, and gives how many have. */
static size_t let_through(gate *g, size_t count, size_t started) {
    pthread_mutex_lock(&g->lock);
    g->let_through = count;
    pthread_cond_broadcast(&g->has_changed);
    while (g->started < started) {
        pthread_cond_wait(&g->has_changed, &g->lock);
    }
    started = g->started;
    pthread_mutex_unlock(&g->lock);
    return started;
}

static spx_err do_nothing(void *user, size_t item, spx_problem *problem) {
    (void)user, (void)item, (void)problem;
    return SPX_OK;
}

static void pause_for(double seconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

/* False if this thread was held up for so long that bulk work had the right to every worker. */
static bool try_bulk_after_urgent(void) {
    gate g = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};
    spx_problem problem = {0};
    assert_ok(spx_workers_start(WORKERS, &g.workers, &problem), &problem);
    double start_s = spx_steady_s();
    spx_workers_runner(g.workers).run(g.workers, (spx_job_options){.problem = &problem}, 1,
                                      do_nothing, NULL);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_bulk, &g), 0);
    let_through(&g, 0, WORKERS / 2);
    pause_for(0.02); /* for any other worker to start one too */
    size_t started = let_through(&g, 0, 0);
    bool is_in_time = spx_steady_s() - start_s < SPX_YIELD_S;
    if (is_in_time) {
        ck_assert_uint_eq(started, WORKERS / 2);
        /* No bulk item can end, so this needs a worker that was kept free. */
        spx_workers_runner(g.workers).run(g.workers, (spx_job_options){.problem = &problem}, 1,
                                          do_nothing, NULL);
        /* Once urgent work has stopped coming, the end of any item brings back every worker. */
        pause_for(SPX_YIELD_S + 0.01);
        ck_assert_uint_eq(let_through(&g, 1, 1 + WORKERS), 1 + WORKERS);
    }
    let_through(&g, ITEMS, ITEMS);
    pthread_join(thread, NULL);
    spx_workers_stop(g.workers);
    return is_in_time;
}

TEST(bulk_work_keeps_to_half_of_the_workers_while_urgent_work_comes) {
    while (!try_bulk_after_urgent()) {
    }
}
END_TEST
