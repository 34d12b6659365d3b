#include "store/library_file.h"

#include "store/intents.h"
#include "store/replies.h"
#include "store/sql.h"

static const spx_db_format format = {
    .application_id = 0x5350584c, /* "SPXL" */
    .version = 1,
    .schema =
        "CREATE TABLE biomes (name TEXT PRIMARY KEY, json TEXT NOT NULL);"
        "CREATE TABLE models"
        " (name TEXT PRIMARY KEY, hash INTEGER NOT NULL, glb BLOB NOT NULL);" SPX_REPLIES_SCHEMA
            SPX_INTENTS_SCHEMA,
};

spx_err spx_library_file_open(const char *path, spx_db **out, spx_problem *problem) {
    return spx_db_open_or_make(path, "the library", &format, out, problem);
}

spx_err spx_library_file_read(const char *path, spx_db **out, spx_problem *problem) {
    return spx_db_open(path, "the library", &format, SPX_DB_READ, out, problem);
}

spx_err spx_library_file_visit(spx_db *db, spx_biome_row_visitor visit, void *user,
                               spx_problem *problem) {
    spx_query query = spx_sql_query(db, problem, "SELECT name, json FROM biomes", NULL);
    while (spx_query_next(&query) &&
           !visit(user, spx_query_text(&query, 0), spx_query_text(&query, 1))) {
    }
    return spx_query_end(&query);
}

spx_err spx_library_file_put(spx_db *db, const char *name, const char *json, spx_problem *problem) {
    return spx_sql_run(db, problem,
                       json ? "REPLACE INTO biomes VALUES (?, ?)"
                            : "DELETE FROM biomes WHERE name = ?",
                       SQL_VALUES(SQL_TEXT(name), SQL_TEXT(json)));
}
