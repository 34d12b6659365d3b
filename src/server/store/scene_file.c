#include "server/store/scene_file.h"

#include <stdio.h>

#include "server/store/replies.h"
#include "server/store/sql.h"

/* Triggers count the rows that name each tile's contents, and note when the last one goes. */
#define USE(key) "UPDATE contents SET uses = uses + 1 WHERE key = " key ";"
#define DROP(key)                                                                        \
    "UPDATE contents SET uses = uses - 1, freed = (SELECT value FROM meta WHERE name = " \
    "'revision')"                                                                        \
    " WHERE key = " key ";"
#define EFFECT(action, row) action(row ".coverage") action(row ".target") action(row ".prior")

static const char format_1[] =
    /* The present. */
    "CREATE TABLE facts (kind TEXT, name TEXT, json TEXT NOT NULL, PRIMARY KEY (kind, name))"
    " WITHOUT ROWID;"
    "CREATE TABLE tiles (map TEXT, x INTEGER, z INTEGER, tile NOT NULL, PRIMARY KEY (map, x, z))"
    " WITHOUT ROWID;"

    /* Cells, by content. Bodies are apart so that counting does not rewrite them. */
    "CREATE TABLE contents (key BLOB PRIMARY KEY, body INTEGER NOT NULL, uses INTEGER NOT NULL,"
    " freed INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX unused_contents ON contents (freed) WHERE uses = 0;"
    "CREATE TABLE bodies (id INTEGER PRIMARY KEY, cells BLOB NOT NULL);"

    /* The log. */
    "CREATE TABLE edits (revision INTEGER PRIMARY KEY, step INTEGER NOT NULL, time REAL NOT NULL,"
    " author TEXT NOT NULL, kind TEXT NOT NULL, x0 REAL, z0 REAL, x1 REAL, z1 REAL);"
    "CREATE TABLE steps (id INTEGER PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL,"
    " author TEXT NOT NULL, label TEXT, undone INTEGER);"
    "CREATE INDEX steps_by_author ON steps (author, undone, last);"
    "CREATE INDEX steps_by_label ON steps (author, label) WHERE label IS NOT NULL;"
    "CREATE TABLE strokes (author TEXT, id TEXT, step INTEGER NOT NULL, place INTEGER NOT NULL,"
    " settings NOT NULL, PRIMARY KEY (author, id)) WITHOUT ROWID;"
    "CREATE INDEX strokes_by_step ON strokes (step);"
    "CREATE TABLE fact_effects (place INTEGER PRIMARY KEY, step INTEGER NOT NULL, kind TEXT NOT "
    "NULL,"
    " name TEXT NOT NULL, in_force INTEGER NOT NULL, prior TEXT, json TEXT);"
    "CREATE INDEX fact_effects_by_fact ON fact_effects (kind, name);"
    "CREATE INDEX fact_effects_by_step ON fact_effects (step);"
    "CREATE TABLE tile_effects (place INTEGER, map TEXT, x INTEGER, z INTEGER, step INTEGER NOT "
    "NULL,"
    " in_force INTEGER NOT NULL, blend INTEGER NOT NULL, coverage NOT NULL, target NOT NULL,"
    " prior NOT NULL, PRIMARY KEY (place, map, x, z)) WITHOUT ROWID;"
    "CREATE INDEX tile_effects_by_tile ON tile_effects (map, x, z, place);"
    "CREATE INDEX tile_effects_by_step ON tile_effects (step);"

    /* clang-format off */
        "CREATE TRIGGER tile_added AFTER INSERT ON tiles BEGIN " USE("new.tile") " END;"
        "CREATE TRIGGER tile_changed AFTER UPDATE ON tiles BEGIN " USE("new.tile") DROP("old.tile") " END;"
        "CREATE TRIGGER tile_deleted AFTER DELETE ON tiles BEGIN " DROP("old.tile") " END;"
        "CREATE TRIGGER effect_added AFTER INSERT ON tile_effects BEGIN " EFFECT(USE, "new") " END;"
        "CREATE TRIGGER effect_changed AFTER UPDATE OF coverage, target, prior ON tile_effects BEGIN "
            EFFECT(USE, "new") EFFECT(DROP, "old") " END;"
        "CREATE TRIGGER effect_deleted AFTER DELETE ON tile_effects BEGIN " EFFECT(DROP, "old") " END;"
        "CREATE TRIGGER contents_deleted AFTER DELETE ON contents BEGIN "
            "DELETE FROM bodies WHERE id = old.body; END;"
        SPX_REPLIES_SCHEMA
        "INSERT INTO meta VALUES ('revision', 0);";
/* clang-format on */

/* Adds what undo needs to work later edits out again, edits' summaries, and
 * server/store/source_files.h. A scene that has been edited may have been exported too, which a
 * file of no lines stands for. */
static const char format_2[] =
    "ALTER TABLE edits ADD summary TEXT;"
    "ALTER TABLE fact_effects ADD base TEXT;"
    "ALTER TABLE tile_effects ADD derived INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX derived_effects ON tile_effects (x, z, place) WHERE derived;"
    "CREATE TABLE operations (place INTEGER PRIMARY KEY, step INTEGER NOT NULL,"
    " kind INTEGER NOT NULL, layer TEXT NOT NULL, blur INTEGER NOT NULL, x0 REAL, z0 REAL, x1 REAL,"
    " z1 REAL, scene_x0 INTEGER, scene_z0 INTEGER, scene_x1 INTEGER, scene_z1 INTEGER);"
    "CREATE INDEX operations_by_step ON operations (step);"
    "CREATE TABLE pending (place INTEGER, map TEXT, x INTEGER, z INTEGER,"
    " PRIMARY KEY (place, map, x, z)) WITHOUT ROWID;"
    "ALTER TABLE strokes ADD revision INTEGER NOT NULL DEFAULT 0;" /* of its latest piece */
    "ALTER TABLE strokes ADD end_x REAL;"
    "ALTER TABLE strokes ADD end_z REAL;"
    "CREATE TABLE source_files (id INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL,"
    " importer TEXT, items BLOB NOT NULL);"
    "INSERT INTO source_files SELECT 1, 0, NULL, x'' FROM meta WHERE name = 'revision' AND value > "
    "1;";

static const char *const scripts[] = {format_1, format_2};
static const spx_db_format format = {0x53505853 /* "SPXS" */, SPX_COUNT(scripts), scripts,
                                     .sets_revision = true};

static spx_err open_as(const char *path, const char *name, spx_db_mode mode, spx_db **out,
                       spx_problem *problem) {
    char label[96];
    snprintf(label, sizeof label, "the scene '%s'", name);
    return spx_db_open(path, label, &format, mode, out, problem);
}

spx_err spx_scene_file_create(const char *path, const char *name, spx_db **out,
                              spx_problem *problem) {
    return open_as(path, name, SPX_DB_CREATE, out, problem);
}

spx_err spx_scene_file_open(const char *path, const char *name, spx_db **out_writer,
                            spx_db **out_reader, spx_problem *problem) {
    SPX_TRY(open_as(path, name, SPX_DB_WRITE, out_writer, problem));
    return spx_db_open_reader(*out_writer, path, out_reader, problem);
}

spx_err spx_scene_file_read(const char *path, const char *name, spx_db **out,
                            spx_problem *problem) {
    return open_as(path, name, SPX_DB_READ, out, problem);
}

spx_err spx_scene_file_revision(spx_db *db, uint64_t *out, spx_problem *problem) {
    *out = (uint64_t)spx_sql_integer(db, problem, "SELECT value FROM meta WHERE name = 'revision'",
                                     NULL);
    return problem->code;
}

spx_err spx_scene_file_set_revision(spx_db *db, uint64_t revision, spx_problem *problem) {
    return spx_sql_run(db, problem, "UPDATE meta SET value = ? WHERE name = 'revision'",
                       SQL_VALUES(SQL_INT(revision)));
}

spx_err spx_scene_file_put_fact(spx_db *db, const char *kind, const char *name, const char *json,
                                spx_problem *problem) {
    return spx_sql_run(db, problem,
                       json ? "REPLACE INTO facts VALUES (?, ?, ?)"
                            : "DELETE FROM facts WHERE kind = ? AND name = ?",
                       SQL_VALUES(SQL_TEXT(kind), SQL_TEXT(name), SQL_TEXT(json)));
}

spx_err spx_scene_file_put_tile(spx_db *db, const char *map, int32_t x, int32_t z, spx_tile_key key,
                                spx_problem *problem) {
    /* Not REPLACE, which would not fire the trigger for the row that it drops. */
    return spx_sql_run(db, problem,
                       spx_tile_is(key, 0) ? "DELETE FROM tiles WHERE map = ? AND x = ? AND z = ?"
                                           : "INSERT INTO tiles VALUES (?, ?, ?, ?)"
                                             " ON CONFLICT DO UPDATE SET tile = excluded.tile",
                       SQL_VALUES(SQL_TEXT(map), SQL_INT(x), SQL_INT(z), SQL_KEY(key)));
}

spx_err spx_scene_file_load(spx_db *db, const spx_scene_loader *loader, spx_problem *problem) {
    spx_query facts = spx_sql_query(db, problem, "SELECT kind, name, json FROM facts", NULL);
    while (spx_query_next(&facts)) {
        loader->fact(loader->user, spx_query_text(&facts, 0), spx_query_text(&facts, 1),
                     spx_query_text(&facts, 2));
    }
    spx_query_end(&facts);
    spx_query tiles = spx_sql_query(db, problem, "SELECT map, x, z, tile FROM tiles", NULL);
    while (spx_query_next(&tiles)) {
        loader->tile(loader->user, spx_query_text(&tiles, 0), (int32_t)spx_query_int(&tiles, 1),
                     (int32_t)spx_query_int(&tiles, 2), spx_query_key(&tiles, 3));
    }
    return spx_query_end(&tiles);
}
