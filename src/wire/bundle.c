#include "wire/bundle.h"

#include "wire/bin.h"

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
