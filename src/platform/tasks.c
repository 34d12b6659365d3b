#include "platform/tasks.h"

#include "core/base/work_budget.h"
#include "platform/threads.h"

static const spx_locking *const locks = &spx_system_locking;

typedef struct task {
    spx_tasks *tasks;
    void (*run)(void *argument);
    void *argument;
    struct task *next;
} task;

struct spx_tasks {
    spx_tasks_def def;
    void *lock;          /* over the rest, and over every batch */
    task *first, **last; /* those that wait for one of its own threads */
    size_t unfinished;
    bool is_stopping;
    int thread_count;
    spx_thread_handle *threads[];
};

static void run_task(void *argument) {
    task *t = argument;
    spx_tasks *tasks = t->tasks;
    t->run(t->argument);
    spx_free(t);
    locks->lock(tasks->lock);
    if (--tasks->unfinished == 0 && tasks->is_stopping) {
        locks->wake_all(tasks->lock);
    }
    locks->unlock(tasks->lock);
}

static void serve_queue(void *user) {
    spx_tasks *tasks = user;
    locks->lock(tasks->lock);
    while (!tasks->is_stopping || tasks->unfinished) {
        task *t = tasks->first;
        if (!t) {
            locks->wait(tasks->lock);
            continue;
        }
        tasks->first = t->next;
        tasks->last = t->next ? tasks->last : &tasks->first;
        locks->unlock(tasks->lock);
        run_task(t);
        locks->lock(tasks->lock);
    }
    locks->unlock(tasks->lock);
}

bool spx_tasks_submit(spx_tasks *tasks, void (*run)(void *argument), void *argument) {
    task *t = spx_alloc(1, sizeof *t);
    if (!t) {
        return false;
    }
    *t = (task){tasks, run, argument, NULL};
    locks->lock(tasks->lock);
    tasks->unfinished++;
    if (!tasks->def.run_task) {
        *tasks->last = t;
        tasks->last = &t->next;
        locks->wake_all(tasks->lock);
    }
    locks->unlock(tasks->lock);
    if (tasks->def.run_task) {
        tasks->def.run_task(tasks->def.user, run_task, t);
    }
    return true;
}

spx_err spx_tasks_start(const spx_tasks_def *def, spx_tasks **out, spx_problem *problem) {
    int count = def->run_task ? 0 : def->width;
    spx_tasks *tasks = spx_alloc(1, sizeof *tasks + (size_t)count * sizeof(spx_thread_handle *));
    if (!tasks || !(tasks->lock = locks->create())) {
        spx_free(tasks);
        return spx_no_memory(problem);
    }
    tasks->def = *def;
    tasks->last = &tasks->first;
    for (; tasks->thread_count < count; tasks->thread_count++) {
        tasks->threads[tasks->thread_count] = spx_thread_start(serve_queue, tasks);
        if (!tasks->threads[tasks->thread_count]) {
            spx_tasks_stop(tasks);
            return SPX_FAIL(problem, SYSTEM, "Cannot start %d threads. Ask for fewer.", count);
        }
    }
    *out = tasks;
    return SPX_OK;
}

void spx_tasks_stop(spx_tasks *tasks) {
    if (!tasks) {
        return;
    }
    locks->lock(tasks->lock);
    tasks->is_stopping = true;
    locks->wake_all(tasks->lock);
    while (tasks->unfinished) {
        locks->wait(tasks->lock);
    }
    locks->unlock(tasks->lock);
    for (int i = 0; i < tasks->thread_count; i++) {
        spx_thread_join(tasks->threads[i]);
    }
    locks->destroy(tasks->lock);
    spx_free(tasks);
}

/* Shared, since a helper may begin after the batch has ended. It then finds no item to take. */
typedef struct batch {
    spx_shared shared;
    spx_tasks *tasks;
    spx_job_options job;
    spx_work work;
    void *user;
    size_t count, started, running;
} batch;

static void take_items(batch *b) {
    locks->lock(b->tasks->lock);
    while (b->started < b->count) {
        size_t item = b->started++;
        b->running++;
        locks->unlock(b->tasks->lock);
        spx_problem problem = {0};
        if (!spx_work_budget_check(&(spx_work_budget){.is_cancelled = b->job.is_cancelled},
                                   &problem)) {
            b->work(b->user, item, &problem);
        }
        locks->lock(b->tasks->lock);
        if (problem.code && !b->job.problem->code) {
            *b->job.problem = problem;
            b->started = b->count;
        }
        if (--b->running == 0 && b->started == b->count) {
            locks->wake_all(b->tasks->lock);
        }
    }
    locks->unlock(b->tasks->lock);
}

static void help(void *argument) {
    take_items(argument);
    spx_release(argument);
}

static spx_err run_batch(void *self, spx_job_options job, size_t count, spx_work work, void *user) {
    spx_tasks *tasks = self;
    SPX_TRY(job.problem->code);
    batch *b = spx_shared_new(sizeof *b, NULL);
    if (!b) {
        return spx_no_memory(job.problem);
    }
    b->tasks = tasks;
    b->job = job;
    b->work = work;
    b->user = user;
    b->count = count;
    for (size_t i = 1; i < count && i < (size_t)tasks->def.width; i++) {
        if (!spx_tasks_submit(tasks, help, spx_retain(b))) {
            spx_release(b);
        }
    }
    take_items(b);
    locks->lock(tasks->lock);
    while (b->running) {
        locks->wait(tasks->lock);
    }
    locks->unlock(tasks->lock);
    spx_release(b);
    return job.problem->code;
}

spx_runner spx_tasks_runner(spx_tasks *tasks) {
    return (spx_runner){tasks, tasks->def.width, run_batch};
}
