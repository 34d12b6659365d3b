/* libspinifex without its transport, as one file of C11. MIT licence.
 *
 * Add it to a build with spinifex.h beside it. It needs these, as headers and as code:
 *
 *     cglm       <cglm/cglm.h>, headers alone      MIT
 *     cJSON      <cJSON.h>                         MIT
 *     xxHash     <xxhash.h>, 0.8 or later          BSD
 *     Zstandard  <zstd.h>, only the decoder        BSD
 *
 * It uses the threads and files of POSIX or Windows. Define SPX_NO_SYSTEM for a platform that has
 * neither: give a world its pack as `data` then, and a bake a `read` function. Plants grow within
 * your calls, unless you give the world a `run_task`.
 *
 * Only the functions of spinifex.h are visible outside it. */

#if defined(__MINGW32__) && !defined(__USE_MINGW_ANSI_STDIO)
#define __USE_MINGW_ANSI_STDIO 1 /* for %zu */
#endif
#if defined(__MINGW32__) && !defined(__clang__) && !defined(SPX_NO_AVX2)
#define SPX_NO_AVX2 /* gcc does not align the stack for it there: its bug 54412 */
#endif
#if defined(_MSC_VER) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS
#endif
#if defined(__APPLE__) && !defined(_DARWIN_C_SOURCE)
#define _DARWIN_C_SOURCE
#endif
#if !defined(SPX_NO_SYSTEM) && !defined(_WIN32) && !defined(_XOPEN_SOURCE)
#define _XOPEN_SOURCE 700
#endif

/* A scene grows the same bytes everywhere only if each operation on floats is rounded by itself, as
 * written. What a compiler does not report here, spx_world_create finds by trying. */
#include <float.h>

/* 16 says only how _Float16 is evaluated. */
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16
#error "Spinifex needs floats without extra precision. On x86, give -msse2 -mfpmath=sse."
#endif
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(_M_FP_FAST)
#error "Spinifex needs exact floats. Give this file -fno-fast-math, or /fp:precise."
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#elif defined(__GNUC__) && !defined(__clang__)
/* The last changes no result. It lets comparisons be vectorised. */
#pragma GCC optimize("fp-contract=off", "no-trapping-math")
#else
#pragma STDC FP_CONTRACT OFF
#endif

/* It has parts that only the server uses, and messages that are meant to be cut to fit. */
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#endif
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wformat-truncation"
#endif
