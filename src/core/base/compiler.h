/* What differs between compilers and builds. Each extension of gcc and clang has a plain form in
 * C11, which gives the same results. */
#ifndef SPX_BASE_COMPILER_H
#define SPX_BASE_COMPILER_H

#include <stdint.h>

#ifdef __GNUC__
#define SPX_PRAGMA(words) _Pragma(#words)
#define SPX_UNROLL(times) SPX_PRAGMA(GCC unroll times)
#define SPX_ALWAYS_INLINE inline __attribute__((always_inline))
#define SPX_PREFETCH(address) __builtin_prefetch(address)
#else
#define SPX_UNROLL(times)
#define SPX_ALWAYS_INLINE inline
#define SPX_PREFETCH(address) ((void)(address))
#endif

/* gcc takes `printf` to mean Microsoft's old dialect on Windows. */
#if defined(__GNUC__) && !defined(__clang__)
#define SPX_FORMAT(index, first) __attribute__((format(gnu_printf, index, first)))
#elif defined(__GNUC__)
#define SPX_FORMAT(index, first) __attribute__((format(printf, index, first)))
#else
#define SPX_FORMAT(index, first)
#endif

/* Each has the compiler check the format, which is the argument at this index from 1. */
#define SPX_PRINTF(format_index) SPX_FORMAT(format_index, (format_index) + 1)
#define SPX_VPRINTF(format_index) SPX_FORMAT(format_index, 0)

/* The build works out two large tables, which hardly compress. So a build that is downloaded, and
 * has one thread, defines SPX_COMPUTE_TABLES, and libspinifex fills each before its first use. */
#ifdef SPX_COMPUTE_TABLES
#define SPX_TABLE
#else
#define SPX_TABLE const
#endif

/* The index of the lowest bit that is set. One must be. */
static inline int spx_lowest_bit(uint64_t bits) {
#ifdef __GNUC__
    return __builtin_ctzll(bits);
#else
    int index = 0;
    for (; !(bits & 1); bits >>= 1) {
        index++;
    }
    return index;
#endif
}

#endif
