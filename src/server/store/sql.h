/* Running statements. Only the store includes this: nothing else knows of SQLite. */
#ifndef SPX_STORE_SQL_H
#define SPX_STORE_SQL_H

#include <sqlite3.h>
#include <stdatomic.h>

#include "core/maps/tile.h"
#include "server/store/db.h"

typedef struct spx_db_format {
    int32_t application_id;
    int32_t version;
    /* A script for each version, which makes it from the one before. A new file runs them all. */
    const char *const *scripts;
    bool sets_revision; /* itself, in `meta`; otherwise each commit that changes a row adds one */
} spx_db_format;

typedef struct spx_statement {
    const char *sql;
    sqlite3_stmt *prepared;
} spx_statement;

struct spx_db {
    sqlite3 *handle;
    const spx_db_format *format;
    int32_t version; /* of the file, which only a reader leaves behind its format's */
    char label[160];
    spx_path path;
    uint64_t revision;    /* as last committed */
    uint64_t lost[2];     /* the revision that it once opened at, and the one that it had reached */
    int changes_at_begin; /* as SQLite counts them */
    double logged_s;      /* when its log last grew, or 0 if that is empty */
    bool is_writer, is_exclusive;
    atomic_bool is_damaged;
    bool owes_rollback; /* which takes memory; no statement runs until it has been done */
    spx_db *writer;     /* of a reader, which tells it of damage; or NULL */
    SPX_ARRAY(spx_statement) statements;
};

/* SPX_DB_CREATE is for a draft, with nothing at its path. */
typedef enum spx_db_mode { SPX_DB_READ, SPX_DB_WRITE, SPX_DB_CREATE } spx_db_mode;

/* Leaves a file that is not of this format as it found it. `label` names the file to users. */
spx_err spx_db_open(const char *path, const char *label, const spx_db_format *format,
                    spx_db_mode mode, spx_db **out, spx_problem *problem);

/* For writing. A new file appears whole or not at all, so an empty one is a damaged one. */
spx_err spx_db_open_or_make(const char *path, const char *label, const spx_db_format *format,
                            spx_db **out, spx_problem *problem);

/* A second connection to the writer's file. Close it first. */
spx_err spx_db_open_reader(spx_db *writer, const char *path, spx_db **out, spx_problem *problem);

typedef struct spx_sql_value {
    enum { SPX_SQL_INTEGER, SPX_SQL_REAL, SPX_SQL_TEXT, SPX_SQL_BLOB, SPX_SQL_KEY } type;
    int64_t integer; /* or a blob's size */
    double real;
    const void *bytes; /* must outlive the query; NULL text is SQL's NULL */
    spx_digest key;
} spx_sql_value;

#define SQL_INT(value) \
    { SPX_SQL_INTEGER, .integer = (int64_t)(value) }
#define SQL_REAL(value) \
    { SPX_SQL_REAL, .real = (value) }
#define SQL_TEXT(value) \
    { SPX_SQL_TEXT, .bytes = (value) }
#define SQL_BLOB(data, size) \
    { SPX_SQL_BLOB, .integer = (int64_t)(size), .bytes = (data) }
/* A constant tile is stored as its cell, an integer, and any other key as 16 bytes. */
#define SQL_KEY(value) \
    { SPX_SQL_KEY, .key = (value) }
#define SQL_VALUES(...) ((const spx_sql_value[]){__VA_ARGS__})

/* Like the JSON reader, it does nothing once its problem is filled, so callers check at the end. */
typedef struct spx_query {
    spx_db *db;
    sqlite3_stmt *row;
    spx_problem *problem;
} spx_query;

/* `sql` is a string literal: statements are prepared once, and found again by its address.
 * `values` has one for each parameter. */
spx_query spx_sql_query(spx_db *db, spx_problem *problem, const char *sql,
                        const spx_sql_value *values);
bool spx_query_next(spx_query *query);
spx_err spx_query_end(spx_query *query);

spx_err spx_sql_run(spx_db *db, spx_problem *problem, const char *sql, const spx_sql_value *values);

/* The first column of the first row, or 0 if there is no row. */
int64_t spx_sql_integer(spx_db *db, spx_problem *problem, const char *sql,
                        const spx_sql_value *values);

static inline int64_t spx_query_int(const spx_query *query, int column) {
    return sqlite3_column_int64(query->row, column);
}

/* Valid until the next row. NULL for SQL's NULL, where spx_query_text gives "". */
const char *spx_query_text_or_null(const spx_query *query, int column);
const char *spx_query_text(const spx_query *query, int column);
spx_digest spx_query_key(const spx_query *query, int column);

/* A copy of a blob that is not empty, retained for the caller; NULL when memory is short. */
const spx_bytes *spx_query_bytes(const spx_query *query, int column);

/* Both fail: with one of SQLite's results, or with what is wrong in the file. */
spx_err spx_db_fail(spx_db *db, int result, spx_problem *problem);
spx_err spx_db_damaged(spx_db *db, const char *cause, spx_problem *problem);

#endif
