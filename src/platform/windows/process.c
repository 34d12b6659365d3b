#include "platform/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include <shellapi.h>

#include "platform/paths.h"
#include "platform/wide_text.h"

/* Until the process ends. It does end if memory is short so early. */
static void *keep(size_t size_bytes) {
    void *memory = calloc(1, size_bytes);
    if (!memory) {
        fputs("Out of memory.\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* One unit of UTF-16 is at most 3 bytes of UTF-8. */
static char *keep_as_utf8(const wchar_t *text) {
    size_t capacity = 3 * wcslen(text) + 1;
    char *narrow = keep(capacity);
    spx_narrow(text, narrow, capacity);
    return narrow;
}

char **spx_process_arguments(char **given) {
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!wide) {
        return given;
    }
    char **words = keep(((size_t)count + 1) * sizeof *words);
    for (int i = 0; i < count; i++) {
        words[i] = keep_as_utf8(wide[i]);
    }
    LocalFree(wide);
    return words;
}

const char *spx_process_variable(const char *name) {
    char first;
    size_t size = 1;
    int result = uv_os_getenv(name, &first, &size);
    if (result != UV_ENOBUFS) {
        return result == 0 ? "" : NULL;
    }
    char *value = keep(size);
    uv_os_getenv(name, value, &size);
    return value;
}

/* NULL if there is no such folder. */
static const char *in_local_data(const char *name) {
    const char *folder = spx_process_variable("LOCALAPPDATA");
    if (!folder || !*folder) {
        return NULL;
    }
    char *path = keep(SPX_PATH_BYTES);
    snprintf(path, SPX_PATH_BYTES, "%s\\%s", folder, name);
    return path;
}

const char *spx_process_data_folder(void) {
    const char *folder = in_local_data("Spinifex");
    return folder ? folder : "";
}

const char *spx_process_state_folder(void) {
    static const char *folder;
    return folder ? folder : (folder = in_local_data("Spinifex\\command-line"));
}

/* ---- Descriptors. Here they are handles, and the standard ones are never given out again. ---- */

void spx_process_fill_standard_descriptors(void) {
}

size_t spx_process_descriptor_limit(void) {
    return 1 << 24;
}

size_t spx_process_raise_descriptor_limit(void) {
    return spx_process_descriptor_limit();
}

int spx_process_count_descriptors(void) {
    DWORD count;
    return GetProcessHandleCount(GetCurrentProcess(), &count) ? (int)count : -1;
}
