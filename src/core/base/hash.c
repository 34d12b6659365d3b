#include "core/base/hash.h"

#include <string.h>
#include <xxhash.h>

#include "core/base/endian.h"

uint64_t spx_hash_bytes(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

uint64_t spx_hash_text(uint64_t hash, const char *text) {
    return spx_hash_with(hash, spx_hash_bytes(text, strlen(text)));
}

spx_digest spx_digest_bytes(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (spx_digest){hash.low64, hash.high64};
}

void spx_digest_add(spx_digest *digest, spx_digest field) {
    uint8_t bytes[32];
    spx_store_u64(bytes, digest->low);
    spx_store_u64(bytes + 8, digest->high);
    spx_store_u64(bytes + 16, field.low);
    spx_store_u64(bytes + 24, field.high);
    *digest = spx_digest_bytes(bytes, sizeof bytes);
}

void spx_digest_add_integer(spx_digest *digest, int64_t field) {
    spx_digest_add(digest, (spx_digest){(uint64_t)field, 0});
}

void spx_digest_add_number(spx_digest *digest, double field) {
    double positive_zero = field + 0.0;
    uint64_t bits;
    memcpy(&bits, &positive_zero, sizeof bits);
    spx_digest_add(digest, (spx_digest){bits, 0});
}

void spx_digest_add_text(spx_digest *digest, const char *field) {
    spx_digest_add(digest, spx_digest_bytes(field, strlen(field)));
}

spx_hex spx_hash_hex(uint64_t hash) {
    spx_hex hex = {{0}};
    for (int i = 0; i < 16; i++) {
        hex.text[i] = "0123456789abcdef"[hash >> (60 - 4 * i) & 15];
    }
    return hex;
}
