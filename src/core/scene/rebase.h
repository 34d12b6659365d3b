/* Applying a logged change to a fact again, after an undo or a redo has altered the value that it
 * was made to. As in a rebase in git, only what the change altered is carried over. */
#ifndef SPX_SCENE_REBASE_H
#define SPX_SCENE_REBASE_H

#include "core/scene/scene.h"

/* The JSON that a change found, and the JSON that it made. Here any text is NULL for no fact. */
typedef struct spx_fact_change {
    const char *base, *made;
} spx_fact_change;

typedef enum spx_rebase_outcome {
    SPX_REBASE_APPLIED,
    SPX_REBASE_NO_TARGET, /* what it changed is not there, so it leaves things as they are */
    SPX_REBASE_CLASH,     /* it makes a fact that is there already, and the two cannot be one */
} spx_rebase_outcome;

/* Writes the fact that results from the change to `onto`, or nothing if there is none. The result
 * has yet to be checked. */
spx_rebase_outcome spx_rebase_fact(const spx_fact_type *type, spx_fact_change change,
                                   const char *onto, spx_buffer *out, spx_problem *problem);

/* The same, field by field, for any JSON object that is always there. */
spx_err spx_rebase_fields(spx_fact_change change, const char *onto, spx_buffer *out,
                          spx_problem *problem);

/* What a fact type's `merge` is given. Only `onto` may be absent. */
typedef struct spx_fact_merge {
    spx_json base, made, onto;
    const char *made_text, *onto_text;
} spx_fact_merge;

/* Writes `onto`, with each field in which `made` differs from `base` as it is in `made`. */
void spx_merge_fields(const spx_fact_merge *merge, spx_buffer *out);

#endif
