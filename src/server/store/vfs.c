#include "server/store/vfs.h"

#include <sqlite3.h>
#include <string.h>

#include "core/base/endian.h"
#include "core/base/hash.h"
#include "platform/files.h"
#include "platform/libuv.h"

enum { SEAL_OFFSET = SPX_PAGE_BYTES - SPX_SEAL_BYTES, HEADER_BYTES = 100 };

/* The system's own file follows it. */
typedef struct outer_file {
    sqlite3_file base;
    bool is_sealed;
} outer_file;

static sqlite3_file *inner(sqlite3_file *file) {
    return (sqlite3_file *)((outer_file *)file + 1);
}

#define PASS(file, method, ...) (inner(file)->pMethods->method(inner(file), __VA_ARGS__))

/* For a call made after spx_system_error_clear. */
static int or_full(int result) {
    return result != SQLITE_OK && spx_errno_is_full(spx_errno_of_system(spx_system_error()))
               ? SQLITE_FULL
               : result;
}

static uint64_t seal_of(const uint8_t *page, sqlite3_int64 offset) {
    return spx_hash_with(spx_hash_bytes(page, SEAL_OFFSET), (uint64_t)offset / SPX_PAGE_BYTES);
}

static int read_file(sqlite3_file *file, void *out, int size, sqlite3_int64 offset) {
    /* The header is looked at without a lock, perhaps while its page is being written. */
    if (!((outer_file *)file)->is_sealed || offset + size <= HEADER_BYTES) {
        return PASS(file, xRead, out, size, offset);
    }
    uint8_t page[SPX_PAGE_BYTES];
    int within = (int)(offset % SPX_PAGE_BYTES);
    int result = PASS(file, xRead, page, SPX_PAGE_BYTES, offset - within);
    if (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ) {
        return result;
    }
    if (within + size > SPX_PAGE_BYTES ||
        spx_load_u64(page + SEAL_OFFSET) != seal_of(page, offset)) {
        return SQLITE_IOERR_DATA;
    }
    memcpy(out, page + within, (size_t)size);
    return SQLITE_OK;
}

static int write_file(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    uint8_t page[SPX_PAGE_BYTES];
    if (((outer_file *)file)->is_sealed) {
        if (size != SPX_PAGE_BYTES || offset % SPX_PAGE_BYTES != 0) {
            return SQLITE_IOERR_WRITE;
        }
        memcpy(page, data, SEAL_OFFSET);
        spx_store_u64(page + SEAL_OFFSET, seal_of(page, offset));
        data = page;
    }
    spx_system_error_clear();
    return or_full(PASS(file, xWrite, data, size, offset));
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
    spx_system_error_clear();
    return or_full(PASS(file, xTruncate, size));
}

static int sync_file(sqlite3_file *file, int flags) {
    spx_system_error_clear();
    return or_full(PASS(file, xSync, flags));
}

static int map_index(sqlite3_file *file, int region, int size, int extend, void volatile **out) {
    spx_system_error_clear();
    return or_full(PASS(file, xShmMap, region, size, extend, out));
}

/* The rest are passed on as they are. */

static int close_file(sqlite3_file *file) {
    return inner(file)->pMethods->xClose(inner(file));
}

static int size_of(sqlite3_file *file, sqlite3_int64 *out) {
    return PASS(file, xFileSize, out);
}

static int lock_file(sqlite3_file *file, int level) {
    return PASS(file, xLock, level);
}

static int unlock_file(sqlite3_file *file, int level) {
    return PASS(file, xUnlock, level);
}

static int is_reserved(sqlite3_file *file, int *out) {
    return PASS(file, xCheckReservedLock, out);
}

static int control(sqlite3_file *file, int operation, void *argument) {
    return PASS(file, xFileControl, operation, argument);
}

static int sector_size(sqlite3_file *file) {
    return inner(file)->pMethods->xSectorSize(inner(file));
}

static int traits(sqlite3_file *file) {
    return inner(file)->pMethods->xDeviceCharacteristics(inner(file));
}

static int lock_index(sqlite3_file *file, int offset, int count, int flags) {
    return PASS(file, xShmLock, offset, count, flags);
}

static void fence_index(sqlite3_file *file) {
    inner(file)->pMethods->xShmBarrier(inner(file));
}

static int unmap_index(sqlite3_file *file, int delete) {
    return PASS(file, xShmUnmap, delete);
}

/* Version 2 has no mapping of pages into memory, which would pass their seals by. */
static const sqlite3_io_methods methods = {
    .iVersion = 2,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = sync_file,
    .xFileSize = size_of,
    .xLock = lock_file,
    .xUnlock = unlock_file,
    .xCheckReservedLock = is_reserved,
    .xFileControl = control,
    .xSectorSize = sector_size,
    .xDeviceCharacteristics = traits,
    .xShmMap = map_index,
    .xShmLock = lock_index,
    .xShmBarrier = fence_index,
    .xShmUnmap = unmap_index,
};

/* A copy of the system's, but for its name and the opening of files. */
typedef struct outer_vfs {
    sqlite3_vfs base;
    sqlite3_vfs *system;
} outer_vfs;

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *out_flags) {
    sqlite3_vfs *system = ((outer_vfs *)vfs)->system;
    inner(file)->pMethods = NULL;
    spx_system_error_clear();
    int result = or_full(system->xOpen(system, path, inner(file), flags, out_flags));
    *(outer_file *)file = (outer_file){{inner(file)->pMethods ? &methods : NULL},
                                       .is_sealed = (flags & SQLITE_OPEN_MAIN_DB) != 0};
    return result;
}

static const char *const names[] = {"spinifex", "spinifex-exclusive"};

static uv_mutex_t lock; /* over registering them */

static void make_lock(void) {
    uv_mutex_init(&lock);
}

const char *spx_vfs_name(bool is_exclusive) {
    static uv_once_t once = UV_ONCE_INIT;
    static outer_vfs both[2];
    outer_vfs *vfs = &both[is_exclusive];
    const char *system_name = is_exclusive ? SPX_SYSTEM_EXCLUSIVE_VFS : SPX_SYSTEM_VFS;
    uv_once(&once, make_lock);
    uv_mutex_lock(&lock);
    /* If SQLite cannot start, the opening that follows fails too. */
    if (!vfs->system && (vfs->system = sqlite3_vfs_find(system_name))) {
        vfs->base = *vfs->system;
        vfs->base.szOsFile += (int)sizeof(outer_file);
        vfs->base.zName = names[is_exclusive];
        vfs->base.xOpen = open_file;
        sqlite3_vfs_register(&vfs->base, false);
    }
    uv_mutex_unlock(&lock);
    return names[is_exclusive];
}
