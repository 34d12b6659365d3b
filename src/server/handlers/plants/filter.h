/* Which species a request is for, by its `set`, `species` and `solid`. */
#ifndef SPX_HANDLERS_PLANTS_FILTER_H
#define SPX_HANDLERS_PLANTS_FILTER_H

#include "server/calls/call.h"

typedef struct spx_filter {
    spx_sets sets;    /* by default plants, or the sets of the species named */
    bool *wants_kind; /* for each of the snapshot's plan; in the call's arena */
} spx_filter;

spx_err spx_filter_read(spx_call *call, spx_filter *out);

#endif
