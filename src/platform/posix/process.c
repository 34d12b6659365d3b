#include "platform/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>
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

/* ---- Descriptors ---- */

void spx_process_fill_standard_descriptors(void) {
    int file;
    do {
        file = open("/dev/null", O_RDWR);
    } while (file >= 0 && file <= STDERR_FILENO);
    if (file >= 0) {
        close(file);
    }
}

size_t spx_process_descriptor_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (size_t)limit.rlim_cur : SIZE_MAX;
}

size_t spx_process_raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
    return spx_process_descriptor_limit();
}

/* Not a spx_listing, which would copy and sort the name of every connection's descriptor. */
int spx_process_count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        return -1;
    }
    int count = -1; /* for the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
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
