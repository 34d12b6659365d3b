/* How the files of this folder fail. */
#ifndef SPX_PLATFORM_WINDOWS_ERRORS_H
#define SPX_PLATFORM_WINDOWS_ERRORS_H

#include "platform/files.h"
#include "platform/uv_result.h"

/* False, with errno set, if `error` is not ERROR_SUCCESS. */
static inline bool spx_windows_succeeded(DWORD error) {
    if (error) {
        errno = spx_errno_of_system((int)error);
    }
    return !error;
}

/* For what one of Windows' functions has just returned. */
static inline DWORD spx_windows_error_unless(bool has_succeeded) {
    return has_succeeded ? ERROR_SUCCESS : GetLastError();
}

/* Virus scanners and indexers open new files for a moment, so what they may have blocked is tried
 * again for 1.4 s, as SQLite does. Waits before it says yes. `tries` starts at 0. */
static inline bool spx_windows_should_retry(DWORD error, int *tries) {
    bool is_blocked = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION ||
                      error == ERROR_LOCK_VIOLATION;
    if (!is_blocked || ++*tries > 10) {
        return false;
    }
    Sleep(25 * (DWORD)*tries);
    return true;
}

#endif
