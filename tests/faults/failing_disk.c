/* A library to preload into spinifexd: an SQLite VFS beneath the daemon's own, and stand-ins for
 * the calls that change a folder. It fails the calls that a plan names, and writes down the ones
 * that succeed, from which tests/api/lib/disk.js works out what a power cut would leave.
 *
 * SPINIFEX_DISK_PLAN names a file that holds a `plan`, and that the test may rewrite at any time.
 * SPINIFEX_DISK_TRACE names one to append to: for each call, "WHAT\tPATH\tOTHER
 * PATH\tNUMBER\tSIZE\n" and SIZE bytes. Either may be unset. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct plan {
    int32_t first, last; /* the calls to fail, counting from 1 */
    int32_t error;       /* their errno */
    _Atomic int32_t calls;
    int32_t first_was_write; /* rather than a sync, a rename or the like */
} plan;

static plan *the_plan;
static int trace = -1;

/* SQLite makes its syncs through the stand-ins, and they must not be counted twice. */
static _Thread_local bool is_in_vfs;

static bool fails(bool is_write) {
    int32_t number = the_plan && !is_in_vfs ? ++the_plan->calls : 0;
    if (!number || number < the_plan->first || number > the_plan->last) {
        return false;
    }
    if (number == the_plan->first) {
        the_plan->first_was_write = is_write;
    }
    errno = the_plan->error;
    return true;
}

/* Takes a call's result, which is 0 for success, and gives it back. */
static int note(int result, const char *what, const char *path, const char *other, int64_t number,
                struct iovec data) {
    if (result == 0 && trace >= 0 && path) {
        char head[8400];
        int size = snprintf(head, sizeof head, "%s\t%s\t%s\t%lld\t%zu\n", what, path, other,
                            (long long)number, data.iov_len);
        if (writev(trace, (struct iovec[]){{head, (size_t)size}, data}, 2) < 0) {
            abort();
        }
    }
    return result;
}

static const struct iovec no_data;

/* ---- The C library's calls ---- */

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static int note_sync(int result, int file) {
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return result == 0 && readlink(link, path, sizeof path - 1) > 0
               ? note(0, "sync", path, "", 0, no_data)
               : result;
}

int fsync(int fd) {
    return fails(false) ? -1 : note_sync(REAL(fsync)(fd), fd);
}

int fdatasync(int fildes) {
    return fails(false) ? -1 : note_sync(REAL(fdatasync)(fildes), fildes);
}

/* A rename within a folder takes no room. */
int rename(const char *old, const char *new) {
    if (the_plan && the_plan->error != ENOSPC && fails(false)) {
        return -1;
    }
    return note(REAL(rename)(old, new), "rename", old, new, 0, no_data);
}

int unlink(const char *name) {
    return note(REAL(unlink)(name), "unlink", name, "", 0, no_data);
}

int mkdir(const char *path, mode_t mode) {
    return note(REAL(mkdir)(path, mode), "mkdir", path, "", 0, no_data);
}

/* ---- The VFS ---- */

/* What a file's pMethods points to. It is kept after the system's own part of the file. */
typedef struct extras {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real;
    const char *path; /* NULL for a temporary file */
} extras;

static const extras *extras_of(const sqlite3_file *file) {
    return (const extras *)file->pMethods;
}

static int write_file(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    const extras *e = extras_of(file);
    if (fails(true)) {
        return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    }
    return note(e->real->xWrite(file, data, size, offset), "write", e->path, "", offset,
                (struct iovec){(void *)data, (size_t)size});
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    const extras *e = extras_of(file);
    return fails(false)
               ? SQLITE_IOERR_TRUNCATE
               : note(e->real->xTruncate(file, size), "truncate", e->path, "", size, no_data);
}

static int sync_file(sqlite3_file *file, int flags) {
    if (fails(false)) {
        return SQLITE_IOERR_FSYNC;
    }
    is_in_vfs = true;
    int result = extras_of(file)->real->xSync(file, flags);
    is_in_vfs = false;
    return result;
}

static int map_index(sqlite3_file *file, int region, int size, int extend, void volatile **out) {
    if (extend && fails(false)) {
        *out = NULL;
        return SQLITE_IOERR_SHMSIZE;
    }
    return extras_of(file)->real->xShmMap(file, region, size, extend, out);
}

typedef struct shim {
    sqlite3_vfs base;
    sqlite3_vfs *real;
    bool has_index_file;
} shim;

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *out_flags) {
    const shim *s = (const shim *)vfs;
    int result = s->real->xOpen(s->real, path, file, flags, out_flags);
    if (result != SQLITE_OK) {
        return result;
    }
    extras *e = (extras *)((char *)file + s->real->szOsFile);
    *e = (extras){*file->pMethods, file->pMethods, path};
    e->methods.xWrite = write_file;
    e->methods.xTruncate = truncate_file;
    e->methods.xSync = sync_file;
    e->methods.xShmMap = s->has_index_file ? map_index : e->real->xShmMap;
    file->pMethods = &e->methods;
    return note(SQLITE_OK, "open", path, "", 0, no_data);
}

static void take_place_of(const char *name, bool has_index_file, shim *s) {
    sqlite3_vfs *real = sqlite3_vfs_find(name);
    *s = (shim){*real, real, has_index_file};
    s->base.szOsFile += (int)sizeof(extras);
    s->base.xOpen = open_file;
    sqlite3_vfs_unregister(real);
    sqlite3_vfs_register(&s->base, has_index_file);
}

__attribute__((constructor)) static void start(void) {
    static shim shared, exclusive;
    take_place_of("unix", true, &shared);
    take_place_of("unix-excl", false, &exclusive);
    const char *plan_path = getenv("SPINIFEX_DISK_PLAN");
    const char *trace_path = getenv("SPINIFEX_DISK_TRACE");
    if (plan_path) {
        int file = open(plan_path, O_RDWR);
        the_plan = mmap(NULL, sizeof *the_plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    trace = trace_path ? open(trace_path, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;
    if (the_plan == MAP_FAILED || (trace_path && trace < 0)) {
        abort();
    }
}
