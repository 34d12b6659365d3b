#include "store/effects.h"

#include <string.h>

#include "store/sql.h"

static const char *copy_text(const spx_query *query, int column, spx_arena *arena) {
    const char *text = spx_query_text_or_null(query, column);
    const char *copy = text ? spx_arena_copy(arena, text, strlen(text)) : NULL;
    if (text && !copy) {
        spx_no_memory(query->problem);
    }
    return copy;
}

spx_err spx_effects_of_step(spx_db *db, int64_t step, spx_arena *arena, spx_trails *out,
                            spx_problem *problem) {
    spx_query q =
        spx_sql_query(db, problem,
                      "SELECT kind, name, 0, 0, min(place) FROM fact_effects"
                      " INDEXED BY fact_effects_by_step WHERE step = ?1 GROUP BY kind, name"
                      " UNION ALL SELECT NULL, map, x, z, min(place) FROM tile_effects"
                      " INDEXED BY tile_effects_by_step WHERE step = ?1 GROUP BY map, x, z",
                      SQL_VALUES(SQL_INT(step)));
    while (spx_query_next(&q)) {
        spx_trail trail = {copy_text(&q, 0, arena), copy_text(&q, 1, arena),
                           (int32_t)spx_query_int(&q, 2), (int32_t)spx_query_int(&q, 3),
                           spx_query_int(&q, 4)};
        if (!SPX_PUSH(out, trail)) {
            spx_no_memory(problem);
        }
    }
    return spx_query_end(&q);
}

spx_err spx_effects_next_on_tile(spx_db *db, spx_trail trail, spx_tile_entry *out,
                                 spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem,
        "SELECT place, step, in_force, blend, coverage, target, prior FROM tile_effects"
        " INDEXED BY tile_effects_by_tile"
        " WHERE map = ? AND x = ? AND z = ? AND place >= ? ORDER BY place LIMIT 1",
        SQL_VALUES(SQL_TEXT(trail.name), SQL_INT(trail.x), SQL_INT(trail.z), SQL_INT(trail.place)));
    *out = (spx_tile_entry){.place = -1};
    if (spx_query_next(&q)) {
        *out = (spx_tile_entry){
            spx_query_int(&q, 0),
            spx_query_int(&q, 1),
            spx_query_int(&q, 2) != 0,
            {(spx_blend)spx_query_int(&q, 3), spx_query_key(&q, 4), spx_query_key(&q, 5)},
            spx_query_key(&q, 6)};
    }
    return spx_query_end(&q);
}

spx_err spx_effects_put_on_tile(spx_db *db, spx_trail tile, const spx_tile_entry *entry,
                                spx_problem *problem) {
    return spx_sql_run(
        db, problem,
        "INSERT INTO tile_effects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET coverage = excluded.coverage, target = excluded.target, prior = excluded.prior",
        SQL_VALUES(SQL_INT(entry->place), SQL_TEXT(tile.name), SQL_INT(tile.x), SQL_INT(tile.z),
                   SQL_INT(entry->step), SQL_INT(entry->in_force), SQL_INT(entry->effect.blend),
                   SQL_KEY(entry->effect.coverage), SQL_KEY(entry->effect.target),
                   SQL_KEY(entry->prior)));
}

spx_err spx_effects_add_on_fact(spx_db *db, spx_trail fact, int64_t step, const char *prior,
                                const char *json, spx_problem *problem) {
    return spx_sql_run(db, problem, "INSERT INTO fact_effects VALUES (?, ?, ?, ?, 1, ?, ?)",
                       SQL_VALUES(SQL_INT(fact.place), SQL_INT(step), SQL_TEXT(fact.kind),
                                  SQL_TEXT(fact.name), SQL_TEXT(prior), SQL_TEXT(json)));
}

spx_err spx_effects_refold_fact(spx_db *db, spx_trail trail, spx_arena *arena,
                                const char **out_json, spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem,
        "SELECT place, in_force, prior, json FROM fact_effects INDEXED BY fact_effects_by_fact"
        " WHERE kind = ? AND name = ? AND place >= ? ORDER BY place",
        SQL_VALUES(SQL_TEXT(trail.kind), SQL_TEXT(trail.name), SQL_INT(trail.place)));
    *out_json = NULL;
    for (bool is_first = true; spx_query_next(&q); is_first = false) {
        int64_t place = spx_query_int(&q, 0);
        const char *prior = is_first ? copy_text(&q, 2, arena) : *out_json;
        *out_json = spx_query_int(&q, 1) ? copy_text(&q, 3, arena) : prior;
        /* Safe beside the query: it changes no key, and only the row just read. */
        spx_sql_run(db, problem,
                    "UPDATE fact_effects SET prior = ?1 WHERE place = ?2 AND prior IS NOT ?1",
                    SQL_VALUES(SQL_TEXT(prior), SQL_INT(place)));
    }
    return spx_query_end(&q);
}

spx_err spx_effects_find_reborn(spx_db *db, int64_t step, const char *kind, spx_name *out,
                                spx_problem *problem) {
    spx_query q =
        spx_sql_query(db, problem,
                      "SELECT name FROM fact_effects AS own INDEXED BY fact_effects_by_step"
                      " WHERE step = ?1 AND kind = ?2 AND json IS NULL AND EXISTS"
                      " (SELECT 1 FROM fact_effects INDEXED BY fact_effects_by_fact WHERE kind = ?2"
                      "  AND name = own.name AND place > own.place AND in_force AND step <> ?1"
                      "  AND json IS NOT NULL)",
                      SQL_VALUES(SQL_INT(step), SQL_TEXT(kind)));
    *out = spx_name_of(spx_query_next(&q) ? spx_query_text(&q, 0) : "");
    return spx_query_end(&q);
}
