/* Many instance buffers in one reply, as proto/buffer.md lays it out. */
#ifndef SPX_BIN_FORMAT_BUNDLE_H
#define SPX_BIN_FORMAT_BUNDLE_H

#include <stddef.h>
#include <stdint.h>

#include "core/base/buffer.h"

enum { SPX_BUNDLE_VERSION = 1 };

/* A copy of `count` buffers, in this order, each listed with its hash. NULL when memory is short,
 * or the bundle would reach 4 GiB. */
spx_bytes *spx_bundle_new(const spx_bytes *const *buffers, const uint64_t *hashes, size_t count);

/* A bundle being read. It borrows the bytes. */
typedef struct spx_bundle {
    const uint8_t *data;
    size_t size;
    uint32_t count;
} spx_bundle;

typedef struct spx_bundle_entry {
    uint32_t offset, size;
    uint64_t hash;
} spx_bundle_entry;

/* Safe on any bytes: once it passes, the table lies within them. */
spx_err spx_bundle_open(const uint8_t *data, size_t size, spx_bundle *out, spx_problem *problem);

/* index < bundle->count. Once it passes, the buffer lies within the bundle and has its hash. */
spx_err spx_bundle_at(const spx_bundle *bundle, uint32_t index, spx_bundle_entry *out,
                      spx_problem *problem);

#endif
