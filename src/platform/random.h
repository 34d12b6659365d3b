/* The system's random numbers, for ids and for seeds that nobody chose. */
#ifndef SPX_PLATFORM_RANDOM_H
#define SPX_PLATFORM_RANDOM_H

#include <stddef.h>

#include "core/base/error.h"

spx_err spx_random_bytes(void *out, size_t size, spx_problem *problem);

#endif
