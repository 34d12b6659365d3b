#include "server/store/edit_log_operations.h"

#include "server/store/sql.h"

spx_err spx_operations_put(spx_db *db, int64_t place, int64_t step, const spx_operation *operation,
                           spx_problem *problem) {
    spx_rect area = operation->area;
    spx_box scene = operation->scene_cells;
    return spx_sql_run(
        db, problem,
        "INSERT INTO operations VALUES (?, ?, ?, ?, ?, ?6, ?7, ?8, ?9, ?, ?, ?, ?) ON CONFLICT"
        " DO UPDATE SET x0 = min(x0, ?6), z0 = min(z0, ?7), x1 = max(x1, ?8), z1 = max(z1, ?9)",
        SQL_VALUES(SQL_INT(place), SQL_INT(step), SQL_INT(operation->kind),
                   SQL_TEXT(operation->layer.text), SQL_INT(operation->blur_cells),
                   SQL_REAL(area.x0), SQL_REAL(area.z0), SQL_REAL(area.x1), SQL_REAL(area.z1),
                   SQL_INT(scene.x0), SQL_INT(scene.z0), SQL_INT(scene.x1), SQL_INT(scene.z1)));
}

#define SELECT_OPERATION                                                                \
    "SELECT *, NOT EXISTS (SELECT 1 FROM steps WHERE id = step AND undone IS NOT NULL)" \
    " FROM operations WHERE place >= ?"

bool spx_operations_next(spx_db *db, int64_t place, int64_t step, spx_operation_row *out,
                         spx_problem *problem) {
    spx_query q = spx_sql_query(db, problem,
                                step ? SELECT_OPERATION " AND step = ? ORDER BY place LIMIT 1"
                                     : SELECT_OPERATION " ORDER BY place LIMIT 1",
                                SQL_VALUES(SQL_INT(place), SQL_INT(step)));
    bool is_there = spx_query_next(&q);
    if (is_there) {
        *out =
            (spx_operation_row){spx_query_int(&q, 0),
                                spx_query_int(&q, 1),
                                spx_query_int(&q, 13) != 0,
                                {(spx_operation_kind)spx_query_int(&q, 2),
                                 spx_name_of(spx_query_text(&q, 3)),
                                 (int)spx_query_int(&q, 4),
                                 {sqlite3_column_double(q.row, 5), sqlite3_column_double(q.row, 6),
                                  sqlite3_column_double(q.row, 7), sqlite3_column_double(q.row, 8)},
                                 {(int32_t)spx_query_int(&q, 9), (int32_t)spx_query_int(&q, 10),
                                  (int32_t)spx_query_int(&q, 11), (int32_t)spx_query_int(&q, 12)},
                                 .action = NULL}};
    }
    return !spx_query_end(&q) && is_there;
}
