#include "server/store/source_files.h"

#include "server/store/sql.h"

enum { MOST_FILES = 64, MOST_BYTES = 64 << 20 };

spx_err spx_source_files_add(spx_db *db, const spx_source_file_row *row, spx_problem *problem) {
    spx_sql_run(
        db, problem,
        "INSERT INTO source_files (revision, importer, items) SELECT ?1, ?2, ?3"
        " WHERE ?3 IS NOT (SELECT items FROM source_files WHERE id ="
        "  (SELECT id FROM source_files WHERE revision <= ?1 ORDER BY revision DESC, id DESC))",
        SQL_VALUES(SQL_INT(row->revision), SQL_TEXT(row->importer),
                   SQL_BLOB(row->items->data, row->items->size)));
    return spx_sql_run(
        db, problem,
        "DELETE FROM source_files WHERE id IN (SELECT id FROM"
        " (SELECT id, count(*) OVER newer AS files, sum(size) OVER newer AS bytes FROM"
        "  (SELECT id, revision, length(items) AS size FROM source_files)"
        "  WINDOW newer AS (ORDER BY revision DESC, id DESC))"
        " WHERE files > ? OR (files > 2 AND bytes > ?))",
        SQL_VALUES(SQL_INT(MOST_FILES), SQL_INT(MOST_BYTES)));
}

spx_err spx_source_files_visit(spx_db *db,
                               void (*visit)(void *user, const spx_source_file_row *row),
                               void *user, spx_problem *problem) {
    spx_query ids = spx_sql_query(
        db, problem, "SELECT id FROM source_files WHERE length(items) > 0 ORDER BY revision, id",
        NULL);
    while (spx_query_next(&ids)) { /* apart, so that no blob is sorted */
        int64_t id = spx_query_int(&ids, 0);
        spx_query q = spx_sql_query(
            db, problem, "SELECT revision, importer, items FROM source_files WHERE id = ?",
            SQL_VALUES(SQL_INT(id)));
        if (spx_query_next(&q)) {
            spx_source_file_row row = {(uint64_t)spx_query_int(&q, 0),
                                       spx_query_text_or_null(&q, 1), spx_query_bytes(&q, 2),
                                       id == 1};
            if (!problem->code) {
                visit(user, &row);
            }
            spx_release(row.items);
        }
        spx_query_end(&q);
    }
    return spx_query_end(&ids);
}
