/* libuv, for all of our code. On Windows its header brings in the system's, which define away the
 * words near and far. */
#ifndef SPX_PLATFORM_LIBUV_H
#define SPX_PLATFORM_LIBUV_H

#include <uv.h>

#ifdef _WIN32
#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR
#endif

#endif
