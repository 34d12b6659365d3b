#include "core/base/sha256.h"

#include <string.h>

enum { ROUNDS = 64, BLOCK_WORDS = 16, SIZE_BYTES = 8 };

/* The first 32 bits of the fractions of the first primes' cube roots. */
static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint32_t rotate(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

static void expand(const uint8_t *block, uint32_t out[ROUNDS]) {
    for (int i = 0; i < BLOCK_WORDS; i++, block += 4) {
        out[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    }
    for (int i = BLOCK_WORDS; i < ROUNDS; i++) {
        uint32_t x = out[i - 15], y = out[i - 2];
        out[i] = out[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + out[i - 7] +
                 (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
}

static void take_block(spx_sha256 *sha) {
    uint32_t schedule[ROUNDS], *s = sha->words;
    expand(sha->block, schedule);
    uint32_t a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                      round_constants[i] + schedule[i];
        uint32_t t2 =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    s[0] += a, s[1] += b, s[2] += c, s[3] += d, s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

/* Likewise of their square roots. */
spx_sha256 spx_sha256_start(void) {
    return (spx_sha256){.words = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                  0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
}

void spx_sha256_add(spx_sha256 *sha, const void *data, size_t size) {
    for (const uint8_t *bytes = data; size > 0;) {
        size_t held = sha->size_bytes % SPX_SHA256_BLOCK_BYTES,
               room = SPX_SHA256_BLOCK_BYTES - held;
        size_t taken = size < room ? size : room;
        memcpy(sha->block + held, bytes, taken);
        sha->size_bytes += taken, bytes += taken, size -= taken;
        if (taken == room) {
            take_block(sha);
        }
    }
}

void spx_sha256_finish(spx_sha256 *sha) {
    static const uint8_t padding[SPX_SHA256_BLOCK_BYTES] = {0x80};
    uint8_t bits[SIZE_BYTES];
    for (int i = 0; i < SIZE_BYTES; i++) {
        bits[i] = (uint8_t)(8 * sha->size_bytes >> (56 - 8 * i));
    }
    spx_sha256_add(sha, padding,
                   SPX_SHA256_BLOCK_BYTES -
                       (sha->size_bytes + SIZE_BYTES) % SPX_SHA256_BLOCK_BYTES);
    spx_sha256_add(sha, bits, SIZE_BYTES);
}
