#include "server/service/request_pool.h"

#include "platform/libuv.h"

/* Zeroed is empty. */
typedef struct task_queue {
    spx_task *first, *last;
    size_t count;
} task_queue;

struct spx_request_pool {
    spx_request_pool_def def;
    uv_mutex_t lock;
    uv_cond_t has_task;
    task_queue ready;
    struct party {
        size_t admitted;      /* running or ready */
        task_queue held_back; /* past the party's share of threads */
    } parties[UINT8_MAX + 1];
    size_t running, waiting; /* tasks; those held back count as waiting */
    size_t idle, count;      /* threads */
    bool is_stopping;
    uv_thread_t threads[];
};

static void push(task_queue *queue, spx_task *task) {
    *(queue->count++ ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static spx_task *pop(task_queue *queue) {
    spx_task *task = queue->first;
    queue->first = --queue->count ? task->next : NULL;
    return task;
}

spx_request_pool *spx_request_pool_new(spx_request_pool_def def) {
    spx_request_pool *pool = spx_alloc(1, sizeof *pool + def.max_threads * sizeof(uv_thread_t));
    if (pool) {
        uv_mutex_init(&pool->lock);
        uv_cond_init(&pool->has_task);
        pool->def = def;
    }
    return pool;
}

static void run_thread(void *argument) {
    spx_request_pool *pool = argument;
    uv_mutex_lock(&pool->lock);
    while (pool->ready.count || !pool->is_stopping) {
        if (!pool->ready.count) {
            pool->idle++;
            uv_cond_wait(&pool->has_task, &pool->lock);
            pool->idle--;
            continue;
        }
        spx_task *task = pop(&pool->ready);
        struct party *party = &pool->parties[task->party]; /* running a task may free it */
        pool->waiting--;
        pool->running++;
        uv_mutex_unlock(&pool->lock);
        task->run(task);
        uv_mutex_lock(&pool->lock);
        pool->running--;
        if (party->held_back.count) {
            push(&pool->ready, pop(&party->held_back));
        } else {
            party->admitted--;
        }
    }
    uv_mutex_unlock(&pool->lock);
}

spx_err spx_request_pool_submit(spx_request_pool *pool, spx_task *task, spx_problem *problem) {
    uv_mutex_lock(&pool->lock);
    struct party *party = &pool->parties[task->party];
    bool is_admitted = !pool->def.party_threads || party->admitted < pool->def.party_threads;
    if (is_admitted && pool->ready.count >= pool->idle && pool->count < pool->def.max_threads) {
        pool->count += uv_thread_create(&pool->threads[pool->count], run_thread, pool) == 0;
    }
    task_queue *queue = is_admitted ? &pool->ready : &party->held_back;
    bool is_taken = pool->count > 0 && queue->count < pool->def.max_waiting;
    if (is_taken) {
        push(queue, task);
        party->admitted += is_admitted;
        pool->waiting++;
        uv_cond_signal(&pool->has_task);
    }
    uv_mutex_unlock(&pool->lock);
    return is_taken ? SPX_OK
                    : SPX_FAIL(problem, OVERLOADED,
                               "Too many requests like this are waiting. Retry shortly.");
}

spx_request_pool_load spx_request_pool_load_now(spx_request_pool *pool) {
    uv_mutex_lock(&pool->lock);
    spx_request_pool_load load = {pool->running, pool->waiting};
    uv_mutex_unlock(&pool->lock);
    return load;
}

void spx_request_pool_free(spx_request_pool *pool) {
    if (!pool) {
        return;
    }
    uv_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    uv_cond_broadcast(&pool->has_task);
    uv_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->count; i++) {
        uv_thread_join(&pool->threads[i]);
    }
    uv_cond_destroy(&pool->has_task);
    uv_mutex_destroy(&pool->lock);
    spx_free(pool);
}
