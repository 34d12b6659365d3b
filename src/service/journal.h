/* Writing one edit into a scene's file: its effects into the log, and what they fold to into the
 * present. Invariant: the present is always the fold, in order of place, of the effects in force.
 */
#ifndef SPX_SERVICE_JOURNAL_H
#define SPX_SERVICE_JOURNAL_H

#include "scene/edit.h"
#include "store/edit_log.h"

/* Set the first six, and zero the rest. */
typedef struct spx_entry {
    spx_db *db;
    spx_edit *edit;
    uint64_t revision;
    const char *author; /* "" for none */
    const char *group;  /* or NULL */
    int64_t undo_depth;

    int64_t step;
    bool has_new_step;
    int64_t places_used;

    /* The paint operation in hand, if it has a stroke id. Its step is 0 until it has an effect. */
    const char *stroke_id;
    spx_stroke stroke;
    bool is_resumed;
} spx_entry;

spx_journal spx_entry_journal(spx_entry *entry);

/* As the edit: undoes or redoes the step of this revision, or with 0 the author's latest. */
spx_err spx_entry_switch(spx_entry *entry, bool is_undo, uint64_t revision);

/* Logs the edit, and forgets what is now too far back to undo. */
spx_err spx_entry_close(spx_entry *entry, const spx_change *change);

#endif
