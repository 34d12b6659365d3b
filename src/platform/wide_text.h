/* Between our UTF-8 and Windows' UTF-16. Private to this folder, and empty on other systems. */
#ifndef SPX_PLATFORM_WIDE_TEXT_H
#define SPX_PLATFORM_WIDE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
typedef struct spx_wide_path {
    wchar_t text[4096];
} spx_wide_path;

/* The absolute path in the form \\?\C:\..., which Windows takes at any length. A device, such as
 * NUL, becomes \\.\NUL. False, with errno set, if it is empty, too long or not UTF-8, or is a name
 * like nul.txt, which is meant as a file's but which Windows 10 takes for the device. */
bool spx_widen_path(const char *path, spx_wide_path *out);

/* False, with errno set, if it does not fit. */
bool spx_narrow(const wchar_t *text, char *out, size_t capacity);
#endif

#endif
