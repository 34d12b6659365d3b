/* Many instance buffers in one reply, as proto/buffer.md lays it out. */
#ifndef SPX_WIRE_BUNDLE_H
#define SPX_WIRE_BUNDLE_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

enum { SPX_BUNDLE_VERSION = 1 };

/* A copy of `count` buffers, in this order, each listed with its hash. NULL when memory is short,
 * or the bundle would reach 4 GiB. */
spx_bytes *spx_bundle_new(const spx_bytes *const *buffers, const uint64_t *hashes, size_t count);

#endif
