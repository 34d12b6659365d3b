#include "server/store/edit_log.h"

#include <stdio.h>

#include "server/store/edit_log_effects.h"
#include "server/store/sql.h"

spx_err spx_log_add_edit(spx_db *db, const spx_change *change, int64_t step, const char *summary,
                         spx_problem *problem) {
    spx_rect d = change->dirty;
    return spx_sql_run(db, problem, "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       SQL_VALUES(SQL_INT(change->revision), SQL_INT(step),
                                  SQL_REAL(change->time_s), SQL_TEXT(change->author),
                                  SQL_TEXT(change->kind), SQL_REAL(d.x0), SQL_REAL(d.z0),
                                  SQL_REAL(d.x1), SQL_REAL(d.z1), SQL_TEXT(summary)));
}

spx_err spx_log_visit(spx_db *db, uint64_t as_of, uint64_t newest, const char *author, size_t most,
                      spx_log_visitor visit, void *user, spx_problem *problem) {
    spx_query q = spx_sql_query(
        db, problem,
        "SELECT revision, time, edits.author, kind, x0, z0, x1, z1, first, label,"
        " coalesce((SELECT kind = 'redo' FROM edits AS since WHERE since.revision > ?4"
        "  AND since.step = edits.step AND kind IN ('undo', 'redo') ORDER BY revision LIMIT 1), "
        "undone), nullif(steps.author, ''), CASE WHEN kind IN ('undo', 'redo') THEN"
        " (SELECT summary FROM edits AS made WHERE made.revision = first) ELSE summary END"
        " FROM edits LEFT JOIN steps ON id = step"
        " WHERE revision <= ?1 AND (?2 IS NULL OR edits.author = ?2)"
        " ORDER BY revision DESC LIMIT ?3",
        SQL_VALUES(SQL_INT(newest), SQL_TEXT(author), SQL_INT(most), SQL_INT(as_of)));
    while (spx_query_next(&q)) {
        spx_log_row row = {
            .change.revision = (uint64_t)spx_query_int(&q, 0),
            .change.time_s = sqlite3_column_double(q.row, 1),
            .change.dirty = {sqlite3_column_double(q.row, 4), sqlite3_column_double(q.row, 5),
                             sqlite3_column_double(q.row, 6), sqlite3_column_double(q.row, 7)},
            .step_revision = (uint64_t)spx_query_int(&q, 8),
            .group = spx_query_text_or_null(&q, 9),
            .is_undone = spx_query_int(&q, 10) != 0,
            .step_author = spx_query_text_or_null(&q, 11),
            .summary = spx_query_text_or_null(&q, 12),
        };
        snprintf(row.change.author, sizeof row.change.author, "%s", spx_query_text(&q, 2));
        snprintf(row.change.kind, sizeof row.change.kind, "%s", spx_query_text(&q, 3));
        visit(user, &row);
    }
    return spx_query_end(&q);
}

spx_err spx_log_add_step(spx_db *db, uint64_t revision, const char *author, const char *group,
                         int64_t *out_id, spx_problem *problem) {
    spx_query query = spx_sql_query(
        db, problem,
        "INSERT INTO steps (first, last, author, label) VALUES (?1, ?1, ?2, ?3) RETURNING id",
        SQL_VALUES(SQL_INT(revision), SQL_TEXT(author), SQL_TEXT(group)));
    while (spx_query_next(&query)) {
        *out_id = spx_query_int(&query, 0);
    }
    return spx_query_end(&query);
}

spx_err spx_log_extend_step(spx_db *db, int64_t id, uint64_t revision, const char *group,
                            spx_problem *problem) {
    return spx_sql_run(db, problem,
                       "UPDATE steps SET last = ?, label = coalesce(?, label) WHERE id = ?",
                       SQL_VALUES(SQL_INT(revision), SQL_TEXT(group), SQL_INT(id)));
}

spx_err spx_log_join_steps(spx_db *db, int64_t earlier, int64_t later, spx_problem *problem) {
    static const char *const statements[] = {
        "UPDATE fact_effects SET step = ?1 WHERE step = ?2",
        "UPDATE tile_effects SET step = ?1 WHERE step = ?2",
        "UPDATE operations SET step = ?1 WHERE step = ?2",
        "UPDATE strokes SET step = ?1 WHERE step = ?2",
        ("UPDATE edits SET step = ?1 WHERE step = ?2"
         " AND revision >= (SELECT first FROM steps WHERE id = ?2)"),
        ("UPDATE steps SET label = coalesce(label, (SELECT label FROM steps WHERE id = ?2))"
         " WHERE id = ?1"),
        "DELETE FROM steps WHERE id = ?2",
    };
    for (size_t i = 0; i < SPX_COUNT(statements); i++) {
        spx_sql_run(db, problem, statements[i], SQL_VALUES(SQL_INT(earlier), SQL_INT(later)));
    }
    return problem->code;
}

spx_err spx_log_switch_step(spx_db *db, int64_t id, uint64_t undone_at, spx_problem *problem) {
    const spx_sql_value values[] = {SQL_INT(undone_at), SQL_INT(id)};
    spx_sql_run(db, problem, "UPDATE steps SET undone = nullif(?, 0) WHERE id = ?", values);
    spx_sql_run(db, problem, "UPDATE fact_effects SET in_force = (? = 0) WHERE step = ?", values);
    return spx_sql_run(db, problem, "UPDATE tile_effects SET in_force = (? = 0) WHERE step = ?",
                       values);
}

/* `sql` selects id, first, undone and whether it was found by a switch. */
static spx_err find_step(spx_db *db, const char *sql, const spx_sql_value *values, spx_step *out,
                         spx_problem *problem) {
    spx_query q = spx_sql_query(db, problem, sql, values);
    *out = spx_query_next(&q) ? (spx_step){spx_query_int(&q, 0), (uint64_t)spx_query_int(&q, 1),
                                           spx_query_int(&q, 2) != 0, spx_query_int(&q, 3) != 0}
                              : (spx_step){0};
    return spx_query_end(&q);
}

spx_err spx_log_step_of_revision(spx_db *db, uint64_t revision, spx_step *out,
                                 spx_problem *problem) {
    return find_step(
        db,
        "SELECT id, first, undone, kind IN ('undo', 'redo') FROM edits JOIN steps ON id = step"
        " WHERE revision = ?",
        SQL_VALUES(SQL_INT(revision)), out, problem);
}

spx_err spx_log_step_of_group(spx_db *db, const char *author, const char *group, double since_s,
                              spx_step *out, spx_problem *problem) {
    return find_step(db,
                     "SELECT id, first, undone, 0 FROM steps"
                     " WHERE id = (SELECT max(id) FROM steps INDEXED BY steps_by_label"
                     "  WHERE author = ?1 AND label = ?2 AND undone IS NULL)"
                     " AND (SELECT time FROM edits WHERE revision = last) >= ?3"
                     " AND NOT EXISTS (SELECT 1 FROM edits AS own, edits AS other"
                     "  WHERE own.revision = last AND other.revision > last"
                     "  AND other.author NOT IN (?1, '')"
                     "  AND max(own.x0, other.x0) < min(own.x1, other.x1)"
                     "  AND max(own.z0, other.z0) < min(own.z1, other.z1))",
                     SQL_VALUES(SQL_TEXT(author), SQL_TEXT(group), SQL_REAL(since_s)), out,
                     problem);
}

spx_err spx_log_step_to_undo(spx_db *db, const char *author, spx_step *out, spx_problem *problem) {
    return find_step(
        db,
        "SELECT id, first, undone, 0 FROM steps WHERE author = ? AND undone IS NULL AND id > 1"
        " ORDER BY last DESC LIMIT 1",
        SQL_VALUES(SQL_TEXT(author)), out, problem);
}

spx_err spx_log_step_to_redo(spx_db *db, const char *author, spx_step *out, spx_problem *problem) {
    /* Steps undone before the author's latest edit are passed over, even if that edit is undone
     * too: it is then found first, and once redone it hides them again. */
    return find_step(
        db,
        "SELECT id, first, undone, 0 FROM steps WHERE author = ?1 AND undone >"
        " (SELECT coalesce(max(last), 0) FROM steps WHERE author = ?1 AND undone IS NULL)"
        " ORDER BY undone DESC LIMIT 1",
        SQL_VALUES(SQL_TEXT(author)), out, problem);
}

spx_err spx_log_stroke(spx_db *db, const char *author, const char *id, double since_s,
                       spx_stroke *out, spx_problem *problem) {
    /* The edit in hand has no row yet, and is later than any that has. */
    spx_query q =
        spx_sql_query(db, problem,
                      "SELECT step, place, settings, revision, end_x, end_z FROM strokes"
                      " JOIN steps ON steps.id = step WHERE strokes.author = ? AND strokes.id = ?"
                      " AND undone IS NULL AND (revision > (SELECT max(revision) FROM edits)"
                      "  OR (SELECT time FROM edits WHERE edits.revision = strokes.revision) >= ?)",
                      SQL_VALUES(SQL_TEXT(author), SQL_TEXT(id), SQL_REAL(since_s)));
    *out = (spx_stroke){0};
    if (spx_query_next(&q)) {
        *out = (spx_stroke){spx_query_int(&q, 0),
                            spx_query_int(&q, 1),
                            spx_query_key(&q, 2),
                            (uint64_t)spx_query_int(&q, 3),
                            {sqlite3_column_double(q.row, 4), sqlite3_column_double(q.row, 5)}};
    }
    return spx_query_end(&q);
}

bool spx_log_has_moved_on(spx_db *db, const char *author, const spx_stroke *stroke,
                          spx_problem *problem) {
    return spx_sql_integer(
               db, problem,
               "SELECT 1 FROM edits WHERE revision > ? AND author = ? AND NOT EXISTS"
               " (SELECT 1 FROM strokes INDEXED BY strokes_by_step WHERE step = edits.step"
               "  AND settings = ? AND edits.revision BETWEEN place >> 24 AND strokes.revision)",
               SQL_VALUES(SQL_INT(stroke->revision), SQL_TEXT(author),
                          SQL_KEY(stroke->settings))) != 0;
}

spx_err spx_log_put_stroke(spx_db *db, const char *author, const char *id, spx_stroke stroke,
                           spx_problem *problem) {
    return spx_sql_run(db, problem, "REPLACE INTO strokes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                       SQL_VALUES(SQL_TEXT(author), SQL_TEXT(id), SQL_INT(stroke.step),
                                  SQL_INT(stroke.place), SQL_KEY(stroke.settings),
                                  SQL_INT(stroke.revision), SQL_REAL(stroke.end.x),
                                  SQL_REAL(stroke.end.z)));
}

spx_err spx_log_forget(spx_db *db, int64_t last_step, spx_problem *problem) {
    spx_step oldest;
    const spx_sql_value step[] = {SQL_INT(last_step)};
    SPX_TRY(find_step(db, "SELECT id, first, undone, 0 FROM steps WHERE id > ? ORDER BY id LIMIT 1",
                      step, &oldest, problem));
    spx_sql_run(db, problem, "DELETE FROM steps WHERE id <= ?", step);
    spx_sql_run(db, problem, "DELETE FROM strokes WHERE step <= ?", step);
    spx_sql_run(db, problem, "DELETE FROM edits WHERE revision < ?",
                SQL_VALUES(SQL_INT(oldest.first_revision)));

    /* By place and not by step: a forgotten group's later effects lie among those of steps that can
     * still be undone, and refolding needs them. */
    const spx_sql_value place[] = {SQL_INT(spx_first_place(oldest.first_revision))};
    spx_sql_run(db, problem, "DELETE FROM operations WHERE place < ?", place);
    spx_sql_run(db, problem, "DELETE FROM fact_effects WHERE place < ?", place);
    return spx_sql_run(db, problem, "DELETE FROM tile_effects WHERE place < ?", place);
}

spx_err spx_log_forget_until(spx_db *db, uint64_t revision, spx_problem *problem) {
    spx_step stale;
    const spx_sql_value until[] = {SQL_INT(revision)};
    SPX_TRY(
        find_step(db,
                  "SELECT id, first, undone, 0 FROM steps WHERE id = (SELECT min(id) FROM steps)"
                  " AND id < (SELECT max(id) FROM steps) AND first <= ?",
                  until, &stale, problem));
    SPX_TRY(stale.id ? spx_log_forget(db, stale.id, problem) : SPX_OK);
    return spx_sql_run(db, problem, "DELETE FROM edits WHERE revision <= ?", until);
}
