/* Undo and redo, of any step in a scene's log. Here, to "switch" a step means to undo or redo it.
 * Invariant: the scene is what it would be had the steps that are undone never been made. A switch
 * that cannot keep to that is refused. */
#ifndef SPX_SERVICE_UNDO_H
#define SPX_SERVICE_UNDO_H

#include "server/service/edit_log_writer.h"

/* Makes the writer's edit the undo or redo of this revision's step; with 0, the author's latest. */
spx_err spx_log_writer_switch(spx_log_writer *writer, bool is_undo, uint64_t revision);

#endif
