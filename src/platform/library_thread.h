/* Threads that libspinifex starts inside someone else's program. */
#ifndef SPX_PLATFORM_LIBRARY_THREAD_H
#define SPX_PLATFORM_LIBRARY_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* The thread takes no signal, not even a closed socket's SIGPIPE, but a crash is still reported.
 * False if it cannot be started. */
bool spx_library_thread_start(pthread_t *out, void *(*run)(void *user), void *user);

#endif
