/* The part of platform/files.h that libuv does not do as we need on Windows. */
#include "platform/files.h"

#include <io.h>
#include <string.h>
#include <wchar.h>

#include "platform/paths.h"
#include "platform/wide_text.h"
#include "platform/windows/errors.h"

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

bool spx_errno_is_full(int number) {
    return number == ENOSPC || number == EFBIG;
}

int spx_errno_of_system(int code) {
    enum { DISK_QUOTA_EXCEEDED = 1295 }; /* which mingw-w64 10 has no name for */
    if (code == DISK_QUOTA_EXCEEDED || code == ERROR_FILE_TOO_LARGE) {
        return ENOSPC;
    }
    return code ? spx_errno_of_uv(uv_translate_sys_error(code)) : 0;
}

void spx_system_error_clear(void) {
    SetLastError(ERROR_SUCCESS);
}

int spx_system_error(void) {
    return (int)GetLastError();
}

/* ---- By path ---- */

static HANDLE open_existing(const spx_wide_path *path, DWORD access, DWORD sharing) {
    return CreateFileW(path->text, access, sharing, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS,
                       NULL);
}

bool spx_fs_is_device_name(const char *path) {
    return strncmp(SPX_SYSTEM_PATH(path), "\\\\.\\", 4) == 0;
}

/* Windows gives every name as it is stored, whatever case it was asked in. */
bool spx_fs_absolute_path(const char *path, char *out, size_t capacity) {
    if (!spx_fs_real_path(path, out, capacity)) {
        return false;
    }
    for (char *at = out; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    return true;
}

/* MoveFileEx refuses to replace a file that is open. This does replace one, on NTFS since Windows
 * 10, if those who have it open let it be deleted. */
static bool replace_open_file(const spx_wide_path *from, const spx_wide_path *to) {
    enum { REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2, FILE_RENAME_INFO_EX = 22 };
    struct {
        DWORD flags;
        HANDLE folder;
        DWORD name_bytes;
        spx_wide_path name;
    } info = {REPLACE_IF_EXISTS | POSIX_SEMANTICS, NULL,
              (DWORD)(wcslen(to->text) * sizeof(wchar_t)), *to};
    HANDLE file = open_existing(from, DELETE, SHARE_ALL);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    bool done = SetFileInformationByHandle(file, (FILE_INFO_BY_HANDLE_CLASS)FILE_RENAME_INFO_EX,
                                           &info, sizeof info);
    CloseHandle(file);
    return done;
}

static DWORD try_rename(const spx_wide_path *from, const spx_wide_path *to) {
    DWORD error = spx_windows_error_unless(
        MoveFileExW(from->text, to->text, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
    return error == ERROR_ACCESS_DENIED && replace_open_file(from, to) ? ERROR_SUCCESS : error;
}

static bool is_open_elsewhere(const spx_wide_path *path) {
    HANDLE file = open_existing(path, GENERIC_READ, 0);
    if (file == INVALID_HANDLE_VALUE) {
        return GetLastError() == ERROR_SHARING_VIOLATION;
    }
    CloseHandle(file);
    return false;
}

bool spx_fs_rename(const char *from, const char *to) {
    spx_wide_path wide_from, wide_to;
    if (!spx_widen_path(from, &wide_from) || !spx_widen_path(to, &wide_to)) {
        return false;
    }
    DWORD error;
    for (int tries = 0;
         spx_windows_should_retry(error = try_rename(&wide_from, &wide_to), &tries);) {
    }
    bool is_busy = error == ERROR_ACCESS_DENIED && is_open_elsewhere(&wide_to);
    return spx_windows_succeeded(is_busy ? ERROR_SHARING_VIOLATION : error);
}

bool spx_fs_remove(const char *path) {
    int result, tries = 0;
    do {
        uv_fs_t request;
        result = uv_fs_unlink(NULL, &request, SPX_SYSTEM_PATH(path), NULL);
        uv_fs_req_cleanup(&request);
    } while (result == UV_EBUSY && spx_windows_should_retry(ERROR_SHARING_VIOLATION, &tries));
    return spx_uv_succeeded(result);
}

/* Flushing takes the right to write. Shares and some file systems cannot flush a folder, and there
 * it is enough that each rename is written through. */
bool spx_fs_sync_path(const char *path) {
    spx_wide_path wide;
    if (!spx_widen_path(path, &wide)) {
        return false;
    }
    HANDLE file = open_existing(&wide, GENERIC_WRITE, SHARE_ALL);
    DWORD error = spx_windows_error_unless(file != INVALID_HANDLE_VALUE && FlushFileBuffers(file));
    if (file != INVALID_HANDLE_VALUE) {
        CloseHandle(file);
    }
    bool cannot_flush = error == ERROR_INVALID_FUNCTION || error == ERROR_NOT_SUPPORTED ||
                        error == ERROR_ACCESS_DENIED;
    spx_fs_info info;
    return (cannot_flush && spx_fs_stat(path, &info) && info.is_folder) ||
           spx_windows_succeeded(error);
}

/* ---- By descriptor ---- */

int spx_fs_duplicate(int file) {
    int copy = _dup(file);
    if (copy >= 0) {
        SetHandleInformation(uv_get_osfhandle(copy), HANDLE_FLAG_INHERIT, 0);
    }
    return copy;
}

/* Only an administrator may flush a whole volume. */
bool spx_fs_add_to_sync(int file) {
    return spx_fs_sync(file);
}

bool spx_fs_finish_sync(const char *folder) {
    return spx_fs_sync_path(folder);
}

void *spx_fs_map(int file, size_t size) {
    HANDLE mapping = CreateFileMappingW(uv_get_osfhandle(file), NULL, PAGE_READONLY, 0, 0, NULL);
    void *map = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    spx_windows_succeeded(spx_windows_error_unless(map != NULL));
    if (mapping) {
        CloseHandle(mapping); /* the view keeps it */
    }
    return map;
}

void spx_fs_unmap(void *map, size_t size) {
    (void)size;
    UnmapViewOfFile(map);
}
