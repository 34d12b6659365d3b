#include "server/store/retry_intents.h"

#include "server/store/sql.h"

spx_err spx_intents_add(spx_db *db, const spx_intent *intent, spx_problem *problem) {
    return spx_sql_run(db, problem, "INSERT INTO intents VALUES (?, ?, ?, ?, ?, ?)",
                       SQL_VALUES(SQL_TEXT(intent->scene), SQL_INT(intent->makes),
                                  SQL_TEXT(intent->key), SQL_KEY(intent->request),
                                  SQL_REAL(intent->time_s), SQL_TEXT(intent->json)));
}

bool spx_intents_has(spx_db *db, const char *scene, const char *key, spx_problem *problem) {
    spx_query query = spx_sql_query(
        db, problem, "SELECT 1 FROM intents WHERE scene = ? AND key = coalesce(?, key)",
        SQL_VALUES(SQL_TEXT(scene), SQL_TEXT(key)));
    bool has = spx_query_next(&query);
    spx_query_end(&query);
    return has;
}

spx_name spx_intents_scene(spx_db *db, const char *key, spx_problem *problem) {
    spx_query query = spx_sql_query(db, problem, "SELECT scene FROM intents WHERE key = ?",
                                    SQL_VALUES(SQL_TEXT(key)));
    spx_name scene = spx_name_of(spx_query_next(&query) ? spx_query_text(&query, 0) : "");
    spx_query_end(&query);
    return scene;
}

spx_err spx_intents_settle(spx_db *db, const char *scene, bool is_there, spx_problem *problem) {
    const spx_sql_value values[] = {SQL_TEXT(scene), SQL_INT(is_there)};
    spx_sql_run(db, problem,
                "REPLACE INTO replies SELECT key, request, time, json FROM intents"
                " WHERE scene = ? AND makes = ?",
                values);
    return spx_sql_run(db, problem, "DELETE FROM intents WHERE scene = ?", values);
}
