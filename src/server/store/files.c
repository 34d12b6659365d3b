#include "server/store/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "platform/files.h"
#include "platform/whole_file.h"

spx_path spx_path_join(const char *start, const char *end) {
    spx_path path;
    snprintf(path.text, sizeof path.text, "%s%s", start, end);
    return path;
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
                    action, what, spx_errno_describe(errno).text);
}

bool spx_file_exists(const char *path) {
    return spx_fs_exists(path) || errno != ENOENT;
}

bool spx_file_sync_folder_of(const char *path) {
    spx_path copy = spx_path_join(path, "");
    return spx_fs_sync_path(spx_path_parent(copy.text));
}

bool spx_file_move(const char *from, const char *to) {
    if (!spx_fs_rename(from, to)) {
        return false;
    }
    if (spx_file_sync_folder_of(to)) {
        return true;
    }
    int cause = errno;
    if (spx_fs_rename(to, from)) {
        spx_file_sync_folder_of(from);
    }
    errno = cause;
    return false;
}

void spx_file_clear_companions(const char *path) {
    spx_fs_remove(spx_path_join(path, "-wal").text);
    spx_fs_remove(spx_path_join(path, "-shm").text);
    spx_fs_remove(spx_path_join(path, "-journal").text);
    spx_fs_remove(spx_path_join(path, SPX_ACK_SUFFIX).text);
}

void spx_file_clear(const char *path) {
    spx_fs_remove(path);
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
    if (spx_fs_exists(spx_path_join(path, "-wal").text)) {
        errno = EBUSY;
        return false;
    }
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
