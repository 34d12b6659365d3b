#include "platform/uv_result.h"

#include "core/base/memory.h"

#ifdef _WIN32
/* What a file can fail with. libuv's codes here are its own, and it gives UV_EPERM where access is
 * denied. */
#define SAME(name) \
    { UV_##name, name }
static const struct {
    int uv, number;
} errors[] = {
    SAME(EACCES),  {UV_EPERM, EACCES}, SAME(EAGAIN),  SAME(EBADF),  SAME(EBUSY),
    SAME(EEXIST),  SAME(EFBIG),        SAME(EINVAL),  SAME(EISDIR), SAME(ELOOP),
    SAME(EMFILE),  SAME(ENAMETOOLONG), SAME(ENOENT),  SAME(ENOMEM), SAME(ENOSPC),
    SAME(ENOTDIR), SAME(ENOTEMPTY),    SAME(ENOTSUP), SAME(EPIPE),  SAME(EROFS),
    SAME(EXDEV),
};

int spx_errno_of_uv(int code) {
    for (size_t i = 0; i < SPX_COUNT(errors); i++) {
        if (errors[i].uv == code) {
            return errors[i].number;
        }
    }
    return EIO;
}

#else
int spx_errno_of_uv(int code) {
    return -code;
}
#endif
