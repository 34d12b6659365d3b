/* What an edit did, for people: noted as its effects are logged, and written as JSON once it ends.
 * Nothing else depends on a summary, so an edit that has none is as good as any other. */
#ifndef SPX_SERVICE_EDIT_SUMMARY_H
#define SPX_SERVICE_EDIT_SUMMARY_H

#include "core/scene/edit.h"

/* In rising order of what they tell about an edit. */
typedef enum spx_fact_fate {
    SPX_FACT_CHANGED,
    SPX_FACT_DELETED,
    SPX_FACT_ADDED,
    SPX_FACT_FATE_COUNT,
} spx_fact_fate;

/* What became of the facts of one kind. */
typedef struct spx_fact_notes {
    size_t counts[SPX_FACT_FATE_COUNT];
    /* The last fact with the most telling change. */
    spx_fact_fate change;
    char name[sizeof(spx_instance_id)];
} spx_fact_notes;

/* Zeroed before the edit. */
typedef struct spx_edit_notes {
    spx_fact_notes facts[SPX_FACT_KIND_COUNT];
    size_t paint_tiles;
    size_t operation_count;
    spx_operation first_operation;
} spx_edit_notes;

/* Either text is NULL for no fact. */
void spx_edit_notes_add_fact(spx_edit_notes *notes, spx_fact_kind kind, const char *name,
                             const char *before, const char *after);
void spx_edit_notes_add_operation(spx_edit_notes *notes, const spx_operation *operation);

/* Writes `differences` into an open object: how many facts of each kind came, changed and went. */
void spx_edit_notes_write_counts(const spx_edit_notes *notes, spx_buffer *out);

/* For an edit that has been finished. It writes nothing for one whose kind says all, as `undo`. */
spx_err spx_edit_summarise(const spx_edit *edit, const spx_edit_notes *notes, const char *kind,
                           spx_buffer *out);

#endif
