#include "core/base/simd.h"

#include <stdlib.h>
#include <string.h>

bool spx_uses_avx2;

static size_t filter(uint8_t *to, const uint8_t *from, const int32_t *keeps, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        memmove(to + 4 * kept, from + 4 * i, 4);
        kept += keeps[i] & 1;
    }
    return kept;
}

#ifdef SPX_HAS_AVX2_CODE
#include <immintrin.h>

uint8_t spx_lane_places[1 << SPX_LANES][SPX_LANES];

__attribute__((constructor)) static void choose_kernels(void) {
    const char *setting = getenv("SPINIFEX_SIMD");
    __builtin_cpu_init();
    spx_uses_avx2 = __builtin_cpu_supports("avx2") && !(setting && strcmp(setting, "off") == 0);
    for (unsigned lanes = 0; lanes < 1 << SPX_LANES; lanes++) {
        for (unsigned lane = 0, next = 0; lane < SPX_LANES; lane++) {
            if (lanes >> lane & 1) {
                spx_lane_places[lanes][next++] = (uint8_t)lane;
            }
        }
    }
}

static SPX_AVX2 size_t filter_avx2(uint8_t *to, const uint8_t *from, const int32_t *keeps,
                                   size_t count) {
    size_t kept = 0;
    unsigned lanes = 0;
    for (size_t i = 0; i < count; i += SPX_LANES) {
        lanes = (unsigned)_mm256_movemask_ps(_mm256_loadu_ps((const void *)(keeps + i)));
        __m256i places = _mm256_cvtepu8_epi32(_mm_loadu_si64(spx_lane_places[lanes]));
        __m256i values = _mm256_loadu_si256((const void *)(from + 4 * i));
        _mm256_storeu_si256((void *)(to + 4 * kept), _mm256_permutevar8x32_epi32(values, places));
        kept += (size_t)__builtin_popcount(lanes);
    }
    /* The last lanes may have been past the end. */
    return kept - (size_t)__builtin_popcount(lanes >> ((count - 1) % SPX_LANES + 1));
}
#define FILTER SPX_CHOOSE(filter_avx2, filter)

#elif defined(__wasm_simd128__) && defined(__GNUC__)
#include <wasm_simd128.h>

static size_t filter_wasm(uint8_t *to, const uint8_t *from, const int32_t *keeps, size_t count) {
    /* The bytes of each lane; and for each set of lanes, as bits, those of its lanes in order. */
    enum { A = 0x03020100, B = 0x07060504, C = 0x0b0a0908, D = 0x0f0e0d0c };
    static const int32_t places[16][4] = {
        {0}, {A},    {B},    {A, B},    {C},    {A, C},    {B, C},    {A, B, C},
        {D}, {A, D}, {B, D}, {A, B, D}, {C, D}, {A, C, D}, {B, C, D}, {A, B, C, D}};
    size_t kept = 0, i = 0;
    for (; i + 4 <= count; i += 4) {
        unsigned lanes = (unsigned)wasm_i32x4_bitmask(wasm_v128_load(keeps + i));
        v128_t values = wasm_v128_load(from + 4 * i);
        wasm_v128_store(to + 4 * kept, wasm_i8x16_swizzle(values, wasm_v128_load(places[lanes])));
        kept += (size_t)__builtin_popcount(lanes);
    }
    return kept + filter(to + 4 * kept, from + 4 * i, keeps + i, count - i);
}
#define FILTER filter_wasm

#else
#define FILTER filter
#endif

size_t spx_column_filter(void *to, const void *from, const int32_t *keeps, size_t count) {
    return FILTER(to, from, keeps, count);
}
