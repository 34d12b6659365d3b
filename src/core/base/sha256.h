/* SHA-256, as in FIPS 180-4. It is for the checks in source files, and guards no secret. */
#ifndef SPX_BASE_SHA256_H
#define SPX_BASE_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { SPX_SHA256_BLOCK_BYTES = 64, SPX_SHA256_WORDS = 8 };

typedef struct spx_sha256 {
    uint32_t words[SPX_SHA256_WORDS]; /* once finished, the digest, each with its high byte first */
    uint8_t block[SPX_SHA256_BLOCK_BYTES];
    uint64_t size_bytes;
} spx_sha256;

spx_sha256 spx_sha256_start(void);
void spx_sha256_add(spx_sha256 *sha, const void *data, size_t size);
void spx_sha256_finish(spx_sha256 *sha);

#endif
