#include "platform/file_locks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "platform/files.h"
#include "platform/folders.h"

static int operation_of(spx_lock_kind kind) {
    return kind == SPX_LOCK_SHARED ? LOCK_SH : LOCK_EX;
}

bool spx_fs_lock(int file, spx_lock_kind kind) {
    while (flock(file, operation_of(kind)) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool spx_fs_try_lock(int file, spx_lock_kind kind) {
    return flock(file, operation_of(kind) | LOCK_NB) == 0;
}

bool spx_fs_try_record_lock(int file) {
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file, F_SETLK, &whole) == 0) {
        return true;
    }
    if (errno == EAGAIN || errno == EACCES) {
        errno = EWOULDBLOCK;
    }
    return false;
}

int spx_fs_open_folder_lock(const char *folder) {
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void spx_fs_close_folder_lock(const char *folder, int lock) {
    (void)folder;
    spx_fs_close(lock);
}

/* In this order, whoever gets the lock next can see that the folder has gone. */
bool spx_fs_remove_locked_folder(const char *folder, int lock) {
    bool is_removed = spx_fs_remove_folder(folder);
    spx_fs_close(lock);
    return is_removed;
}
