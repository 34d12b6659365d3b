#include "platform/file_locks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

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
