/* What libspinifex needs of a system, from C11 alone: the single file has this under SPX_NO_SYSTEM.
 * It starts no thread and opens no file. Its locks spin, so a game's job system may still run its
 * tasks on several threads. The program must leave the locale as "C". */
#include <errno.h>

#include "core/base/memory.h"
#include "platform/c_locale.h"
#include "platform/threads.h"
#include "platform/whole_file.h"

static void *create_lock(void) {
    atomic_bool *is_held = spx_alloc(1, sizeof *is_held);
    if (is_held) {
        atomic_init(is_held, false);
    }
    return (void *)is_held;
}

static void take_lock(void *lock) {
    while (atomic_exchange_explicit((atomic_bool *)lock, true, memory_order_acquire)) {
    }
}

static void release_lock(void *lock) {
    atomic_store_explicit((atomic_bool *)lock, false, memory_order_release);
}

/* A wait may end for no reason, so this one only gives other threads a turn. */
static void wait_on(void *lock) {
    release_lock(lock);
    for (volatile int turn = 0; turn < 1000; turn++) {
    }
    take_lock(lock);
}

static void wake_all(void *lock) {
    (void)lock;
}

const spx_locking spx_system_locking = {create_lock,  spx_free, take_lock,
                                        release_lock, wait_on,  wake_all};

int spx_core_count(void) {
    return 1;
}

spx_thread_handle *spx_thread_start(void (*run)(void *user), void *user) {
    (void)run, (void)user;
    return NULL;
}

void spx_thread_join(spx_thread_handle *thread) {
    (void)thread;
}

spx_locale spx_locale_enter(void) {
    static char only;
    return &only;
}

void spx_locale_leave(spx_locale previous) {
    (void)previous;
}

bool spx_read_whole_file(const char *path, size_t most_bytes, spx_buffer *out) {
    (void)path, (void)most_bytes, (void)out;
    errno = ENOSYS;
    return false;
}

spx_errno_text spx_errno_describe(int number) {
    (void)number;
    return (spx_errno_text){"this build has no files"};
}
