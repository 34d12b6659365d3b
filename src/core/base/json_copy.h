/* Writing back JSON that was read. */
#ifndef SPX_BASE_JSON_COPY_H
#define SPX_BASE_JSON_COPY_H

#include "core/base/buffer.h"
#include "core/base/json_read.h"

/* Compact, with members in the order they were written. */
void spx_put_json(spx_buffer *out, const char *key, spx_json value);

/* Compact, with members sorted by key: equal values give equal text. */
void spx_put_canonical(spx_buffer *out, const char *key, spx_json value);

#endif
