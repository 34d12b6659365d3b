/* Replaying part of a scene's log. A fact or a tile is the fold of its effects: each that is in
 * force, applied in order. When undo, redo or a late piece of a stroke alters an effect in the
 * middle of the log, those after it are folded again. */
#ifndef SPX_SERVICE_REPLAY_EFFECTS_H
#define SPX_SERVICE_REPLAY_EFFECTS_H

#include "server/service/edit_log_writer.h"
#include "server/store/edit_log_effects.h"

/* The scene as it stood before the writer's `place`. */
spx_past spx_log_writer_past(spx_log_writer *writer);

/* Folds the pending tile effects, and those that they bear on, into the file and the draft. They go
 * in order of place, so whatever a derived effect reads is up to date by then. It stops wherever a
 * tile comes out as it was. */
spx_err spx_refold_tiles(spx_log_writer *writer);

/* Folds a fact's effects from the cursor's place on, and writes the result, which is empty for no
 * fact. Fails with SPX_ERR_CONFLICT if a later change cannot stand on what is left. */
spx_err spx_refold_fact(spx_log_writer *writer, spx_log_cursor cursor, spx_buffer *out);

#endif
