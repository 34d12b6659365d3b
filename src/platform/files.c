/* The part of platform/files.h that is the same on every system. */
#include "platform/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "platform/paths.h"
#include "platform/uv_result.h"

static bool take_info(uv_fs_t *request, int result, spx_fs_info *out) {
    if (result >= 0) {
        const uv_stat_t *status = &request->statbuf;
        *out = (spx_fs_info){
            .is_file = (status->st_mode & S_IFMT) == S_IFREG,
            .is_folder = (status->st_mode & S_IFMT) == S_IFDIR,
            .permissions = (int)(status->st_mode & 0777),
            .size_bytes = status->st_size,
            .number = status->st_ino,
            .link_count = status->st_nlink,
            .modified_s = status->st_mtim.tv_sec,
            .changed_s = status->st_ctim.tv_sec,
            .changed_ns = status->st_ctim.tv_nsec,
        };
    }
    return spx_uv_fs_succeeded(request, result);
}

/* ---- By path ---- */

static bool allows(const char *path, int use) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request,
                               uv_fs_access(NULL, &request, SPX_SYSTEM_PATH(path), use, NULL));
}

bool spx_fs_exists(const char *path) {
    return allows(path, F_OK);
}

bool spx_fs_is_readable(const char *path) {
    return allows(path, R_OK);
}

bool spx_fs_is_writable(const char *path) {
    return allows(path, W_OK);
}

bool spx_fs_stat(const char *path, spx_fs_info *out) {
    if (spx_fs_is_device_name(path)) {
        *out = (spx_fs_info){0};
        return true;
    }
    uv_fs_t request;
    return take_info(&request, uv_fs_stat(NULL, &request, SPX_SYSTEM_PATH(path), NULL), out);
}

bool spx_fs_real_path(const char *path, char *out, size_t capacity) {
    uv_fs_t request;
    int result = uv_fs_realpath(NULL, &request, SPX_SYSTEM_PATH(path), NULL);
    if (result >= 0 && (size_t)snprintf(out, capacity, "%s", (char *)request.ptr) >= capacity) {
        result = UV_ENAMETOOLONG;
    }
    return spx_uv_fs_succeeded(&request, result);
}

/* ---- By descriptor ---- */

int spx_fs_open(const char *path, spx_fs_mode mode) {
    static const struct {
        int flags, permissions;
    } modes[] = {
        [SPX_FS_READ] = {UV_FS_O_RDONLY, 0},
        [SPX_FS_WRITE] = {UV_FS_O_WRONLY | UV_FS_O_CREAT, 0644},
        [SPX_FS_LOCK] = {UV_FS_O_RDWR | UV_FS_O_CREAT, 0666},
        [SPX_FS_NEW] = {UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, 0666},
        [SPX_FS_DEVICE] = {UV_FS_O_WRONLY, 0},
        [SPX_FS_UNKNOWN] = {UV_FS_O_RDONLY | UV_FS_O_NOFOLLOW | UV_FS_O_NONBLOCK, 0},
    };
    uv_fs_t request;
    int file = uv_fs_open(NULL, &request, SPX_SYSTEM_PATH(path), modes[mode].flags,
                          modes[mode].permissions, NULL);
    return spx_uv_fs_succeeded(&request, file) ? file : -1;
}

void spx_fs_close(int file) {
    int cause = errno;
    if (file >= 0) {
        uv_fs_t request;
        uv_fs_close(NULL, &request, file, NULL);
        uv_fs_req_cleanup(&request);
    }
    errno = cause;
}

/* Takes the descriptor over, or -1. */
static FILE *stream_of(int file, const char *mode) {
    FILE *stream = file < 0 ? NULL : fdopen(file, mode);
    if (!stream) {
        spx_fs_close(file);
    }
    return stream;
}

FILE *spx_fs_open_stream(const char *path, spx_fs_mode mode) {
    int file = spx_fs_open(path, mode);
    spx_fs_info info;
    if (file >= 0 && spx_fs_stat_open(file, &info) && info.is_folder) {
        spx_fs_close(file);
        errno = EISDIR;
        return NULL;
    }
    return stream_of(file, mode == SPX_FS_READ ? "rb" : "wb");
}

/* Not tmpfile, which on Windows writes in the root of the drive. */
FILE *spx_fs_open_temporary_stream(void) {
    char folder[SPX_PATH_BYTES], pattern[SPX_PATH_BYTES + 32];
    if (!spx_uv_succeeded(uv_os_tmpdir(folder, &(size_t){sizeof folder}))) {
        return NULL;
    }
    snprintf(pattern, sizeof pattern, "%s/spinifex-XXXXXX", folder);
    uv_fs_t request;
    int file = uv_fs_mkstemp(NULL, &request, SPX_SYSTEM_PATH(pattern), NULL);
    if (file >= 0) {
        spx_fs_remove(request.path);
    }
    return spx_uv_fs_succeeded(&request, file) ? stream_of(file, "w+b") : NULL;
}

int spx_fs_descriptor_of(FILE *stream) {
    return fileno(stream);
}

bool spx_fs_read(int file, void *out, size_t size) {
    uv_fs_t request;
    uv_buf_t room = {.base = out, .len = size};
    int result = uv_fs_read(NULL, &request, file, &room, 1, -1, NULL);
    return spx_uv_fs_succeeded(&request, result >= 0 && (size_t)result < size ? UV_EIO : result);
}

bool spx_fs_write(int file, const void *data, size_t size) {
    uv_fs_t request;
    uv_buf_t bytes = {.base = (char *)data, .len = size};
    int result = uv_fs_write(NULL, &request, file, &bytes, 1, -1, NULL);
    return spx_uv_fs_succeeded(&request, result >= 0 && (size_t)result < size ? UV_EIO : result);
}

bool spx_fs_stat_open(int file, spx_fs_info *out) {
    uv_fs_t request;
    return take_info(&request, uv_fs_fstat(NULL, &request, file, NULL), out);
}

bool spx_fs_set_permissions(int file, int permissions) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request, uv_fs_fchmod(NULL, &request, file, permissions, NULL));
}

bool spx_fs_empty(int file) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request, uv_fs_ftruncate(NULL, &request, file, 0, NULL));
}

bool spx_fs_sync(int file) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request, uv_fs_fsync(NULL, &request, file, NULL));
}
