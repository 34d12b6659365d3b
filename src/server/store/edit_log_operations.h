/* The paint operations in a scene's edit log. Each has a place in the log's order, which all its
 * effects on tiles share. */
#ifndef SPX_STORE_EDIT_LOG_OPERATIONS_H
#define SPX_STORE_EDIT_LOG_OPERATIONS_H

#include "core/maps/operation.h"
#include "server/store/db.h"

typedef struct spx_operation_row {
    int64_t place, step;
    bool in_force;
    spx_operation operation;
} spx_operation_row;

/* Adds it, or widens the area of the one at its place. */
spx_err spx_operations_put(spx_db *db, int64_t place, int64_t step, const spx_operation *operation,
                           spx_problem *problem);

/* The first at or after the place: of this step, or with 0 of any. False if there is none. */
bool spx_operations_next(spx_db *db, int64_t place, int64_t step, spx_operation_row *out,
                         spx_problem *problem);

#endif
