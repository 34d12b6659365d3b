/* Paged lists. Every page of one list comes from the revision that its first page did. */
#ifndef SPX_CALLS_PAGE_H
#define SPX_CALLS_PAGE_H

#include "server/calls/call.h"

typedef struct spx_page {
    size_t limit;
    const char *cursor; /* where the last page stopped; "" on the first */
} spx_page;

/* Reads `limit`. */
size_t spx_page_size(spx_call *call, size_t fallback);

/* Reads `limit` and `page`. On a later page, call->snapshot becomes the list's. */
spx_err spx_page_read(spx_call *call, size_t default_limit, spx_page *out);

/* Ends the reply's array and object with `next`: the URL of the page that starts at this cursor, or
 * null for NULL. */
spx_err spx_page_end(spx_call *call, const char *cursor);

/* A list that took more than a page's work to make is kept in the cache for the pages after. It is
 * found only through the same snapshot and query, so it may borrow from the snapshot. `part` tells
 * apart the lists of one query. */
const void *spx_page_recall(spx_call *call, size_t part); /* retained for the caller, or NULL */
void spx_page_keep(spx_call *call, size_t part, const void *shared, size_t size_bytes);

#endif
