/* Random edits of every kind, crowded onto a few tiles and names so that they meet. */
#ifndef SPX_TESTS_SERVICE_MOVES_H
#define SPX_TESTS_SERVICE_MOVES_H

#include "service_fixture.h"

typedef enum edit_kind {
    EDIT_PAINT,
    EDIT_DENSITY,
    EDIT_TERRAIN,
    EDIT_FLATTEN,
    EDIT_OBJECTS,
    EDIT_REMOVAL,
    EDIT_PIN,
    EDIT_RESTORE,
    EDIT_LAYER,
    EDIT_DELETE_LAYER,
    EDIT_SEED,
    EDIT_BIOME,
    EDIT_RECT,
    EDIT_KINDS
} edit_kind;

enum { STROKE_IDS = 5 };

/* Many are refused, since they name what is not there. */
typedef struct random_edit {
    edit_kind kind;
    test_random *random;
    unsigned strokes;       /* set by the edit: a bit for each stroke id that it painted under */
    int pieces[STROKE_IDS]; /* sent so far under each id; the next starts where the last ended */
} random_edit;

random_edit edit_choose(test_random *random);

/* An spx_edit_fn, whose user is the move. */
spx_err edit_make(void *user, spx_edit *edit, uint64_t revision);

#endif
