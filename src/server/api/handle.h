/* Runs a route's handler, with its scene open and its JSON parsed. */
#ifndef SPX_API_HANDLE_H
#define SPX_API_HANDLE_H

#include "server/calls/call.h"

/* On the loop it may instead set the call's `needs_pool`. */
spx_err spx_handle(spx_call *call);

#endif
