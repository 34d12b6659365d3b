#include "assets/packs/archive.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/endian.h"
#include "core/base/exact.h"
#include "core/base/hash.h"
#include "core/base/limits.h"

spx_err spx_archive_refuse(const char *cause, spx_problem *problem) {
    return SPX_FAIL(problem, DAMAGED,
                    "The pack is damaged: %s. Copy it again, as a binary file, or make it again.",
                    cause);
}

static spx_err check_header(const uint8_t *data, size_t size, spx_problem *problem) {
    const size_t magic_bytes = sizeof SPX_ARCHIVE_MAGIC - 1;
    if (size >= 4 && memcmp(data, SPX_ARCHIVE_MAGIC, 4) == 0 &&
        memcmp(data, SPX_ARCHIVE_MAGIC, SPX_MIN(size, magic_bytes)) != 0) {
        return spx_archive_refuse("its line ends were changed, as a text file's would be", problem);
    }
    if (size && memcmp(data, SPX_ARCHIVE_MAGIC, SPX_MIN(size, magic_bytes)) != 0) {
        return SPX_FAIL(problem, DAMAGED,
                        "That is not a pack. 'spinifex pack' makes one from a scene or its source "
                        "file. If git holds it in LFS, run 'git lfs pull'.");
    }
    if (size < SPX_ARCHIVE_HEADER_BYTES) {
        return SPX_FAIL(problem, DAMAGED, "The pack is cut off, after %zu bytes. Copy it again.",
                        size);
    }
    uint64_t version = spx_load_u64(data + SPX_ARCHIVE_VERSION_AT);
    if (version > SPX_ARCHIVE_VERSION) {
        return SPX_FAIL(problem, NEWER_FORMAT,
                        "The pack has version %" PRIu64
                        ", which is newer than the %d known here. Upgrade Spinifex.",
                        version, SPX_ARCHIVE_VERSION);
    }
    uint64_t whole = spx_load_u64(data + SPX_ARCHIVE_SIZE_AT);
    if (size < whole) {
        return SPX_FAIL(problem, DAMAGED,
                        "The pack is cut off, after %zu of its %" PRIu64 " bytes. Copy it again.",
                        size, whole);
    }
    if (size > whole) {
        return spx_archive_refuse("it is longer than its header says", problem);
    }
    uint64_t checksum = spx_hash_bytes(data + SPX_ARCHIVE_COUNT_AT, size - SPX_ARCHIVE_COUNT_AT);
    return version > 0 && checksum == spx_load_u64(data + SPX_ARCHIVE_CHECKSUM_AT)
               ? SPX_OK
               : spx_archive_refuse("it fails its checksum", problem);
}

spx_err spx_archive_open(const void *data, size_t size, spx_archive *out, spx_problem *problem) {
    const uint8_t *bytes = data;
    SPX_TRY(check_header(bytes, size, problem));
    uint64_t count = spx_load_u64(bytes + SPX_ARCHIVE_COUNT_AT);
    if (count > (size - SPX_ARCHIVE_HEADER_BYTES) / SPX_ARCHIVE_ENTRY_BYTES) {
        return spx_archive_refuse("its table of files runs past its end", problem);
    }
    const char *previous = "";
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = bytes + SPX_ARCHIVE_HEADER_BYTES + i * SPX_ARCHIVE_ENTRY_BYTES;
        uint64_t offset = spx_load_u64(entry + SPX_ARCHIVE_NAME_BYTES);
        if (entry[SPX_ARCHIVE_NAME_BYTES - 1] || strcmp(previous, (const char *)entry) >= 0) {
            return spx_archive_refuse("its files' names are too long, or out of order", problem);
        }
        if (offset > size || spx_load_u64(entry + SPX_ARCHIVE_NAME_BYTES + 8) > size - offset) {
            return spx_archive_refuse("a file runs past its end", problem);
        }
        previous = (const char *)entry;
    }
    *out = (spx_archive){bytes, (size_t)count};
    return SPX_OK;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, entry);
}

spx_err spx_archive_read(const spx_archive *archive, const char *name, spx_buffer *out,
                         spx_problem *problem) {
    const uint8_t *entry = bsearch(name, archive->data + SPX_ARCHIVE_HEADER_BYTES, archive->count,
                                   SPX_ARCHIVE_ENTRY_BYTES, compare_name);
    if (!entry) {
        return SPX_FAIL(problem, NOT_FOUND, "The pack has no file '%.160s'.", name);
    }
    const uint8_t *frame = archive->data + spx_load_u64(entry + SPX_ARCHIVE_NAME_BYTES);
    size_t frame_size = (size_t)spx_load_u64(entry + SPX_ARCHIVE_NAME_BYTES + 8);

    /* A block of four bytes can hold no more than this, so a false size takes no memory. */
    unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);
    if (size > SPX_MAX_IMAGE_BYTES || size > (uint64_t)frame_size / 4 * ZSTD_BLOCKSIZE_MAX) {
        return spx_archive_refuse("a file has no size, or too great a one", problem);
    }
    spx_buffer_free(out);
    uint8_t *content = spx_buffer_extend(out, (size_t)size);
    size_t result = content ? ZSTD_decompress(content, (size_t)size, frame, frame_size) : 0;
    if (!content || ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) {
        return spx_no_memory(problem);
    }
    return result == size ? SPX_OK : spx_archive_refuse("a file cannot be decompressed", problem);
}
