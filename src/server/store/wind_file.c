#include "server/store/wind_file.h"

#include <stdio.h>

#include "server/store/replies.h"
#include "server/store/sql.h"

static const char *const scripts[] = {
    "CREATE TABLE rooms (name TEXT PRIMARY KEY, ttl REAL NOT NULL,"
    " kept_until REAL NOT NULL, json TEXT NOT NULL);" SPX_REPLIES_SCHEMA,
};

static const spx_db_format format = {0x53505857 /* "SPXW" */, SPX_COUNT(scripts), scripts,
                                     .sets_revision = false};

#define LABEL "the wind of the scene '%s'"

spx_err spx_wind_file_open(const char *path, const char *scene, spx_db **out,
                           spx_problem *problem) {
    char label[112];
    snprintf(label, sizeof label, LABEL, scene);
    return spx_db_open_or_make(path, label, &format, out, problem);
}

spx_err spx_wind_file_read(const char *path, const char *scene, spx_db **out,
                           spx_problem *problem) {
    char label[112];
    snprintf(label, sizeof label, LABEL, scene);
    return spx_db_open(path, label, &format, SPX_DB_READ, out, problem);
}

spx_err spx_wind_file_visit(spx_db *db, spx_room_row_visitor visit, void *user,
                            spx_problem *problem) {
    spx_query query = spx_sql_query(
        db, problem, "SELECT name, ttl, kept_until, json FROM rooms ORDER BY name", NULL);
    while (spx_query_next(&query)) {
        visit(user,
              &(spx_room_row){spx_query_text(&query, 0), sqlite3_column_double(query.row, 1),
                              sqlite3_column_double(query.row, 2), spx_query_text(&query, 3)});
    }
    return spx_query_end(&query);
}

spx_err spx_wind_file_put(spx_db *db, const spx_room_row *row, spx_problem *problem) {
    return spx_sql_run(db, problem, "REPLACE INTO rooms VALUES (?, ?, ?, ?)",
                       SQL_VALUES(SQL_TEXT(row->name), SQL_REAL(row->ttl_s),
                                  SQL_REAL(row->kept_until_s), SQL_TEXT(row->json)));
}

spx_err spx_wind_file_keep(spx_db *db, const char *name, double until_s, spx_problem *problem) {
    return spx_sql_run(db, problem, "UPDATE rooms SET kept_until = ? WHERE name = ?",
                       SQL_VALUES(SQL_REAL(until_s), SQL_TEXT(name)));
}

spx_err spx_wind_file_delete(spx_db *db, const char *name, spx_problem *problem) {
    return spx_sql_run(db, problem, "DELETE FROM rooms WHERE name = ?", SQL_VALUES(SQL_TEXT(name)));
}
