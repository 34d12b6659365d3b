/* The part of platform/files.h that is not the same on Windows. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for syncfs */
#include "platform/files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform/paths.h"
#include "platform/uv_result.h"

bool spx_errno_is_full(int number) {
    return number == ENOSPC || number == EDQUOT || number == EFBIG;
}

int spx_errno_of_system(int code) {
    return code;
}

void spx_system_error_clear(void) {
    errno = 0;
}

int spx_system_error(void) {
    return errno;
}

bool spx_fs_is_device_name(const char *path) {
    (void)path;
    return false;
}

bool spx_fs_absolute_path(const char *path, char *out, size_t capacity) {
    const char *name = spx_path_name(path);
    char folder[SPX_PATH_BYTES];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!spx_fs_real_path(folder, folder, sizeof folder)) {
        return false;
    }
    size_t length = (size_t)snprintf(out, capacity, "%s/%s", folder[1] ? folder : "", name);
    return spx_uv_succeeded(length < capacity ? 0 : UV_ENAMETOOLONG);
}

bool spx_fs_rename(const char *from, const char *to) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request, uv_fs_rename(NULL, &request, from, to, NULL));
}

bool spx_fs_remove(const char *path) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request, uv_fs_unlink(NULL, &request, path, NULL));
}

/* On macOS libuv syncs with F_FULLFSYNC. */
bool spx_fs_sync_path(const char *path) {
    int file = spx_fs_open(path, SPX_FS_READ);
    bool done = file >= 0 && spx_fs_sync(file);
    spx_fs_close(file);
    return done;
}

int spx_fs_duplicate(int file) {
    return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

#ifdef __linux__
bool spx_fs_add_to_sync(int file) {
    (void)file;
    return true;
}

bool spx_fs_finish_sync(const char *folder) {
    int file = spx_fs_open(folder, SPX_FS_READ);
    bool done = file >= 0 && syncfs(file) == 0;
    spx_fs_close(file);
    return done;
}

#else
/* On macOS this only hands the bytes to the drive, and the last step has it write them. */
bool spx_fs_add_to_sync(int file) {
    return fsync(file) == 0;
}

bool spx_fs_finish_sync(const char *folder) {
    return spx_fs_sync_path(folder);
}
#endif

void *spx_fs_map(int file, size_t size) {
    void *map = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    return map == MAP_FAILED ? NULL : map;
}

void spx_fs_unmap(void *map, size_t size) {
    munmap(map, size);
}
