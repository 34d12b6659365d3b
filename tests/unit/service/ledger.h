/* A test's own copy of every effect that a scene has logged, and a fold of them from nothing.
 * It shares no code with the journal, and reads no effect's `prior`, `step` or `in_force`. */
#ifndef SPX_TESTS_SERVICE_LEDGER_H
#define SPX_TESTS_SERVICE_LEDGER_H

#include "rig.h"

typedef struct ledger {
    SPX_ARRAY(struct effect *) effects; /* in order of place */
    int64_t merged_pieces;              /* how often an effect's coverage has grown */
} ledger;

/* Starts from the facts of a scene that has just been made. */
ledger ledger_open(const rig *r);
void ledger_free(ledger *l);

/* Copies what is new in the log. What the log has forgotten is kept. */
void ledger_catch_up(ledger *l, const rig *r);

/* Fails unless the view is the fold of the effects of the revisions that are in force. */
void assert_view_is_fold(const ledger *l, const bool *is_in_force, const spx_view *view);

#endif
