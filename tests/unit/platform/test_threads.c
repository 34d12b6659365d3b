#include <stdatomic.h>

#include "../harness.h"
#include "platform/tasks.h"
#include "platform/threads.h"

static atomic_int runs, tasks_done;

static void count_run(void) {
    runs++;
}

/* It needs more stack than Windows gives unasked. */
static void run_task(void *has_run) {
    volatile char large[3 << 20];
    large[0] = 1;
    spx_run_once(count_run, has_run);
    tasks_done += large[0];
}

TEST(every_task_runs_with_a_large_stack_and_one_runs_what_is_to_run_once) {
    spx_tasks *tasks;
    spx_problem problem = {0};
    bool has_run = false;
    assert_ok(spx_tasks_start(&(spx_tasks_def){.width = 4}, &tasks, &problem), &problem);
    for (int i = 0; i < 100; i++) {
        ck_assert(spx_tasks_submit(tasks, run_task, &has_run));
    }
    spx_tasks_stop(tasks);
    ck_assert_int_eq(tasks_done, 100);
    ck_assert_int_eq(runs, 1);
}
