#include "platform/wide_text.h"

#ifdef _WIN32
#include <errno.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

#include "core/base/memory.h"

static bool refuse_path(int cause) {
    errno = cause;
    return false;
}

static bool has_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strpbrk(dot, "/\\");
}

bool spx_widen_path(const char *path, spx_wide_path *out) {
    enum { ROOM = SPX_COUNT(out->text) - sizeof "\\\\?\\UNC" };
    spx_wide_path full;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, out->text, ROOM)) {
        return refuse_path(GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ);
    }
    /* Windows takes a path with the prefix as it is, so '/', "." and ".." are resolved first. */
    DWORD length = GetFullPathNameW(out->text, ROOM, full.text, NULL);
    if (length == 0 || length >= ROOM) {
        return refuse_path(length ? ENAMETOOLONG : ENOENT);
    }
    bool is_device = wcsncmp(full.text, L"\\\\.\\", 4) == 0;
    if (is_device && !wcschr(full.text + 4, L'\\') && has_extension(path)) {
        return refuse_path(ENODEV);
    }
    if (is_device || wcsncmp(full.text, L"\\\\?\\", 4) == 0) {
        wcscpy(out->text, full.text);
    } else if (full.text[0] == L'\\') { /* \\server\share */
        wcscat(wcscpy(out->text, L"\\\\?\\UNC"), full.text + 1);
    } else {
        wcscat(wcscpy(out->text, L"\\\\?\\"), full.text);
    }
    return true;
}

bool spx_narrow(const wchar_t *text, char *out, size_t capacity) {
    return WideCharToMultiByte(CP_UTF8, 0, text, -1, out, (int)capacity, NULL, NULL) ||
           refuse_path(ENAMETOOLONG);
}
#endif
