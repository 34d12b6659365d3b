/* Files, by path or by descriptor. Every call waits for the disk, and is safe from any thread.
 * One that fails sets errno. One that succeeds may change it too, except spx_fs_close. */
#ifndef SPX_PLATFORM_FILES_H
#define SPX_PLATFORM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* SQLite's names for its own access to this system's files. With the second, one process has a
 * database to itself. */
#define SPX_SYSTEM_VFS "unix"
#define SPX_SYSTEM_EXCLUSIVE_VFS "unix-excl"

/* Whether an errno means a full disk, a spent quota or a limit on file size. */
bool spx_errno_is_full(int number);

typedef struct spx_fs_info {
    bool is_file; /* rather than a folder, a pipe or a device */
    int permissions;
    uint64_t size_bytes;
    uint64_t number;               /* tells it from the other files of its file system */
    uint64_t link_count;           /* 0 once it has been removed */
    int64_t modified_s;            /* since 1970; any program can set this */
    int64_t changed_s, changed_ns; /* likewise, but only the system can */
} spx_fs_info;

/* ---- By path. All but spx_fs_remove take a folder too. ---- */

bool spx_fs_exists(const char *path);
bool spx_fs_is_readable(const char *path);
bool spx_fs_is_writable(const char *path);
bool spx_fs_stat(const char *path, spx_fs_info *out);

/* The absolute path, with every link followed. */
bool spx_fs_real_path(const char *path, char *out, size_t capacity);

/* Replaces any file at `to`, in one step. A power cut may undo either until the folder is synced.
 */
bool spx_fs_rename(const char *from, const char *to);
bool spx_fs_remove(const char *path);

/* Returns once a file's bytes, or a folder's names, are on the disk. */
bool spx_fs_sync_path(const char *path);

/* ---- By descriptor ---- */

typedef enum spx_fs_mode {
    SPX_FS_READ,
    SPX_FS_WRITE,   /* from its start, without emptying it; it is made if need be */
    SPX_FS_LOCK,    /* for spx_fs_try_record_lock; it is made if need be */
    SPX_FS_FOLDER,  /* to lock or sync; anything but a folder is refused */
    SPX_FS_UNKNOWN, /* to read what may be no file: it refuses a link, and never waits for a pipe */
} spx_fs_mode;

/* Each gives a descriptor to close, or -1. No other program inherits it. */
int spx_fs_open(const char *path, spx_fs_mode mode);
int spx_fs_duplicate(int file);

/* Takes -1. */
void spx_fs_close(int file);

/* The stream's own, which closes with it. */
int spx_fs_descriptor_of(FILE *stream);

/* True only if all `size` bytes were read or written. For a few bytes of a regular file. */
bool spx_fs_read(int file, void *out, size_t size);
bool spx_fs_write(int file, const void *data, size_t size);

bool spx_fs_stat_open(int file, spx_fs_info *out);
bool spx_fs_set_permissions(int file, int permissions);
bool spx_fs_empty(int file);
bool spx_fs_sync(int file);

/* Syncs every file on the same file system, which is much quicker than thousands one by one. */
bool spx_fs_sync_file_system(int file);

/* The first `size` bytes, to read; or NULL. */
void *spx_fs_map(int file, size_t size);
void spx_fs_unmap(void *map, size_t size);

#endif
