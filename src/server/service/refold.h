/* Folding a scene's log again, once an effect in the midst of it has been switched or changed. */
#ifndef SPX_SERVICE_REFOLD_H
#define SPX_SERVICE_REFOLD_H

#include "server/service/log_writer.h"
#include "server/store/effects.h"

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
