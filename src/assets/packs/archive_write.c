/* spx_archive_write. It is apart so that a game links no compressor. */
#include <zstd.h>

#include "assets/packs/archive.h"
#include "core/base/endian.h"
#include "core/base/hash.h"

/* Higher levels take several times as long, and make a level's source under 2% smaller. */
enum { COMPRESSION_LEVEL = 12 };

static int compare_names(const void *one, const void *other) {
    return strcmp(((const spx_archive_file *)one)->name, ((const spx_archive_file *)other)->name);
}

static bool is_same(const spx_bytes *a, const spx_bytes *b) {
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

static uint8_t *entry_at(const spx_buffer *out, size_t index) {
    return out->data + SPX_ARCHIVE_HEADER_BYTES + index * SPX_ARCHIVE_ENTRY_BYTES;
}

/* False when memory is short. */
static bool add_file(const spx_archive_file *files, size_t index, spx_buffer *out) {
    const spx_bytes *content = files[index].content;
    memcpy(entry_at(out, index), files[index].name, strlen(files[index].name));
    for (size_t i = 0; i < index; i++) {
        if (is_same(files[i].content, content)) {
            memcpy(entry_at(out, index) + SPX_ARCHIVE_NAME_BYTES,
                   entry_at(out, i) + SPX_ARCHIVE_NAME_BYTES,
                   SPX_ARCHIVE_ENTRY_BYTES - SPX_ARCHIVE_NAME_BYTES);
            return true;
        }
    }
    size_t offset = out->size, room = ZSTD_compressBound(content->size);
    uint8_t *frame = spx_buffer_extend(out, room);
    size_t size =
        frame ? ZSTD_compress(frame, room, content->data, content->size, COMPRESSION_LEVEL) : 0;
    if (!frame || ZSTD_isError(size)) {
        return false;
    }
    out->size = offset + size;
    spx_store_u64(entry_at(out, index) + SPX_ARCHIVE_NAME_BYTES, offset);
    spx_store_u64(entry_at(out, index) + SPX_ARCHIVE_NAME_BYTES + 8, size);
    return true;
}

spx_err spx_archive_write(spx_archive_file *files, size_t count, spx_buffer *out,
                          spx_problem *problem) {
    spx_sort(files, count, sizeof *files, compare_names);
    size_t table_end = SPX_ARCHIVE_HEADER_BYTES + count * SPX_ARCHIVE_ENTRY_BYTES;
    if (!spx_buffer_extend(out, table_end)) {
        return spx_no_memory(problem);
    }
    memset(out->data, 0, table_end);
    for (size_t i = 0; i < count; i++) {
        if (!add_file(files, i, out)) {
            return spx_no_memory(problem);
        }
    }
    uint8_t *data = out->data;
    memcpy(data, SPX_ARCHIVE_MAGIC, sizeof SPX_ARCHIVE_MAGIC - 1);
    spx_store_u64(data + SPX_ARCHIVE_VERSION_AT, SPX_ARCHIVE_VERSION);
    spx_store_u64(data + SPX_ARCHIVE_SIZE_AT, out->size);
    spx_store_u64(data + SPX_ARCHIVE_COUNT_AT, count);
    spx_store_u64(data + SPX_ARCHIVE_CHECKSUM_AT,
                  spx_hash_bytes(data + SPX_ARCHIVE_COUNT_AT, out->size - SPX_ARCHIVE_COUNT_AT));
    return SPX_OK;
}
