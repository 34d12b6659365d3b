/* Makes the daemon's allocations fail on demand, through heap_gate.h.
 *
 * A test arms it, makes a request, and repeats that until no allocation fails. Each run fails the
 * first allocation that has not failed before. One is known by its place, which is our own part of
 * its call stack, and by how often the run has been there. Plain counting would skip some, since
 * threads race and a run that fails still leaves statements prepared and tiles cached.
 *
 * The test and the program share the file that SPINIFEX_HEAP_PLAN names, so what has failed is
 * remembered across restarts. tests/api/lib/heap.js is the other side. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/hash.h"
#include "heap_gate.h"

enum { MAX_FRAMES = 59, MAX_PLACES = 1 << 16 };

typedef enum mode { AMPLE, FAILS_ONCE, FAILS_FROM_THEN_ON } mode;

typedef struct place {
    uint64_t hash;          /* 0 in a free slot */
    uint32_t run, visits;   /* the last run that came here, and how often it has */
    uint32_t visit_to_fail; /* from 0 */
} place;

typedef struct plan {
    /* The test writes these, and `mode` last. */
    _Atomic uint32_t mode;
    uint32_t run;
    uint32_t stride; /* after visit n fails, visit n * stride + 1 is next: 1 takes them all */
    uint32_t depth;  /* how many of the innermost calls tell places apart */

    _Atomic uint32_t failed_run; /* the last in which an allocation failed */
    uint32_t stack[MAX_FRAMES];  /* of that one, as offsets in the program; a 0 ends it */
    place places[MAX_PLACES];
} plan;

/* From the linker. NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern const char __executable_start[], etext[];

static plan *shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Whether the caller would end the process, whatever we did. libuv does if it cannot grow its table
 * of descriptors, and a sanitizer does if it cannot ask where a new thread's stack is. */
static bool is_vital(const void *caller, bool is_resize, void *const *frames, int count) {
    Dl_info info;
    if (is_resize && dladdr(caller, &info) && strstr(info.dli_fname, "/libuv.")) {
        return true;
    }
    static const char *asker;
    asker = asker ? asker : dlsym(RTLD_NEXT, "pthread_getattr_np");
    for (int i = 0; i < count; i++) {
        if ((uintptr_t)frames[i] - (uintptr_t)asker < 4096 && dladdr(frames[i], &info) &&
            info.dli_saddr == asker) {
            return true;
        }
    }
    return false;
}

static place *place_of(const uint32_t stack[MAX_FRAMES]) {
    size_t depth = shared->depth < MAX_FRAMES ? shared->depth : MAX_FRAMES;
    uint64_t hash = spx_digest_bytes(stack, depth * sizeof *stack).low | 1;
    for (size_t i = 0; i < MAX_PLACES; i++) {
        place *p = &shared->places[((hash >> 1) + i) % MAX_PLACES];
        if (!p->hash || p->hash == hash) {
            p->hash = hash;
            return p;
        }
    }
    abort();
}

/* `frames` start with the caller of the allocator. */
static bool is_due(void *const *frames, int count) {
    uint32_t stack[MAX_FRAMES] = {0};
    for (int i = 0, depth = 0; i < count; i++) {
        uintptr_t offset = (uintptr_t)frames[i] - (uintptr_t)__executable_start;
        if (offset < (uintptr_t)etext - (uintptr_t)__executable_start) {
            stack[depth++] = (uint32_t)offset - 1; /* in the call, not after it */
        }
    }
    place *p = place_of(stack);
    p->visits = p->run == shared->run ? p->visits + 1 : 1;
    p->run = shared->run;
    if (p->visits <= p->visit_to_fail) {
        return false;
    }
    p->visit_to_fail = p->visit_to_fail * shared->stride + 1;
    memcpy(shared->stack, stack, sizeof stack);
    shared->failed_run = shared->run;
    return true;
}

static bool fails(const void *caller, bool is_resize) {
    static _Thread_local bool is_deciding;
    if (is_deciding || shared->mode == AMPLE ||
        (shared->mode == FAILS_ONCE && shared->failed_run == shared->run)) {
        return false;
    }
    is_deciding = true;
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    int first = 0;
    while (first < count && frames[first] != caller) {
        first++;
    }
    pthread_mutex_lock(&lock);
    bool verdict = !is_vital(caller, is_resize, frames, count) &&
                   (shared->failed_run == shared->run ? shared->mode == FAILS_FROM_THEN_ON
                                                      : is_due(frames + first, count - first));
    pthread_mutex_unlock(&lock);
    is_deciding = false;
    return verdict;
}

__attribute__((constructor)) static void open_plan(void) {
    const char *path = getenv("SPINIFEX_HEAP_PLAN");
    int file = path ? open(path, O_RDWR) : -1;
    void *map = file < 0 || ftruncate(file, sizeof *shared) != 0
                    ? MAP_FAILED
                    : mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (map == MAP_FAILED) {
        abort();
    }
    close(file);
    backtrace((void *[1]){0}, 1); /* its first call loads the unwinder, which allocates */
    shared = map;
    heap_refuses = fails;
}
