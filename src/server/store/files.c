#include "server/store/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

spx_path spx_path_join(const char *start, const char *end) {
    spx_path path;
    snprintf(path.text, sizeof path.text, "%s%s", start, end);
    return path;
}

bool spx_errno_is_full(int number) {
    return number == ENOSPC || number == EDQUOT || number == EFBIG;
}

spx_err spx_file_refuse(const char *action, const char *what, spx_problem *problem) {
    if (spx_errno_is_full(errno)) {
        return SPX_FAIL(problem, DISK_FULL,
                        "There is no room on the disk to %s '%.200s'. Free some.", action, what);
    }
    if (errno == ENOMEM) {
        return spx_no_memory(problem);
    }
    if (errno == EMFILE || errno == ENFILE) {
        return spx_no_files(problem);
    }
    return SPX_FAIL(problem, STORAGE, "Cannot %s '%.200s': %s. Check its disk and permissions.",
                    action, what, strerror(errno));
}

bool spx_file_exists(const char *path) {
    return access(path, F_OK) == 0 || errno != ENOENT;
}

bool spx_file_sync(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool done = fsync(file) == 0;
    int cause = errno;
    close(file);
    errno = cause;
    return done;
}

bool spx_file_sync_folder_of(const char *path) {
    spx_path copy = spx_path_join(path, "");
    return spx_file_sync(dirname(copy.text));
}

bool spx_file_move(const char *from, const char *to) {
    if (rename(from, to) != 0) {
        return false;
    }
    if (spx_file_sync_folder_of(to)) {
        return true;
    }
    int cause = errno;
    if (rename(to, from) == 0) {
        spx_file_sync_folder_of(from);
    }
    errno = cause;
    return false;
}

void spx_file_clear_companions(const char *path) {
    unlink(spx_path_join(path, "-wal").text);
    unlink(spx_path_join(path, "-shm").text);
    unlink(spx_path_join(path, "-journal").text);
    unlink(spx_path_join(path, SPX_ACK_SUFFIX).text);
}

void spx_file_clear(const char *path) {
    unlink(path);
    spx_file_clear_companions(path);
}

spx_path spx_file_clear_draft(const char *path) {
    spx_path draft = spx_path_join(path, SPX_DRAFT_SUFFIX);
    spx_file_clear(draft.text);
    return draft;
}

bool spx_file_publish_draft(const char *path) {
    /* SQLite would take a log left by an earlier file of this name for the new file's. */
    spx_file_clear_companions(path);
    return spx_file_sync_folder_of(path) &&
           spx_file_move(spx_path_join(path, SPX_DRAFT_SUFFIX).text, path);
}

bool spx_file_withdraw(const char *path) {
    if (!spx_file_move(path, spx_path_join(path, SPX_DRAFT_SUFFIX).text)) {
        return false;
    }
    spx_file_clear_draft(path);
    spx_file_clear_companions(path);
    return true;
}
