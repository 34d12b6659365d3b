#include "platform/library_thread.h"

#include <signal.h>

#include "core/base/memory.h"

bool spx_library_thread_start(pthread_t *out, void *(*run)(void *user), void *user) {
    static const int crashes[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < SPX_COUNT(crashes); i++) {
        sigdelset(&blocked, crashes[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(out, NULL, run, user);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error == 0;
}
