#include "server/store/edit_log_effects.h"

#include <stdio.h>
#include <string.h>

#include "server/store/sql.h"

static const char *copy_text(const spx_query *query, int column, spx_arena *arena) {
    const char *text = spx_query_text_or_null(query, column);
    const char *copy = text ? spx_arena_copy(arena, text, strlen(text)) : NULL;
    if (text && !copy) {
        spx_no_memory(query->problem);
    }
    return copy;
}

spx_err spx_effects_of_step(spx_db *db, int64_t step, spx_arena *arena, spx_log_cursors *out,
                            spx_problem *problem) {
    spx_query q =
        spx_sql_query(db, problem,
                      "SELECT kind, name, 0, 0, min(place) FROM fact_effects"
                      " INDEXED BY fact_effects_by_step WHERE step = ?1 GROUP BY kind, name"
                      " UNION ALL SELECT NULL, map, 0, 0, min(place) FROM tile_effects"
                      " INDEXED BY tile_effects_by_step WHERE step = ?1 GROUP BY map",
                      SQL_VALUES(SQL_INT(step)));
    while (spx_query_next(&q)) {
        spx_log_cursor cursor = {copy_text(&q, 0, arena), copy_text(&q, 1, arena),
                                 (int32_t)spx_query_int(&q, 2), (int32_t)spx_query_int(&q, 3),
                                 spx_query_int(&q, 4)};
        if (!SPX_PUSH(out, cursor)) {
            spx_no_memory(problem);
        }
    }
    return spx_query_end(&q);
}

spx_err spx_effects_next_on_tile(spx_db *db, spx_log_cursor cursor, spx_tile_entry *out,
                                 spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem,
        "SELECT place, step, in_force, blend, coverage, target, prior, derived FROM tile_effects"
        " INDEXED BY tile_effects_by_tile"
        " WHERE map = ? AND x = ? AND z = ? AND place >= ? ORDER BY place LIMIT 1",
        SQL_VALUES(SQL_TEXT(cursor.name), SQL_INT(cursor.x), SQL_INT(cursor.z),
                   SQL_INT(cursor.place)));
    *out = (spx_tile_entry){.place = -1};
    if (spx_query_next(&q)) {
        *out = (spx_tile_entry){
            spx_query_int(&q, 0),
            spx_query_int(&q, 1),
            spx_query_int(&q, 2) != 0,
            {(spx_blend)spx_query_int(&q, 3), spx_query_key(&q, 4), spx_query_key(&q, 5)},
            spx_query_key(&q, 6),
            spx_query_int(&q, 7) != 0};
    }
    return spx_query_end(&q);
}

spx_err spx_effects_put_on_tile(spx_db *db, spx_log_cursor tile, const spx_tile_entry *entry,
                                spx_problem *problem) {
    return spx_sql_run(
        db, problem,
        "INSERT INTO tile_effects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET coverage = excluded.coverage, target = excluded.target, prior = excluded.prior",
        SQL_VALUES(SQL_INT(entry->place), SQL_TEXT(tile.name), SQL_INT(tile.x), SQL_INT(tile.z),
                   SQL_INT(entry->step), SQL_INT(entry->in_force), SQL_INT(entry->effect.blend),
                   SQL_KEY(entry->effect.coverage), SQL_KEY(entry->effect.target),
                   SQL_KEY(entry->prior), SQL_INT(entry->is_derived)));
}

spx_err spx_effects_mark_tiles(spx_db *db, const char *map, spx_grid *marks, spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem,
        map ? "SELECT DISTINCT x, z FROM tile_effects WHERE map = ?"
            : "SELECT DISTINCT x, z FROM tile_effects WHERE map NOT GLOB 'terrain:[0-9]*'",
        SQL_VALUES(SQL_TEXT(map)));
    while (spx_query_next(&q)) {
        if (!spx_grid_set(marks, (int32_t)spx_query_int(&q, 0), (int32_t)spx_query_int(&q, 1),
                          (spx_slot){.key = spx_tile_constant(1)})) {
            spx_no_memory(problem);
        }
    }
    return spx_query_end(&q);
}

#define ADD_PENDING "INSERT OR IGNORE INTO pending "

spx_err spx_pending_add(spx_db *db, spx_log_cursor effect, spx_problem *problem) {
    return spx_sql_run(db, problem, ADD_PENDING "VALUES (?, ?, ?, ?)",
                       SQL_VALUES(SQL_INT(effect.place), SQL_TEXT(effect.name), SQL_INT(effect.x),
                                  SQL_INT(effect.z)));
}

spx_err spx_pending_add_step(spx_db *db, int64_t step, spx_problem *problem) {
    return spx_sql_run(db, problem,
                       ADD_PENDING "SELECT place, map, x, z FROM tile_effects"
                                   " INDEXED BY tile_effects_by_step WHERE step = ?",
                       SQL_VALUES(SQL_INT(step)));
}

spx_err spx_pending_add_derived(spx_db *db, int64_t place, spx_problem *problem) {
    return spx_sql_run(db, problem,
                       ADD_PENDING "SELECT place, map, x, z FROM tile_effects"
                                   " INDEXED BY derived_effects WHERE derived AND place > ?",
                       SQL_VALUES(SQL_INT(place)));
}

spx_err spx_pending_add_readers(spx_db *db, spx_log_cursor tile, int64_t last_place,
                                spx_problem *problem) {
    return spx_sql_run(
        db, problem,
        ADD_PENDING "SELECT place, map, x, z FROM tile_effects"
                    " INDEXED BY derived_effects WHERE derived"
                    " AND x IN (?1 - 1, ?1, ?1 + 1) AND z IN (?2 - 1, ?2, ?2 + 1)"
                    " AND place > ?3 AND place <= ?4",
        SQL_VALUES(SQL_INT(tile.x), SQL_INT(tile.z), SQL_INT(tile.place), SQL_INT(last_place)));
}

bool spx_pending_take(spx_db *db, char *map, size_t map_size, spx_log_cursor *out,
                      spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem, "SELECT place, map, x, z FROM pending ORDER BY place, map, x, z LIMIT 1",
        NULL);
    bool is_there = spx_query_next(&q);
    if (is_there) {
        snprintf(map, map_size, "%s", spx_query_text(&q, 1));
        *out = (spx_log_cursor){NULL, map, (int32_t)spx_query_int(&q, 2),
                                (int32_t)spx_query_int(&q, 3), spx_query_int(&q, 0)};
    }
    return !spx_query_end(&q) && is_there &&
           !spx_sql_run(
               db, problem, "DELETE FROM pending WHERE place = ? AND map = ? AND x = ? AND z = ?",
               SQL_VALUES(SQL_INT(out->place), SQL_TEXT(map), SQL_INT(out->x), SQL_INT(out->z)));
}

/* A row's `base` is NULL while it is the same as its `prior`, and empty for no fact. */

spx_err spx_effects_add_on_fact(spx_db *db, const char *kind, const char *name,
                                const spx_fact_entry *entry, spx_problem *problem) {
    return spx_sql_run(db, problem,
                       "INSERT INTO fact_effects VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
                       " CASE WHEN ?8 IS NOT ?6 THEN coalesce(?8, '') END)",
                       SQL_VALUES(SQL_INT(entry->place), SQL_INT(entry->step), SQL_TEXT(kind),
                                  SQL_TEXT(name), SQL_INT(entry->in_force), SQL_TEXT(entry->prior),
                                  SQL_TEXT(entry->json), SQL_TEXT(entry->base)));
}

spx_err spx_effects_visit_fact(spx_db *db, spx_log_cursor cursor, spx_fact_entry_visitor visit,
                               void *user, spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem,
        "SELECT place, step, in_force, prior, nullif(coalesce(base, prior), ''), json"
        " FROM fact_effects INDEXED BY fact_effects_by_fact"
        " WHERE kind = ? AND name = ? AND place >= ? ORDER BY place",
        SQL_VALUES(SQL_TEXT(cursor.kind), SQL_TEXT(cursor.name), SQL_INT(cursor.place)));
    while (spx_query_next(&q)) {
        spx_fact_entry entry = {spx_query_int(&q, 0),          spx_query_int(&q, 1),
                                spx_query_int(&q, 2) != 0,     spx_query_text_or_null(&q, 3),
                                spx_query_text_or_null(&q, 4), spx_query_text_or_null(&q, 5)};
        if (!problem->code) {
            visit(user, &entry);
        }
    }
    return spx_query_end(&q);
}

/* Safe beside that query: it changes no key, and only the row just read. */
spx_err spx_effects_mend_prior(spx_db *db, int64_t place, const char *prior, spx_problem *problem) {
    return spx_sql_run(db, problem,
                       "UPDATE fact_effects SET prior = ?1,"
                       " base = nullif(coalesce(base, prior, ''), coalesce(?1, ''))"
                       " WHERE place = ?2 AND prior IS NOT ?1",
                       SQL_VALUES(SQL_TEXT(prior), SQL_INT(place)));
}

spx_err spx_effects_facts_before(spx_db *db, spx_log_cursor cursor, spx_past_fact_visitor visit,
                                 void *user, spx_problem *problem) {
    /* The walk from name to name keeps its cost apart from how long the log is. */
    spx_query q = spx_sql_query(
        db, problem,
        "WITH RECURSIVE logged(name) AS (SELECT '' UNION ALL"
        "  SELECT (SELECT min(name) FROM fact_effects WHERE kind = ?1 AND name > logged.name)"
        "  FROM logged WHERE name IS NOT NULL AND ?2 IS NULL),"
        " names(name) AS (SELECT ?2 UNION SELECT name FROM logged"
        "  UNION SELECT name FROM facts WHERE kind = ?1 AND ?2 IS NULL)"
        " SELECT name, nullif(coalesce("
        "  (SELECT coalesce(prior, '') FROM fact_effects INDEXED BY fact_effects_by_fact"
        "   WHERE kind = ?1 AND name = names.name AND place >= ?3 ORDER BY place LIMIT 1),"
        "  (SELECT json FROM facts WHERE kind = ?1 AND name = names.name)), '') AS json"
        " FROM names WHERE json IS NOT NULL ORDER BY name",
        SQL_VALUES(SQL_TEXT(cursor.kind), SQL_TEXT(cursor.name), SQL_INT(cursor.place)));
    while (spx_query_next(&q)) {
        const char *name = spx_query_text(&q, 0), *json = spx_query_text(&q, 1);
        if (!problem->code) {
            visit(user, name, json);
        }
    }
    return spx_query_end(&q);
}

static spx_err note_presence(void *user, const char *name, const char *json) {
    (void)name, (void)json;
    *(bool *)user = true;
    return SPX_OK;
}

bool spx_effects_had_fact(spx_db *db, spx_log_cursor fact, spx_problem *problem) {
    bool was_there = false;
    spx_effects_facts_before(db, fact, note_presence, &was_there, problem);
    return was_there;
}

spx_err spx_effects_extend_deletion(spx_db *db, spx_log_cursor fact, const char *map, int64_t step,
                                    spx_problem *problem) {
    uint64_t revision = spx_revision_at(fact.place);
    const spx_sql_value values[] = {SQL_INT(fact.place), SQL_INT(spx_first_place(revision + 1)),
                                    SQL_TEXT(fact.kind), SQL_TEXT(fact.name),
                                    SQL_INT(step),       SQL_TEXT(map)};
    bool is_known = spx_sql_integer(db, problem,
                                    "SELECT 1 FROM fact_effects INDEXED BY fact_effects_by_fact"
                                    " WHERE place >= ? AND place < ? AND kind = ? AND name = ?",
                                    values) != 0;
    if (is_known || spx_effects_had_fact(db, fact, problem)) {
        return problem->code;
    }
#define IS_IN_FORCE "NOT EXISTS (SELECT 1 FROM steps WHERE id = ?5 AND undone IS NOT NULL)"
    spx_sql_run(db, problem,
                "INSERT INTO fact_effects (place, step, kind, name, in_force)"
                " SELECT coalesce(max(place), ?1) + 1, ?5, ?3, ?4, " IS_IN_FORCE
                " FROM fact_effects WHERE place >= ?1 AND place < ?2",
                values);
    return spx_sql_run(
        db, problem,
        "INSERT OR IGNORE INTO tile_effects SELECT DISTINCT ?1, map, x, z, ?5, " IS_IN_FORCE
        ", 0, 65535, 0, 0, 0 FROM tile_effects WHERE map = ?6",
        values);
}

#define LINKS_TO_GONE(column) "instr(own." column ", '\"link\":\"' || gone.name || '\"')"

uint64_t spx_effects_deletion_of_link(spx_db *db, spx_log_cursor layer, spx_problem *problem) {
    return spx_revision_at(spx_sql_integer(
        db, problem,
        "SELECT own.place FROM fact_effects AS own CROSS JOIN fact_effects AS gone NOT INDEXED"
        " WHERE own.kind = ?1 AND own.name = ?2 AND own.place >= ?3 AND own.in_force"
        " AND own.json IS NOT NULL AND instr(own.prior, '\"link\"')"
        " AND gone.place BETWEEN own.place AND (own.place | 0xffffff)"
        " AND gone.kind = ?1 AND gone.json IS NULL AND " LINKS_TO_GONE(
            "prior") " AND (" LINKS_TO_GONE("json") " OR NOT " LINKS_TO_GONE("base") ") ORDER BY "
                                                                                     "own.place "
                                                                                     "LIMIT 1",
        SQL_VALUES(SQL_TEXT(layer.kind), SQL_TEXT(layer.name), SQL_INT(layer.place))));
}
