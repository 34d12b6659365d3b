/* The part of platform/process.h that is the same on every system. */
#include "platform/process.h"

#include <stdio.h>
#include <uv.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

bool spx_process_user_name(char *out, size_t capacity) {
    uv_passwd_t user;
    if (uv_os_get_passwd(&user) != 0) {
        return false;
    }
    bool fits = (size_t)snprintf(out, capacity, "%s", user.username) < capacity;
    uv_os_free_passwd(&user);
    return fits;
}

static double seconds_of(uv_timeval_t time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

double spx_process_cpu_s(void) {
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    return seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
}

/* ---- The heap ---- */

void spx_process_keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
#endif
}

void spx_process_return_freed_memory(size_t freed_bytes) {
    if (freed_bytes > 64 << 20) {
#ifdef __GLIBC__
        malloc_trim(0);
#endif
    }
}
