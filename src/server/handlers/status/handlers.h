/* The handlers of the server itself, and of its editor, by the file that each is in. */
#ifndef SPX_HANDLERS_STATUS_HANDLERS_H
#define SPX_HANDLERS_STATUS_HANDLERS_H

#include "server/calls/call.h"

/* status.c */
spx_err spx_get_health(spx_call *call);
spx_err spx_get_access(spx_call *call);
spx_err spx_get_openapi(spx_call *call);

/* metrics.c */
spx_err spx_get_metrics(spx_call *call);

/* editor_files.c */
spx_err spx_get_editor(spx_call *call);
spx_err spx_get_editor_file(spx_call *call);

#endif
