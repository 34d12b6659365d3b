/* Tasks in the background, on threads of its own or through a program's job system, and the runner
 * that a world shares its work out with. No task ever waits for one that has not begun, so any job
 * system will do, even one that runs each task at once. */
#ifndef SPX_PLATFORM_TASKS_H
#define SPX_PLATFORM_TASKS_H

#include "core/world/runner.h"

typedef struct spx_tasks spx_tasks;

typedef struct spx_tasks_def {
    int width; /* how many may run at once */

    /* Has `task(argument)` run once, soon. Without it, `width` threads are started. */
    void (*run_task)(void *user, void (*task)(void *argument), void *argument);
    void *user;
} spx_tasks_def;

spx_err spx_tasks_start(const spx_tasks_def *def, spx_tasks **out, spx_problem *problem);

/* Waits for every task to end. Takes NULL. */
void spx_tasks_stop(spx_tasks *tasks);

/* From any thread. False when memory is short. */
bool spx_tasks_submit(spx_tasks *tasks, void (*run)(void *argument), void *argument);

/* Whoever runs a batch on it works on that batch too. */
spx_runner spx_tasks_runner(spx_tasks *tasks);

#endif
