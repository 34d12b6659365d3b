/* What the versions of biomes and of models have in common. */
#ifndef SPX_HANDLERS_LIBRARY_VERSIONS_H
#define SPX_HANDLERS_LIBRARY_VERSIONS_H

#include "server/calls/call.h"

/* Replies with a page of them, and gives how many it holds. */
size_t spx_list_versions(spx_call *call, const char *kind, const char *name);

/* The one that the path names. */
int64_t spx_version_number(spx_call *call);

#endif
