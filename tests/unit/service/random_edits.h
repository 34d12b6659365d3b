/* Random edits of every kind, crowded onto a few tiles and names so that they meet. */
#ifndef SPX_TESTS_SERVICE_MOVES_H
#define SPX_TESTS_SERVICE_MOVES_H

#include "service_fixture.h"

typedef enum move_kind {
    MOVE_PAINT,
    MOVE_DENSITY,
    MOVE_TERRAIN,
    MOVE_FLATTEN,
    MOVE_OBJECTS,
    MOVE_REMOVAL,
    MOVE_PIN,
    MOVE_RESTORE,
    MOVE_LAYER,
    MOVE_DELETE_LAYER,
    MOVE_SEED,
    MOVE_BIOME,
    MOVE_RECT,
    MOVE_KINDS
} move_kind;

enum { STROKE_IDS = 5 };

/* Many are refused, since they name what is not there. */
typedef struct move {
    move_kind kind;
    test_random *random;
    unsigned strokes;       /* set by the edit: a bit for each stroke id that it painted under */
    int pieces[STROKE_IDS]; /* sent so far under each id; the next starts where the last ended */
} move;

move move_choose(test_random *random);

/* An spx_edit_fn, whose user is the move. */
spx_err move_make(void *user, spx_edit *edit, uint64_t revision);

#endif
