/* Little-endian fields at any alignment. Compilers turn each into one load or store. */
#ifndef SPX_BASE_ENDIAN_H
#define SPX_BASE_ENDIAN_H

#include <stdint.h>
#include <string.h>

static inline uint32_t spx_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float spx_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Spinifex needs a little-endian processor."
#endif

static inline uint16_t spx_load_u16(const uint8_t *at) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint32_t spx_load_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t spx_load_u64(const uint8_t *at) {
    return spx_load_u32(at) | (uint64_t)spx_load_u32(at + 4) << 32;
}

static inline float spx_load_f32(const uint8_t *at) {
    return spx_float_from_bits(spx_load_u32(at));
}

static inline void spx_store_u16(uint8_t *at, uint16_t value) {
    memcpy(at, &value, sizeof value);
}

static inline void spx_store_u32(uint8_t *at, uint32_t value) {
    memcpy(at, &value, sizeof value);
}

static inline void spx_store_u64(uint8_t *at, uint64_t value) {
    spx_store_u32(at, (uint32_t)value);
    spx_store_u32(at + 4, (uint32_t)(value >> 32));
}

static inline void spx_store_f32(uint8_t *at, float value) {
    spx_store_u32(at, spx_float_bits(value));
}

#endif
