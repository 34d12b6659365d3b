#include "core/bin_format/bundle.h"

#include <assert.h>

#include "core/base/hash.h"
#include "core/bin_format/bin.h"

static const uint8_t MAGIC[4] = {'S', 'P', 'X', 'M'};

/* Offsets in the header, and in a buffer's entry. */
enum { AT_VERSION = 4, AT_HEADER_BYTES = 6, AT_ENTRY_BYTES = 8, AT_COUNT = 12, HEADER_BYTES = 16 };
enum { ENTRY_OFFSET = 0, ENTRY_SIZE = 4, ENTRY_HASH = 8, ENTRY_BYTES = 16 };

static void store_header(uint8_t *data, uint32_t count) {
    memset(data, 0, HEADER_BYTES);
    memcpy(data, MAGIC, sizeof MAGIC);
    spx_store_u16(data + AT_VERSION, SPX_BUNDLE_VERSION);
    spx_store_u16(data + AT_HEADER_BYTES, HEADER_BYTES);
    spx_store_u16(data + AT_ENTRY_BYTES, ENTRY_BYTES);
    spx_store_u32(data + AT_COUNT, count);
}

spx_bytes *spx_bundle_new(const spx_bytes *const *buffers, const uint64_t *hashes, size_t count) {
    uint64_t table_end = HEADER_BYTES + (uint64_t)count * ENTRY_BYTES;
    uint64_t size = table_end;
    for (size_t i = 0; i < count; i++) {
        size = spx_wire_align(size) + buffers[i]->size;
    }
    spx_bytes *bundle = size <= UINT32_MAX ? spx_bytes_new((size_t)size) : NULL;
    if (!bundle) {
        return NULL;
    }
    store_header(bundle->data, (uint32_t)count);
    size_t end = (size_t)table_end;
    for (size_t i = 0; i < count; i++) {
        size_t offset = (size_t)spx_wire_align(end);
        uint8_t *entry = bundle->data + HEADER_BYTES + i * ENTRY_BYTES;
        spx_store_u32(entry + ENTRY_OFFSET, (uint32_t)offset);
        spx_store_u32(entry + ENTRY_SIZE, (uint32_t)buffers[i]->size);
        spx_store_u64(entry + ENTRY_HASH, hashes[i]);
        memset(bundle->data + end, 0, offset - end);
        memcpy(bundle->data + offset, buffers[i]->data, buffers[i]->size);
        end = offset + buffers[i]->size;
    }
    return bundle;
}

static spx_err damaged(spx_problem *problem, const char *cause) {
    return SPX_FAIL(problem, INVALID_BUFFER, "The bundle is damaged: %s. Fetch it again.", cause);
}

/* The sizes are the bundle's own, since a later writer may add fields. */
static uint64_t entry_offset(const uint8_t *data, uint32_t index) {
    return spx_load_u16(data + AT_HEADER_BYTES) +
           (uint64_t)index * spx_load_u16(data + AT_ENTRY_BYTES);
}

spx_err spx_bundle_open(const uint8_t *data, size_t size, spx_bundle *out, spx_problem *problem) {
    if (size < HEADER_BYTES || memcmp(data, MAGIC, sizeof MAGIC) != 0) {
        return SPX_FAIL(problem, INVALID_BUFFER,
                        "These bytes do not start with the header of a bundle ('SPXM'). Check the "
                        "reply's status, and undo any compression.");
    }
    int version = spx_load_u16(data + AT_VERSION);
    if (version != SPX_BUNDLE_VERSION) {
        return SPX_FAIL(problem, INVALID_BUFFER,
                        "The bundle has version %d, and this reader knows version %d. Use a reader "
                        "that matches the server.",
                        version, SPX_BUNDLE_VERSION);
    }
    uint32_t count = spx_load_u32(data + AT_COUNT);
    if (spx_load_u16(data + AT_HEADER_BYTES) < HEADER_BYTES ||
        spx_load_u16(data + AT_ENTRY_BYTES) < ENTRY_BYTES || entry_offset(data, count) > size) {
        return damaged(problem, "its table is cut short");
    }
    *out = (spx_bundle){data, size, count};
    return SPX_OK;
}

spx_err spx_bundle_at(const spx_bundle *bundle, uint32_t index, spx_bundle_entry *out,
                      spx_problem *problem) {
    assert(index < bundle->count);
    const uint8_t *at = bundle->data + entry_offset(bundle->data, index);
    spx_bundle_entry entry = {spx_load_u32(at + ENTRY_OFFSET), spx_load_u32(at + ENTRY_SIZE),
                              spx_load_u64(at + ENTRY_HASH)};
    if ((uint64_t)entry.offset + entry.size > bundle->size) {
        return damaged(problem, "a buffer is cut short");
    }
    if (spx_hash_bytes(bundle->data + entry.offset, entry.size) != entry.hash) {
        return damaged(problem, "a buffer does not have its hash");
    }
    *out = entry;
    return SPX_OK;
}
