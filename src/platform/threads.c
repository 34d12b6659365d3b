#include "platform/threads.h"

#include "core/base/memory.h"

#ifdef _WIN32
#include <process.h>
#include <windows.h>

/* As on Linux. Otherwise a thread would get what the program asks for, which is often 1 MB. */
enum { THREAD_STACK_BYTES = 8 << 20 };

typedef struct system_lock {
    SRWLOCK mutex;
    CONDITION_VARIABLE condition;
} system_lock;

static void *create_lock(void) {
    system_lock *made = spx_alloc(1, sizeof *made);
    if (made) {
        InitializeSRWLock(&made->mutex);
        InitializeConditionVariable(&made->condition);
    }
    return made;
}

static void destroy_lock(void *lock) {
    spx_free(lock);
}

static void take_lock(void *lock) {
    AcquireSRWLockExclusive(&((system_lock *)lock)->mutex);
}

static void release_lock(void *lock) {
    ReleaseSRWLockExclusive(&((system_lock *)lock)->mutex);
}

static void wait_on(void *lock) {
    system_lock *self = lock;
    SleepConditionVariableSRW(&self->condition, &self->mutex, INFINITE, 0);
}

static void wake_all(void *lock) {
    WakeAllConditionVariable(&((system_lock *)lock)->condition);
}

int spx_core_count(void) {
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return (int)info.dwNumberOfProcessors;
}

void spx_run_once(void (*run)(void), bool *has_run) {
    static SRWLOCK lock = SRWLOCK_INIT;
    AcquireSRWLockExclusive(&lock);
    if (!*has_run) {
        run();
        *has_run = true;
    }
    ReleaseSRWLockExclusive(&lock);
}

struct spx_thread_handle {
    HANDLE id;
    void (*run)(void *user);
    void *user;
};

static unsigned __stdcall enter(void *argument) {
    const spx_thread_handle *thread = argument;
    thread->run(thread->user);
    return 0;
}

static bool launch_thread(spx_thread_handle *thread) {
    thread->id = (HANDLE)_beginthreadex(NULL, THREAD_STACK_BYTES, enter, thread,
                                        STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->id != NULL;
}

static void await_thread(spx_thread_handle *thread) {
    WaitForSingleObject(thread->id, INFINITE);
    CloseHandle(thread->id);
}

#else
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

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

int spx_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

void spx_run_once(void (*run)(void), bool *has_run) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!*has_run) {
        run();
        *has_run = true;
    }
    pthread_mutex_unlock(&lock);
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

static bool launch_thread(spx_thread_handle *thread) {
    sigset_t all, previous;
    sigfillset(&all);
    const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (size_t i = 0; i < SPX_COUNT(crashes); i++) {
        sigdelset(&all, crashes[i]);
    }
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(&thread->id, NULL, enter, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error == 0;
}

static void await_thread(spx_thread_handle *thread) {
    pthread_join(thread->id, NULL);
}
#endif

const spx_locking spx_system_locking = {create_lock,  destroy_lock, take_lock,
                                        release_lock, wait_on,      wake_all};

spx_thread_handle *spx_thread_start(void (*run)(void *user), void *user) {
    spx_thread_handle *thread = spx_alloc(1, sizeof *thread);
    if (!thread) {
        return NULL;
    }
    *thread = (spx_thread_handle){.run = run, .user = user};
    if (!launch_thread(thread)) {
        spx_free(thread);
        return NULL;
    }
    return thread;
}

void spx_thread_join(spx_thread_handle *thread) {
    await_thread(thread);
    spx_free(thread);
}
