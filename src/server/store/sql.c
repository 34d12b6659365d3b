#include "server/store/sql.h"

#include <assert.h>

#include "core/base/endian.h"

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
        spx_db_fail(db, result, problem);
        return NULL;
    }
    db->statements.items[db->statements.count++] = (spx_statement){sql, prepared};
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
    if (db->owes_rollback) {
        spx_db_abandon(db);
    }
    if (db->owes_rollback) {
        spx_no_memory(problem);
    }
    spx_query query = {db, problem->code ? NULL : prepare(db, sql, problem), problem};
    assert(!sqlite3_stmt_busy(query.row));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(query.row); i++) {
        int result = bind_value(query.row, i + 1, &values[i]);
        if (result != SQLITE_OK) {
            spx_db_fail(db, result, problem);
        }
    }
    return query;
}

bool spx_query_next(spx_query *query) {
    int result = query->problem->code ? SQLITE_DONE : sqlite3_step(query->row);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        spx_db_fail(query->db, result, query->problem);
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

int64_t spx_sql_integer(spx_db *db, spx_problem *problem, const char *sql,
                        const spx_sql_value *values) {
    spx_query query = spx_sql_query(db, problem, sql, values);
    int64_t answer = spx_query_next(&query) ? spx_query_int(&query, 0) : 0;
    spx_query_end(&query);
    return answer;
}

const spx_bytes *spx_query_bytes(const spx_query *query, int column) {
    const void *data = sqlite3_column_blob(query->row, column);
    spx_bytes *bytes =
        data ? spx_bytes_new((size_t)sqlite3_column_bytes(query->row, column)) : NULL;
    if (bytes) {
        memcpy(bytes->data, data, bytes->size);
    } else {
        spx_no_memory(query->problem);
    }
    return bytes;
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
