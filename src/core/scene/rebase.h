/* Making a logged change to a fact again, on top of what an undo or a redo has left. A change holds
 * only what differs between the fact that it found and the one that it made. */
#ifndef SPX_SCENE_REBASE_H
#define SPX_SCENE_REBASE_H

#include "core/scene/scene.h"

/* Any text is NULL for no fact. */
typedef struct spx_fact_change {
    const char *base, *made;
} spx_fact_change;

typedef enum spx_rebase_outcome {
    SPX_REBASE_APPLIED,
    SPX_REBASE_STRANDED, /* what it changed is not there, so it leaves things as they are */
    SPX_REBASE_TAKEN,    /* it makes what is there already, and the two cannot be one */
} spx_rebase_outcome;

/* Writes the fact that results, or nothing if there is none. That may not be valid. */
spx_rebase_outcome spx_rebase_fact(spx_fact_kind kind, spx_fact_change change, const char *onto,
                                   spx_buffer *out, spx_problem *problem);

/* The same, field by field, for any JSON object that is always there. */
spx_err spx_rebase_fields(spx_fact_change change, const char *onto, spx_buffer *out,
                          spx_problem *problem);

#endif
