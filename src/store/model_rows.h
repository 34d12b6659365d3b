/* The models that were PUT, in library.db. */
#ifndef SPX_STORE_MODEL_ROWS_H
#define SPX_STORE_MODEL_ROWS_H

#include "base/text.h"
#include "store/db.h"

typedef struct spx_model_row {
    spx_name name;
    uint64_t hash; /* of its bytes */
    size_t size_bytes;
} spx_model_row;

typedef SPX_ARRAY(spx_model_row) spx_model_rows;

/* Appends every row, sorted by name. */
spx_err spx_model_rows_load(spx_db *db, spx_model_rows *out, spx_problem *problem);

/* NULL `data` deletes. */
spx_err spx_model_rows_put(spx_db *db, const spx_model_row *row, const void *data,
                           spx_problem *problem);

/* Fails unless the bytes are there, and have the row's hash. */
spx_err spx_model_rows_get(spx_db *db, const spx_model_row *row, const spx_bytes **out,
                           spx_problem *problem);

#endif
