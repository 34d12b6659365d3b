/* Hashes: small ones that stand in for randomness, and 128-bit digests that name content. */
#ifndef SPX_BASE_HASH_H
#define SPX_BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* 2^64 over the golden ratio. Mixing state, state + STEP, ... gives the SplitMix64 sequence. */
#define SPX_HASH_STEP 0x9e3779b97f4a7c15u

static inline uint64_t spx_hash_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Takes one more field into a hash. */
static inline uint64_t spx_hash_with(uint64_t hash, uint64_t field) {
    return spx_hash_mix((hash + SPX_HASH_STEP) ^ field);
}

static inline uint64_t spx_hash_at(uint64_t hash, int32_t x, int32_t z) {
    return spx_hash_with(hash, (uint64_t)(uint32_t)x << 32 | (uint32_t)z);
}

/* For the hot loops, since SIMD multiplies 32 bits at a time. The constants are Chris Wellons's
 * "lowbias32". */
static inline uint32_t spx_hash32_mix(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return bits ^ bits >> 16;
}

#define SPX_HASH32_STEP 0x9e3779b9u

/* Takes two fields into a seed. */
static inline uint32_t spx_hash32_at(uint64_t seed, uint32_t x, uint32_t z) {
    return spx_hash32_mix((spx_hash32_mix(x ^ (uint32_t)seed) + (uint32_t)(seed >> 32)) ^ z);
}

/* Further bits from the same source. */
static inline uint32_t spx_hash32_next(uint32_t bits) {
    return spx_hash32_mix(bits + SPX_HASH32_STEP);
}

/* The low 16 bits as a fraction from 0 up to 1. */
static inline float spx_hash_fraction(uint64_t bits) {
    return (float)(int32_t)((uint32_t)bits & 0xffff) * 0x1p-16f;
}

/* XXH3, 64 bits. */
uint64_t spx_hash_bytes(const void *data, size_t size);
uint64_t spx_hash_text(uint64_t hash, const char *text);

typedef struct spx_digest {
    uint64_t low, high;
} spx_digest;

/* XXH3, 128 bits. */
spx_digest spx_digest_bytes(const void *data, size_t size);

/* Each takes one more field into a digest. */
void spx_digest_add(spx_digest *digest, spx_digest field);
void spx_digest_add_integer(spx_digest *digest, int64_t field);
void spx_digest_add_number(spx_digest *digest, double field);
void spx_digest_add_text(spx_digest *digest, const char *field);

static inline bool spx_digest_equal(spx_digest a, spx_digest b) {
    return a.low == b.low && a.high == b.high;
}

/* How a 64-bit hash appears on the wire: 16 lower-case hex digits. */
typedef struct spx_hex {
    char text[17];
} spx_hex;

spx_hex spx_hash_hex(uint64_t hash);

#endif
