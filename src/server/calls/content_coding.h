/* Content codings: which a client gets, and compressing for it. Nothing is compressed on the loop.
 *
 * A buffer is compressed once, and kept in the cache. Large JSON is compressed for each reply.
 * Either is sent as it is unless that saves a tenth, or the client refuses it so. */
#ifndef SPX_CALLS_CONTENT_CODING_H
#define SPX_CALLS_CONTENT_CODING_H

#include "server/calls/call.h"

/* From the least to the most preferred. */
typedef enum spx_coding { SPX_IDENTITY, SPX_GZIP, SPX_ZSTD } spx_coding;

typedef struct spx_coding_choice {
    spx_coding coding;
    bool refuses_identity;
} spx_coding_choice;

/* From the value of Accept-Encoding (RFC 9110, 12.5.3). */
spx_coding_choice spx_coding_choose(const char *accepted);

/* Replies with a buffer and its ETag, or with 304. On the loop it may set `needs_pool` instead, and
 * then has added no header. */
spx_err spx_coding_reply(spx_call *call, uint64_t hash, const spx_bytes *buffer);

/* In a pool, after the handler: compresses its reply, if that is large JSON. */
void spx_coding_compress_json(spx_call *call);

#endif
