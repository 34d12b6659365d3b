/* Hot loops run over columns of 32-bit values, and use AVX2 where the processor has it.
 *
 * Invariant: the plain C is the specification, and AVX2 gives the same bits. Most kernels are one
 * loop compiled twice, and compilers vectorise that loop for other processors too. */
#ifndef SPX_BASE_SIMD_H
#define SPX_BASE_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/compiler.h"

/* Kernels may read and write this many values past a column's end, so columns have the room. */
enum { SPX_LANES = 8 };

/* Set before main: the processor has AVX2, and the environment has no SPINIFEX_SIMD=off. */
extern bool spx_uses_avx2;

#if defined(__x86_64__) && defined(__GNUC__) && !defined(SPX_NO_AVX2)
#define SPX_HAS_AVX2_CODE
#define SPX_AVX2 __attribute__((target("avx2,popcnt")))
#define SPX_CHOOSE(avx2, plain) (spx_uses_avx2 ? (avx2) : (plain))

/* For each set of lanes, as bits, the places of those lanes and then zeros. */
extern uint8_t spx_lane_places[1 << SPX_LANES][SPX_LANES];
#else
#define SPX_AVX2
#define SPX_CHOOSE(avx2, plain) ((void)(avx2), (plain))
#endif

/* Defines `static void name(parameters)` from the body that follows, once for AVX2 and once not. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are lists, in their own parentheses */
#define SPX_KERNEL(name, parameters, arguments)           \
    static SPX_ALWAYS_INLINE void name##_body parameters; \
    static SPX_AVX2 void name##_avx2 parameters {         \
        name##_body arguments;                            \
    }                                                     \
    static void name##_plain parameters {                 \
        name##_body arguments;                            \
    }                                                     \
    static void name parameters {                         \
        SPX_CHOOSE(name##_avx2, name##_plain) arguments;  \
    }                                                     \
    static inline void name##_body parameters
/* NOLINTEND(bugprone-macro-parentheses) */

/* A kernel as an inline function, for a call with too few values to choose a form for. */
#define SPX_KERNEL_BODY(name) name##_body

/* Copies those 32-bit values of `from` whose `keeps` is -1, and not 0, to the front of `to`, which
 * may be `from`. Returns how many. */
size_t spx_column_filter(void *to, const void *from, const int32_t *keeps, size_t count);

#endif
