#include "platform/file_locks.h"

#include <io.h>

#include "platform/folders.h"
#include "platform/paths.h"
#include "platform/wide_text.h"
#include "platform/windows/errors.h"

/* Windows' locks keep others from the bytes that they cover, so ours cover one that no file has. */
static bool lock_byte(int file, spx_lock_kind kind, DWORD flags) {
    OVERLAPPED place = {.OffsetHigh = 1u << 30};
    flags |= kind == SPX_LOCK_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0;
    DWORD error =
        spx_windows_error_unless(LockFileEx(uv_get_osfhandle(file), flags, 0, 1, 0, &place));
    if (error == ERROR_LOCK_VIOLATION) {
        errno = EWOULDBLOCK;
        return false;
    }
    return spx_windows_succeeded(error);
}

bool spx_fs_lock(int file, spx_lock_kind kind) {
    return lock_byte(file, kind, 0);
}

bool spx_fs_try_lock(int file, spx_lock_kind kind) {
    return lock_byte(file, kind, LOCKFILE_FAIL_IMMEDIATELY);
}

bool spx_fs_try_record_lock(int file) {
    return spx_fs_try_lock(file, SPX_LOCK_EXCLUSIVE);
}

/* A folder cannot be locked, so a hidden file in it is. Nobody who has that open lets it be
 * deleted, and each tries to delete it on leaving. So it goes with the last of them. */
static bool find_lock_file(const char *folder, spx_wide_path *out) {
    char path[SPX_PATH_BYTES + 32];
    snprintf(path, sizeof path, "%s/.spinifex.lock", folder);
    return spx_widen_path(path, out);
}

int spx_fs_open_folder_lock(const char *folder) {
    spx_wide_path wide;
    if (!find_lock_file(folder, &wide)) {
        return -1;
    }
    HANDLE file;
    DWORD error;
    int tries = 0;
    do {
        file = CreateFileW(wide.text, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_ALWAYS,
                           FILE_ATTRIBUTE_HIDDEN, NULL);
        error = spx_windows_error_unless(file != INVALID_HANDLE_VALUE);
    } while (spx_windows_should_retry(error, &tries));
    if (!spx_windows_succeeded(error)) {
        return -1;
    }
    int lock = _open_osfhandle((intptr_t)file, UV_FS_O_RDONLY);
    if (lock < 0) {
        CloseHandle(file);
    }
    return lock;
}

void spx_fs_close_folder_lock(const char *folder, int lock) {
    spx_wide_path path;
    spx_fs_close(lock);
    if (lock >= 0 && find_lock_file(folder, &path)) {
        DeleteFileW(path.text);
    }
}

bool spx_fs_remove_locked_folder(const char *folder, int lock) {
    spx_fs_close_folder_lock(folder, lock);
    return spx_fs_remove_folder(folder);
}
