/* Threads and their locks. They need no libuv, so libspinifex uses them too. */
#ifndef SPX_PLATFORM_THREADS_H
#define SPX_PLATFORM_THREADS_H

#include <stdbool.h>

#include "core/base/locking.h"

extern const spx_locking spx_system_locking;

/* At least 1. */
int spx_core_count(void);

/* Calls `run` unless *has_run, which it then sets. Other callers wait meanwhile. */
void spx_run_once(void (*run)(void), bool *has_run);

typedef struct spx_thread_handle spx_thread_handle;

/* NULL if it cannot be started. It takes no signal but a crash's, not even a closed socket's, so
 * the program's own threads go on getting those. */
spx_thread_handle *spx_thread_start(void (*run)(void *user), void *user);

/* Waits for it to end, and frees it. */
void spx_thread_join(spx_thread_handle *thread);

#endif
