/* Files, by path or by descriptor. Every call waits for the disk, and is safe from any thread.
 * One that fails sets errno. One that succeeds may change it too, except spx_fs_close. */
#ifndef SPX_PLATFORM_FILES_H
#define SPX_PLATFORM_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* SQLite's names for its own access to this system's files. With the second, one process has a
 * database to itself and needs no file for its index; Windows has no such way. Nor can a database
 * be renamed or removed there while any process has it open. */
#ifdef _WIN32
#define SPX_SYSTEM_VFS "win32-longpath"
#define SPX_SYSTEM_EXCLUSIVE_VFS SPX_SYSTEM_VFS
enum { SPX_OPEN_DATABASE_CAN_MOVE = false };
#else
#define SPX_SYSTEM_VFS "unix"
#define SPX_SYSTEM_EXCLUSIVE_VFS "unix-excl"
enum { SPX_OPEN_DATABASE_CAN_MOVE = true };
#endif

/* For the errors that SQLite meets: this thread's last, in the system's own numbers, and such a
 * number as an errno. */
void spx_system_error_clear(void);
int spx_system_error(void);
int spx_errno_of_system(int code);

/* Whether an errno means a full disk, a spent quota or a limit on file size. */
bool spx_errno_is_full(int number);

typedef struct spx_fs_info {
    bool is_file, is_folder; /* neither, for a pipe or a device */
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

/* The same with '/' between its names, and the same text however the file was spelt. Only Windows
 * follows a link to the file itself. */
bool spx_fs_absolute_path(const char *path, char *out, size_t capacity);

/* Whether it means a device wherever it is, as NUL and CON do on Windows. */
bool spx_fs_is_device_name(const char *path);

/* Replaces any file at `to`, in one step. A power cut may undo either until the folder is synced.
 * On Windows they fail with EBUSY if another program keeps the file open and forbids them. */
bool spx_fs_rename(const char *from, const char *to);
bool spx_fs_remove(const char *path);

/* Returns once a file's bytes, or a folder's names, are on the disk. */
bool spx_fs_sync_path(const char *path);

/* ---- By descriptor ---- */

typedef enum spx_fs_mode {
    SPX_FS_READ,
    SPX_FS_WRITE,   /* from its start, without emptying it; it is made if need be */
    SPX_FS_LOCK,    /* for spx_fs_try_record_lock; it is made if need be */
    SPX_FS_NEW,     /* to write; it must not be there yet */
    SPX_FS_DEVICE,  /* to write to a device or a pipe */
    SPX_FS_UNKNOWN, /* to read what may be no file: it refuses a link, and never waits for a pipe */
} spx_fs_mode;

/* Each gives a descriptor to close, or -1. No other program inherits it. */
int spx_fs_open(const char *path, spx_fs_mode mode);
int spx_fs_duplicate(int file);

/* Takes -1. */
void spx_fs_close(int file);

/* A binary stream, or NULL. A folder is refused. */
FILE *spx_fs_open_stream(const char *path, spx_fs_mode mode);

/* One to write and then read, in a file that goes when it is closed; or NULL. */
FILE *spx_fs_open_temporary_stream(void);

/* The stream's own, which closes with it. */
int spx_fs_descriptor_of(FILE *stream);

/* True only if all `size` bytes were read or written. For a few bytes of a regular file. */
bool spx_fs_read(int file, void *out, size_t size);
bool spx_fs_write(int file, const void *data, size_t size);

bool spx_fs_stat_open(int file, spx_fs_info *out);
bool spx_fs_set_permissions(int file, int permissions);
bool spx_fs_empty(int file);
bool spx_fs_sync(int file);

/* Syncs many files under one folder: add each once it is written, and then finish. Where the system
 * allows, that is much quicker than one by one. */
bool spx_fs_add_to_sync(int file);
bool spx_fs_finish_sync(const char *folder);

/* The first `size` bytes, to read; or NULL. */
void *spx_fs_map(int file, size_t size);
void spx_fs_unmap(void *map, size_t size);

#endif
