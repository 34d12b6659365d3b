#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/endian.h"
#include "store/sql.h"

enum { BUSY_TIMEOUT_MS = 5000 };

typedef struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
} statement;

struct spx_db {
    sqlite3 *handle;
    char label[160];
    SPX_ARRAY(statement) statements;
};

spx_err spx_db_damaged(const spx_db *db, const char *cause, spx_problem *problem) {
    return SPX_FAIL(
        problem, DAMAGED,
        "The file of %s is damaged (%s). It has been left as it is; restore it from a backup.",
        db->label, cause);
}

static spx_err fail(const spx_db *db, int result, spx_problem *problem) {
    int cause = sqlite3_system_errno(db->handle), kind = result & 0xff;
    if (kind == SQLITE_NOMEM) {
        return spx_no_memory(problem);
    }
    if (kind == SQLITE_FULL ||
        (kind == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG))) {
        return SPX_FAIL(
            problem, DISK_FULL,
            "There is no room on the disk for %s, so nothing was changed. Free some, and retry.",
            db->label);
    }
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB) {
        return spx_db_damaged(db, sqlite3_errmsg(db->handle), problem);
    }
    return SPX_FAIL(
        problem, STORAGE,
        "The file of %s cannot be used: %s. Check the data folder's disk and permissions.",
        db->label, sqlite3_errmsg(db->handle));
}

static sqlite3_stmt *prepare(spx_db *db, const char *sql, spx_problem *problem) {
    for (size_t i = 0; i < db->statements.count; i++) {
        if (db->statements.items[i].sql == sql) {
            return db->statements.items[i].prepared;
        }
    }
    sqlite3_stmt *prepared = NULL;
    int result =
        SPX_RESERVE(&db->statements, 1)
            ? sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, NULL)
            : SQLITE_NOMEM;
    if (result != SQLITE_OK) {
        fail(db, result, problem);
        return NULL;
    }
    db->statements.items[db->statements.count++] = (statement){sql, prepared};
    return prepared;
}

static int bind_key(sqlite3_stmt *row, int index, spx_digest key) {
    if (spx_tile_is_constant(key)) {
        return sqlite3_bind_int64(row, index, (int64_t)key.low);
    }
    uint8_t bytes[16];
    spx_store_u64(bytes, key.low);
    spx_store_u64(bytes + 8, key.high);
    return sqlite3_bind_blob(row, index, bytes, sizeof bytes,
                             SQLITE_TRANSIENT); /* NOLINT(performance-no-int-to-ptr) */
}

static int bind_value(sqlite3_stmt *row, int index, const spx_sql_value *value) {
    switch (value->type) {
    case SPX_SQL_INTEGER:
        return sqlite3_bind_int64(row, index, value->integer);
    case SPX_SQL_REAL:
        return sqlite3_bind_double(row, index, value->real);
    case SPX_SQL_TEXT:
        return sqlite3_bind_text(row, index, value->bytes, -1, SQLITE_STATIC);
    case SPX_SQL_BLOB:
        return sqlite3_bind_blob64(row, index, value->bytes, (uint64_t)value->integer,
                                   SQLITE_STATIC);
    default:
        return bind_key(row, index, value->key);
    }
}

spx_query spx_sql_query(spx_db *db, spx_problem *problem, const char *sql,
                        const spx_sql_value *values) {
    spx_query query = {db, problem->code ? NULL : prepare(db, sql, problem), problem};
    assert(!sqlite3_stmt_busy(query.row));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(query.row); i++) {
        int result = bind_value(query.row, i + 1, &values[i]);
        if (result != SQLITE_OK) {
            fail(db, result, problem);
        }
    }
    return query;
}

bool spx_query_next(spx_query *query) {
    int result = query->problem->code ? SQLITE_DONE : sqlite3_step(query->row);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        fail(query->db, result, query->problem);
    }
    return result == SQLITE_ROW;
}

spx_err spx_query_end(spx_query *query) {
    sqlite3_reset(query->row);
    return query->problem->code;
}

spx_err spx_sql_run(spx_db *db, spx_problem *problem, const char *sql,
                    const spx_sql_value *values) {
    spx_query query = spx_sql_query(db, problem, sql, values);
    while (spx_query_next(&query)) {
    }
    return spx_query_end(&query);
}

const char *spx_query_text_or_null(const spx_query *query, int column) {
    if (sqlite3_column_type(query->row, column) == SQLITE_NULL) {
        return NULL;
    }
    const char *text = (const char *)sqlite3_column_text(query->row, column);
    if (!text) {
        spx_no_memory(query->problem);
    }
    return text;
}

const char *spx_query_text(const spx_query *query, int column) {
    const char *text = spx_query_text_or_null(query, column);
    return text ? text : "";
}

spx_digest spx_query_key(const spx_query *query, int column) {
    if (sqlite3_column_type(query->row, column) == SQLITE_INTEGER) {
        return (spx_digest){(uint64_t)spx_query_int(query, column), 0};
    }
    const uint8_t *bytes = sqlite3_column_blob(query->row, column);
    if (!bytes || sqlite3_column_bytes(query->row, column) != 16) {
        spx_db_damaged(query->db, "a key is not 16 bytes", query->problem);
        return (spx_digest){0};
    }
    return (spx_digest){spx_load_u64(bytes), spx_load_u64(bytes + 8)};
}

static spx_err run_script(spx_db *db, const char *script, spx_problem *problem) {
    int result = sqlite3_exec(db->handle, script, NULL, NULL, NULL);
    return result == SQLITE_OK ? SPX_OK : fail(db, result, problem);
}

static int64_t ask(spx_db *db, const char *sql, spx_problem *problem) {
    spx_query query = spx_sql_query(db, problem, sql, NULL);
    int64_t answer = spx_query_next(&query) ? spx_query_int(&query, 0) : 0;
    spx_query_end(&query);
    return answer;
}

static spx_err create_schema(spx_db *db, const spx_db_format *format, spx_problem *problem) {
    char marks[96];
    snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
             format->application_id, format->version);
    SPX_TRY(spx_db_begin(db, problem));
    SPX_TRY(
        run_script(db, "CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;", problem));
    SPX_TRY(run_script(db, format->schema, problem));
    SPX_TRY(run_script(db, marks, problem));
    return spx_db_commit(db, problem);
}

static spx_err set_up(spx_db *db, const spx_db_format *format, spx_db_mode mode,
                      spx_problem *problem) {
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    int64_t id = ask(db, "PRAGMA application_id", problem);
    int64_t version = ask(db, "PRAGMA user_version", problem);
    bool is_new =
        mode == SPX_DB_CREATE && ask(db, "SELECT count(*) FROM sqlite_master", problem) == 0;
    SPX_TRY(problem->code);
    if (!is_new && (id != format->application_id || version < 1)) {
        return spx_db_damaged(db, "it is not a Spinifex file of that kind", problem);
    }
    if (version > format->version) {
        return SPX_FAIL(
            problem, NEWER_FORMAT,
            "The file of %s has format %lld, and this version reads up to %d. Upgrade Spinifex.",
            db->label, (long long)version, format->version);
    }
    if (mode == SPX_DB_READ) {
        return SPX_OK;
    }
    /* With less than FULL, a power cut can lose commits that were acknowledged. */
    SPX_TRY(run_script(db,
                       "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                       "PRAGMA journal_size_limit = 16777216;",
                       problem));
    return is_new ? create_schema(db, format, problem) : SPX_OK;
}

spx_err spx_db_open(const char *path, const char *label, const spx_db_format *format,
                    spx_db_mode mode, spx_db **out, spx_problem *problem) {
    spx_db *db = spx_alloc(1, sizeof *db);
    if (!db) {
        return spx_no_memory(problem);
    }
    snprintf(db->label, sizeof db->label, "%s", label);
    static const int flags[] = {SQLITE_OPEN_READONLY, SQLITE_OPEN_READWRITE,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    int result = sqlite3_open_v2(path, &db->handle, flags[mode] | SQLITE_OPEN_NOMUTEX, NULL);
    spx_err err =
        result == SQLITE_OK ? set_up(db, format, mode, problem) : fail(db, result, problem);
    if (err) {
        spx_db_close(db);
        return err;
    }
    *out = db;
    return SPX_OK;
}

void spx_db_close(spx_db *db) {
    if (!db) {
        return;
    }
    for (size_t i = 0; i < db->statements.count; i++) {
        sqlite3_finalize(db->statements.items[i].prepared);
    }
    sqlite3_close(db->handle);
    spx_free(db->statements.items);
    spx_free(db);
}

spx_err spx_db_begin(spx_db *db, spx_problem *problem) {
    return spx_sql_run(db, problem, "BEGIN IMMEDIATE", NULL);
}

void spx_db_abandon(spx_db *db) {
    if (!sqlite3_get_autocommit(db->handle)) {
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    }
}

spx_err spx_db_commit(spx_db *db, spx_problem *problem) {
    spx_err err = spx_sql_run(db, problem, "COMMIT", NULL);
    spx_db_abandon(db);
    return err;
}

spx_err spx_db_begin_part(spx_db *db, spx_problem *problem) {
    return spx_sql_run(db, problem, "SAVEPOINT part", NULL);
}

spx_err spx_db_end_part(spx_db *db, bool keep, spx_problem *problem) {
    if (!keep) {
        spx_sql_run(db, problem, "ROLLBACK TO part", NULL);
    }
    return spx_sql_run(db, problem, "RELEASE part", NULL);
}

spx_err spx_db_get(spx_db *db, const char *name, spx_buffer *out, spx_problem *problem) {
    spx_query query = spx_sql_query(db, problem, "SELECT value FROM meta WHERE name = ?",
                                    SQL_VALUES(SQL_TEXT(name)));
    if (spx_query_next(&query)) {
        spx_buffer_add_text(out, spx_query_text(&query, 0));
    }
    SPX_TRY(spx_query_end(&query));
    return out->failed ? spx_no_memory(problem) : SPX_OK;
}

spx_err spx_db_set(spx_db *db, const char *name, const char *text, spx_problem *problem) {
    return spx_sql_run(db, problem, "REPLACE INTO meta VALUES (?, ?)",
                       SQL_VALUES(SQL_TEXT(name), SQL_TEXT(text)));
}
