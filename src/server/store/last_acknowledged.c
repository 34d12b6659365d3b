#include "server/store/last_acknowledged.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/base/endian.h"
#include "core/base/hash.h"
#include "platform/files.h"

/* The revision, and its hash. */
enum { MARK_BYTES = 16 };

static uint64_t check_of(uint64_t revision) {
    return spx_hash_with(0, revision);
}

void spx_acknowledged_write(const char *path, uint64_t revision) {
    uint8_t mark[MARK_BYTES];
    spx_store_u64(mark, revision);
    spx_store_u64(mark + 8, check_of(revision));
    int file = spx_fs_open(spx_path_join(path, SPX_ACK_SUFFIX).text, SPX_FS_WRITE);
    if (file >= 0) {
        spx_fs_write(file, mark, sizeof mark);
        spx_fs_close(file);
    }
}

void spx_acknowledged_clear(const char *path) {
    spx_fs_remove(spx_path_join(path, SPX_ACK_SUFFIX).text);
}

spx_err spx_acknowledged_read(const char *path, uint64_t *out_revision, spx_problem *problem) {
    uint8_t mark[MARK_BYTES];
    spx_path mark_path = spx_path_join(path, SPX_ACK_SUFFIX);
    *out_revision = 0;
    int file = spx_fs_open(mark_path.text, SPX_FS_READ);
    if (file < 0) {
        return errno == ENOENT ? SPX_OK : spx_file_refuse("read", mark_path.text, problem);
    }
    if (spx_fs_read(file, mark, sizeof mark) &&
        spx_load_u64(mark + 8) == check_of(spx_load_u64(mark))) {
        *out_revision = spx_load_u64(mark);
    }
    spx_fs_close(file);
    return SPX_OK;
}

spx_path spx_damaged_log_path(const char *path, uint64_t found, uint64_t acknowledged) {
    char suffix[64];
    snprintf(suffix, sizeof suffix, "-wal.damaged-%" PRIu64 "-%" PRIu64, found, acknowledged);
    return spx_path_join(path, suffix);
}

spx_err spx_damaged_log_keep(const char *path, const char *copy, spx_problem *problem) {
    spx_fs_remove(copy);
    FILE *from = spx_fs_open_stream(spx_path_join(path, "-wal").text, SPX_FS_READ);
    FILE *to = from || errno == ENOENT ? spx_fs_open_stream(copy, SPX_FS_NEW) : NULL;
    bool done = to != NULL;
    char chunk[16384];
    for (size_t size; done && from && (size = fread(chunk, 1, sizeof chunk, from));) {
        done = fwrite(chunk, 1, size, to) == size;
    }
    done = done && fflush(to) == 0 && spx_fs_sync_path(copy) && spx_file_sync_folder_of(copy);
    spx_err err = done ? SPX_OK : spx_file_refuse("keep the damaged log as", copy, problem);
    if (from) {
        fclose(from);
    }
    if (to) {
        fclose(to);
    }
    return err;
}
