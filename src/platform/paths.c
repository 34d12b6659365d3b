#include "platform/paths.h"

#include <ctype.h>
#include <string.h>

#include "platform/wide_text.h"

#ifdef _WIN32
#define SEPARATORS "/\\"

/* The length of "C:", "\\server\share" or "\\?\C:". */
static size_t volume_length(const char *path) {
    if (strspn(path, SEPARATORS) != 2) {
        return isalpha((unsigned char)path[0]) && path[1] == ':' ? 2 : 0;
    }
    size_t length = 0;
    for (int names = strncmp(path + 2, "?\\UNC\\", 6) == 0 ? 4 : 2; names > 0; names--) {
        length += strspn(path + length, SEPARATORS);
        length += strcspn(path + length, SEPARATORS);
    }
    return length;
}

spx_windows_path spx_path_for_windows(const char *path) {
    spx_wide_path wide;
    spx_windows_path made;
    if (!spx_widen_path(path, &wide) || !spx_narrow(wide.text, made.text, sizeof made.text)) {
        made.text[0] = '\0';
    }
    return made;
}

#else
#define SEPARATORS "/"

static size_t volume_length(const char *path) {
    (void)path;
    return 0;
}
#endif

bool spx_path_is_separator(char letter) {
    return letter && strchr(SEPARATORS, letter);
}

size_t spx_path_root_length(const char *path) {
    size_t length = volume_length(path);
    return length + spx_path_is_separator(path[length]);
}

const char *spx_path_name(const char *path) {
    const char *start = path + spx_path_root_length(path), *name = path + strlen(path);
    while (name > start && !spx_path_is_separator(name[-1])) {
        name--;
    }
    return name;
}

void spx_path_trim(char *path) {
    size_t root = spx_path_root_length(path);
    for (size_t end = strlen(path); end > root && spx_path_is_separator(path[end - 1]);) {
        path[--end] = '\0';
    }
}

char *spx_path_parent(char *path) {
    spx_path_trim(path);
    size_t length = (size_t)(spx_path_name(path) - path);
    if (length == 0 && *path) {
        path[length++] = '.';
    }
    path[length] = '\0';
    spx_path_trim(path);
    return path;
}
