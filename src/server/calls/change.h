/* What every change has in common: author, group, dry_run, preconditions and Idempotency-Key. */
#ifndef SPX_CALLS_CHANGE_H
#define SPX_CALLS_CHANGE_H

#include "server/calls/call.h"

/* Fills those fields of a request whose `kind` and work are set, and makes the call its `user` if
 * it has none. With an open scene, it holds the key until the handler returns. */
spx_err spx_change_read(spx_call *call, spx_edit_request *edit_request);

/* A request that has been read, as the library takes it. */
spx_save spx_change_save(const spx_call *call, const spx_edit_request *edit_request,
                         const char *name);

/* For an edit that sets no tiles: tries it outside the queue and drops the result, so that any new
 * biome is calibrated without holding up the scene's brushes. */
void spx_change_precalibrate(spx_call *call, const spx_edit_request *edit_request);

/* Takes the outcome's reply as the call's. */
void spx_change_reply(spx_call *call, spx_outcome *outcome);

/* Told from the reply, so that a retry gets the status that the first request had. */
bool spx_change_has_created(const spx_call *call);

/* Submits a request that has been read, and replies with the outcome. */
spx_err spx_change_submit(spx_call *call, spx_edit_request *edit_request);

/* Reads, submits and replies, for an edit whose `user` is the call. */
spx_err spx_change_scene(spx_call *call, const char *kind, spx_edit_fn edit);

/* The same for a change that makes or deletes a whole scene, biome or model. Its key is
 * remembered apart from that, so that a late retry cannot touch a successor of the same name. Set
 * the status first. `change` writes its reply, and then passes on the request's receipt. */
spx_err spx_change_existence(spx_call *call, spx_edit_request *edit_request,
                             spx_err (*change)(spx_call *call, spx_edit_request *edit_request));

/* Writes a change's members into an open object. */
void spx_change_write(const spx_change *change, spx_buffer *out);

#endif
