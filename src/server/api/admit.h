/* All that can be decided from a request's head: its site, route, role, names and parameters. */
#ifndef SPX_API_ADMIT_H
#define SPX_API_ADMIT_H

#include "server/calls/call.h"

/* Leaves the route NULL if the call is answered already, as a preflight is. */
spx_err spx_admit(spx_call *call);

#endif
