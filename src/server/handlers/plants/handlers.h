/* The handlers of what grows in a scene, by the file that each is in. */
#ifndef SPX_HANDLERS_PLANTS_HANDLERS_H
#define SPX_HANDLERS_PLANTS_HANDLERS_H

#include "server/calls/call.h"

/* bins.c */
spx_err spx_get_bin(spx_call *call);
spx_err spx_get_hashed_bin(spx_call *call);
spx_err spx_post_buffers(spx_call *call);

/* manifests.c */
spx_err spx_get_manifest(spx_call *call);
spx_err spx_post_visible(spx_call *call);

/* instances.c */
spx_err spx_get_instances(spx_call *call);

/* query.c */
spx_err spx_post_query(spx_call *call);

/* explain.c */
spx_err spx_get_explain(spx_call *call);

/* looks.c */
spx_err spx_get_look(spx_call *call);

/* exports.c */
spx_err spx_get_export(spx_call *call);
spx_err spx_get_pack(spx_call *call);

/* preview.c */
spx_err spx_get_preview(spx_call *call);

#endif
