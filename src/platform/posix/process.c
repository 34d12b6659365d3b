#include "platform/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "platform/paths.h"

char **spx_process_arguments(char **given) {
    return given;
}

const char *spx_process_variable(const char *name) {
    return getenv(name);
}

const char *spx_process_data_folder(void) {
    return "spinifex-data";
}

/* The XDG specification says to ignore a relative path. */
const char *spx_process_state_folder(void) {
    static char folder[SPX_PATH_BYTES];
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/') {
        snprintf(folder, sizeof folder, "%s/spinifex", state);
    } else if (home && *home) {
        snprintf(folder, sizeof folder, "%s/.local/state/spinifex", home);
    }
    return *folder ? folder : NULL;
}

/* ---- Descriptors ---- */

void spx_process_fill_standard_descriptors(void) {
    int file;
    do {
        file = open("/dev/null", O_RDWR);
    } while (file >= 0 && file <= STDERR_FILENO);
    if (file >= 0) {
        close(file);
    }
}

size_t spx_process_descriptor_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? (size_t)limit.rlim_cur : SIZE_MAX;
}

size_t spx_process_raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
    return spx_process_descriptor_limit();
}

/* Not a spx_listing, which would copy and sort the name of every connection's descriptor. */
int spx_process_count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) {
        return -1;
    }
    int count = -1; /* for the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}
