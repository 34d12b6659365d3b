#include "server/store/replies.h"

#include "server/store/sql.h"

#define KEY_LIFE_S (24 * 3600.0)

spx_err spx_replies_find(spx_db *db, const char *key, spx_digest request, double now_s,
                         spx_buffer *out, spx_problem *problem) {
    spx_query query =
        spx_sql_query(db, problem, "SELECT request, json FROM replies WHERE key = ? AND time >= ?",
                      SQL_VALUES(SQL_TEXT(key), SQL_REAL(now_s - KEY_LIFE_S)));
    if (spx_query_next(&query)) {
        spx_buffer_add_text(out, spx_query_text(&query, 1));
        if (!spx_digest_equal(request, spx_query_key(&query, 0))) {
            spx_problem_set(
                problem, SPX_ERR_KEY_REUSED,
                "This Idempotency-Key was used for another request. Retry with the same "
                "route, query and body, or use a new key.");
        }
    }
    SPX_TRY(spx_query_end(&query));
    return out->failed ? spx_no_memory(problem) : SPX_OK;
}

spx_err spx_replies_keep(spx_db *db, const char *key, spx_digest request, double now_s,
                         const char *json, spx_problem *problem) {
    spx_sql_run(db, problem, "DELETE FROM replies WHERE time < ?",
                SQL_VALUES(SQL_REAL(now_s - KEY_LIFE_S)));
    return spx_sql_run(
        db, problem, "REPLACE INTO replies VALUES (?, ?, ?, ?)",
        SQL_VALUES(SQL_TEXT(key), SQL_KEY(request), SQL_REAL(now_s), SQL_TEXT(json)));
}
