#include "server/service/workers.h"

#include <string.h>

#include "platform/libuv.h"
#include "server/metrics/meter.h"
#include "server/service/clock.h"

typedef struct batch {
    spx_job_options job;
    spx_work work;
    void *user;
    size_t count, started, running;
    uv_cond_t finished;
    struct batch *next;
} batch;

struct spx_workers {
    uv_mutex_t lock;
    uv_cond_t has_work;
    batch *queues[2]; /* urgent, then bulk: the batches with items yet to start */
    int bulk_running;
    double yields_until_s;
    bool is_stopping;
    int count;
    uv_thread_t threads[];
};

static void enqueue(spx_workers *workers, batch *b) {
    batch **link = &workers->queues[b->job.is_bulk];
    while (*link) {
        link = &(*link)->next;
    }
    *link = b;
    b->next = NULL;
}

/* Called and left with the lock held. */
static void work_on(spx_workers *workers, batch *b) {
    spx_problem problem = {0};
    if (b->job.is_cancelled && atomic_load(b->job.is_cancelled)) {
        spx_problem_set(b->job.problem, SPX_ERR_CANCELLED,
                        "The work was dropped, since its client left or the server is stopping.");
    }
    if (b->job.problem->code) {
        spx_meter_add(SPX_METER_WAITING_JOBS, -(int64_t)(b->count - b->started));
        b->started = b->count;
    } else {
        size_t item = b->started++;
        if (b->started < b->count) {
            enqueue(workers, b);
        }
        b->running++;
        uv_mutex_unlock(&workers->lock);
        spx_meter_add(SPX_METER_WAITING_JOBS, -1);
        double started_s = spx_steady_s();
        b->work(b->user, item, &problem);
        spx_meter_add(SPX_METER_WORK_NS, (int64_t)((spx_steady_s() - started_s) * 1e9));
        uv_mutex_lock(&workers->lock);
        b->running--;
    }
    if (problem.code && !b->job.problem->code) {
        *b->job.problem = problem;
    }
    if (b->started == b->count && b->running == 0) {
        uv_cond_signal(&b->finished);
    }
}

/* Takes it off its queue. NULL if there is none that may run now. */
static batch *choose(spx_workers *workers) {
    batch **queue = &workers->queues[0];
    if (!*queue &&
        (2 * workers->bulk_running < workers->count || spx_steady_s() > workers->yields_until_s)) {
        queue = &workers->queues[1];
    }
    batch *b = *queue;
    if (b) {
        *queue = b->next;
    }
    return b;
}

static void run_worker(void *argument) {
    spx_workers *workers = argument;
    uv_mutex_lock(&workers->lock);
    while (!workers->is_stopping) {
        batch *b = choose(workers);
        if (!b) {
            uv_cond_wait(&workers->has_work, &workers->lock);
            continue;
        }
        bool is_bulk = b->job.is_bulk;
        if (is_bulk && spx_steady_s() > workers->yields_until_s) {
            uv_cond_signal(&workers->has_work); /* to one that was yielding */
        }
        workers->bulk_running += is_bulk;
        work_on(workers, b);
        workers->bulk_running -= is_bulk;
    }
    uv_mutex_unlock(&workers->lock);
}

static spx_err run_batch(void *self, spx_job_options job, size_t count, spx_work work, void *user) {
    spx_workers *workers = self;
    batch b = {.job = job, .work = work, .user = user, .count = count};
    if (count == 0) {
        return job.problem->code;
    }
    uv_cond_init(&b.finished);
    spx_meter_add(SPX_METER_WAITING_JOBS, (int64_t)count);
    uv_mutex_lock(&workers->lock);
    enqueue(workers, &b);
    uv_cond_broadcast(&workers->has_work);
    while (b.started < b.count || b.running > 0) {
        uv_cond_wait(&b.finished, &workers->lock);
    }
    if (!job.is_bulk) {
        workers->yields_until_s = spx_steady_s() + SPX_YIELD_S;
    }
    uv_mutex_unlock(&workers->lock);
    uv_cond_destroy(&b.finished);
    return job.problem->code;
}

spx_runner spx_workers_runner(spx_workers *workers) {
    return (spx_runner){workers, workers->count, run_batch};
}

spx_err spx_workers_start(int count, spx_workers **out, spx_problem *problem) {
    spx_workers *workers = spx_alloc(1, sizeof *workers + (size_t)count * sizeof(uv_thread_t));
    if (!workers) {
        return spx_no_memory(problem);
    }
    uv_mutex_init(&workers->lock);
    uv_cond_init(&workers->has_work);
    int failure = 0;
    uv_mutex_lock(&workers->lock); /* those that have started read the count */
    while (workers->count < count && !failure) {
        failure = uv_thread_create(&workers->threads[workers->count], run_worker, workers);
        workers->count += !failure;
    }
    uv_mutex_unlock(&workers->lock);
    if (failure) {
        spx_workers_stop(workers);
        return SPX_FAIL(problem, SYSTEM, "Cannot start %d threads: %s. Give fewer --threads.",
                        count, uv_strerror(failure));
    }
    *out = workers;
    return SPX_OK;
}

void spx_workers_stop(spx_workers *workers) {
    if (!workers) {
        return;
    }
    uv_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    uv_cond_broadcast(&workers->has_work);
    uv_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->count; i++) {
        uv_thread_join(&workers->threads[i]);
    }
    uv_cond_destroy(&workers->has_work);
    uv_mutex_destroy(&workers->lock);
    spx_free(workers);
}
