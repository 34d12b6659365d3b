/* The route table. A test holds it to proto/openapi.json, both ways. */
#ifndef SPX_API_ROUTES_H
#define SPX_API_ROUTES_H

#include "server/calls/call.h"

extern const spx_route spx_routes[];
extern const size_t spx_route_count;

/* Sets call->route from its method and URL, or fails with 404 or 405. */
spx_err spx_route_find(spx_call *call, const char *method);

/* Adds a header that lists the methods of the call's path. False if it has none. */
bool spx_route_list_methods(spx_call *call, const char *header);

/* Refuses an unknown query parameter, and a segment that should be a name and is not. */
spx_err spx_route_check(spx_call *call);

#endif
