/* A request's target and headers, gathered piece by piece. Private to this folder. */
#ifndef SPX_HTTP_HEAD_H
#define SPX_HTTP_HEAD_H

#include "core/base/buffer.h"

/* Offsets into the head's text, which moves as it grows. */
typedef struct spx_header {
    uint32_t name, value;
} spx_header;

/* Zeroed is empty. Nothing changes it after spx_head_settle, so any thread may then read it. */
typedef struct spx_head {
    spx_buffer text;               /* the target, then names and values, each ended by a NUL */
    SPX_ARRAY(spx_header) headers; /* complete ones only */
    uint32_t line_start;           /* of the header being gathered; 0 until the target is whole */
    const char *path, *query;      /* set by spx_head_settle */
} spx_head;

/* Adds to the target, name or value being gathered. The caller bounds the total. */
spx_err spx_head_add(spx_head *head, const char *text, size_t size, spx_problem *problem);
spx_err spx_head_end_target(spx_head *head, spx_problem *problem);
spx_err spx_head_end_name(spx_head *head, spx_problem *problem);
spx_err spx_head_end_value(spx_head *head, spx_problem *problem);

/* Checks Host, joins repeated headers and splits the target. Call it once, on a head that was cut
 * short too. Even when it fails, path and query are set. */
spx_err spx_head_settle(spx_head *head, bool needs_host, spx_problem *problem);

/* The header's value, whatever the case of its name; NULL if absent. */
const char *spx_head_find(const spx_head *head, const char *name);

void spx_head_free(spx_head *head);

#endif
