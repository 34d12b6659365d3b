/* Undo and redo. Invariant: the scene is what it would be had the steps that are undone never been
 * made. A switch that cannot keep to that is refused. */
#ifndef SPX_SERVICE_UNDO_H
#define SPX_SERVICE_UNDO_H

#include "server/service/log_writer.h"

/* As the edit: undoes or redoes the step of this revision, or with 0 the author's latest. */
spx_err spx_log_writer_switch(spx_log_writer *writer, bool is_undo, uint64_t revision);

#endif
