/* The text of paths. They are UTF-8, and '/' separates on every system. Windows also has '\',
 * drives and shares. None of these looks at the disk. */
#ifndef SPX_PLATFORM_PATHS_H
#define SPX_PLATFORM_PATHS_H

#include <stdbool.h>
#include <stddef.h>

enum { SPX_PATH_BYTES = 4096 };

bool spx_path_is_separator(char letter);

/* How much of it is a root, such as "/", "C:\" or "\\server\share\"; 0 for a relative path. */
size_t spx_path_root_length(const char *path);

/* What follows the root and the last separator. */
const char *spx_path_name(const char *path);

/* Drops the separators at its end, unless they are its root. */
void spx_path_trim(char *path);

/* Cuts it down to the folder that holds it, and returns it. That is "." for a bare name, and a root
 * for itself. */
char *spx_path_parent(char *path);

/* SPX_SYSTEM_PATH gives the form to hand to libuv or SQLite, which lasts until the end of the
 * statement. On Windows only that form may be longer than 259 characters. */
#ifdef _WIN32
typedef struct spx_windows_path {
    char text[SPX_PATH_BYTES];
} spx_windows_path;

/* Empty, which names nothing, if there is no such form. */
spx_windows_path spx_path_for_windows(const char *path);
#define SPX_SYSTEM_PATH(path) (spx_path_for_windows(path).text)
#else
#define SPX_SYSTEM_PATH(path) (path)
#endif

#endif
