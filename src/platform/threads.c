#include "platform/threads.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "core/base/memory.h"

typedef struct system_lock {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} system_lock;

static void *create_lock(void) {
    system_lock *made = spx_alloc(1, sizeof *made);
    if (made) {
        pthread_mutex_init(&made->mutex, NULL);
        pthread_cond_init(&made->condition, NULL);
    }
    return made;
}

static void destroy_lock(void *lock) {
    system_lock *self = lock;
    pthread_cond_destroy(&self->condition);
    pthread_mutex_destroy(&self->mutex);
    spx_free(self);
}

static void take_lock(void *lock) {
    pthread_mutex_lock(&((system_lock *)lock)->mutex);
}

static void release_lock(void *lock) {
    pthread_mutex_unlock(&((system_lock *)lock)->mutex);
}

static void wait_on(void *lock) {
    system_lock *self = lock;
    pthread_cond_wait(&self->condition, &self->mutex);
}

static void wake_all(void *lock) {
    pthread_cond_broadcast(&((system_lock *)lock)->condition);
}

const spx_locking spx_system_locking = {create_lock,  destroy_lock, take_lock,
                                        release_lock, wait_on,      wake_all};

int spx_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

struct spx_thread_handle {
    pthread_t id;
    void (*run)(void *user);
    void *user;
};

static void *enter(void *argument) {
    const spx_thread_handle *thread = argument;
    thread->run(thread->user);
    return NULL;
}

spx_thread_handle *spx_thread_start(void (*run)(void *user), void *user) {
    spx_thread_handle *thread = spx_alloc(1, sizeof *thread);
    if (!thread) {
        return NULL;
    }
    *thread = (spx_thread_handle){.run = run, .user = user};
    sigset_t all, previous;
    sigfillset(&all);
    const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (size_t i = 0; i < SPX_COUNT(crashes); i++) {
        sigdelset(&all, crashes[i]);
    }
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(&thread->id, NULL, enter, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error) {
        spx_free(thread);
        return NULL;
    }
    return thread;
}

void spx_thread_join(spx_thread_handle *thread) {
    pthread_join(thread->id, NULL);
    spx_free(thread);
}
