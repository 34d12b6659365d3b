#include "store/model_rows.h"

#include <string.h>

#include "store/sql.h"

spx_err spx_model_rows_load(spx_db *db, spx_model_rows *out, spx_problem *problem) {
    /* SQLite knows a blob's length without reading it. */
    spx_query query = spx_sql_query(
        db, problem, "SELECT name, hash, length(glb) FROM models ORDER BY name", NULL);
    while (spx_query_next(&query)) {
        spx_model_row row = {spx_name_of(spx_query_text(&query, 0)),
                             (uint64_t)spx_query_int(&query, 1), (size_t)spx_query_int(&query, 2)};
        if (!SPX_PUSH(out, row)) {
            spx_no_memory(problem);
        }
    }
    return spx_query_end(&query);
}

spx_err spx_model_rows_put(spx_db *db, const spx_model_row *row, const void *data,
                           spx_problem *problem) {
    return spx_sql_run(
        db, problem,
        data ? "REPLACE INTO models VALUES (?, ?, ?)" : "DELETE FROM models WHERE name = ?",
        SQL_VALUES(SQL_TEXT(row->name.text), SQL_INT(row->hash), SQL_BLOB(data, row->size_bytes)));
}

spx_err spx_model_rows_get(spx_db *db, const spx_model_row *row, const spx_bytes **out,
                           spx_problem *problem) {
    spx_query query = spx_sql_query(db, problem, "SELECT glb FROM models WHERE name = ?",
                                    SQL_VALUES(SQL_TEXT(row->name.text)));
    bool is_there = spx_query_next(&query);
    const void *data = is_there ? sqlite3_column_blob(query.row, 0) : NULL;
    size_t size = data ? (size_t)sqlite3_column_bytes(query.row, 0) : 0;
    spx_bytes *bytes = NULL;
    if (!is_there || (data && spx_hash_bytes(data, size) != row->hash)) {
        spx_db_damaged(db, "a model's bytes have changed", problem);
    } else if (data && (bytes = spx_bytes_new(size))) {
        memcpy(bytes->data, data, size);
    } else {
        spx_no_memory(problem);
    }
    *out = bytes;
    return spx_query_end(&query);
}
