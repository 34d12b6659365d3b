#include "server/store/backup.h"

#include "platform/files.h"
#include "platform/folders.h"
#include "server/store/folder.h"
#include "server/store/library_file.h"
#include "server/store/scene_file.h"
#include "server/store/sql.h"
#include "server/store/vfs.h"
#include "server/store/wind_file.h"

typedef struct copying {
    spx_backup *backup;
    spx_folder from, to;
    spx_names scenes;
    spx_problem *problem; /* what ends it all */
} copying;

/* The connection sees no later commit. */
static spx_err freeze(spx_db *db, spx_problem *problem) {
    spx_sql_run(db, problem, "BEGIN", NULL);
    return spx_sql_run(db, problem, "SELECT count(*) FROM meta", NULL);
}

static int copy_pages(spx_db *db, sqlite3 *copy) {
    sqlite3_extended_result_codes(copy, true);
    int result =
        sqlite3_exec(copy, "PRAGMA journal_mode = OFF; " SPX_SYNC_PRAGMAS, NULL, NULL, NULL);
    if (result != SQLITE_OK) {
        return result;
    }
    sqlite3_backup *pages = sqlite3_backup_init(copy, "main", db->handle, "main");
    if (!pages) {
        return sqlite3_extended_errcode(copy);
    }
    result = sqlite3_backup_step(pages, -1);
    sqlite3_backup_finish(pages);
    return result == SQLITE_DONE ? SQLITE_OK : result;
}

/* A fault of the original fills `omission`, and any other ends the backup. Takes NULL. */
static void copy_file(const copying *c, spx_db *db, const char *path, spx_problem *omission) {
    if (!db || omission->code || c->problem->code) {
        return;
    }
    sqlite3 *copy;
    int result = sqlite3_open_v2(SPX_SYSTEM_PATH(path), &copy,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, spx_vfs_name(false));
    result = result == SQLITE_OK ? copy_pages(db, copy) : result;
    sqlite3_close(copy);
    if (result == SQLITE_IOERR_DATA || result == SQLITE_IOERR_READ ||
        result == SQLITE_IOERR_CORRUPTFS || (result & 0xff) == SQLITE_CORRUPT) {
        spx_db_fail(db, result, omission);
    } else if (result != SQLITE_OK) {
        spx_problem_set(c->problem, result == SQLITE_FULL ? SPX_ERR_DISK_FULL : SPX_ERR_STORAGE,
                        "Cannot write the backup '%.200s': %s. Check its disk.",
                        c->backup->copy_folder, sqlite3_errstr(result));
    }
}

static void omit(const copying *c, const spx_problem *why) {
    c->backup->omissions++;
    c->backup->on_omission(why);
}

static void clear_scene(const copying *c, const char *name) {
    spx_file_clear(spx_folder_scene(&c->to, name).text);
    spx_folder_clear_wind(&c->to, name);
}

/* The wind first: a source file sets it through the scene's file, so that must not be the older.
 * Opens nothing of a scene that has been deleted since it was listed. */
static spx_err freeze_scene(const copying *c, const char *name, spx_db **wind, spx_db **scene,
                            spx_problem *problem) {
    if (!spx_folder_has_scene(&c->from, name)) {
        return SPX_OK;
    }
    spx_path wind_path = spx_folder_wind(&c->from, name);
    if (spx_file_exists(wind_path.text)) {
        SPX_TRY(spx_wind_file_read(wind_path.text, name, wind, problem));
    }
    SPX_TRY(spx_scene_file_read(spx_folder_scene(&c->from, name).text, name, scene, problem));
    SPX_TRY(*wind ? freeze(*wind, problem) : SPX_OK);
    return freeze(*scene, problem);
}

static void copy_scene(const copying *c, const char *name) {
    spx_problem omission = {0};
    spx_db *wind = NULL, *scene = NULL;
    int hold = spx_folder_hold_scenes(&c->from);
    freeze_scene(c, name, &wind, &scene, &omission);
    if (SPX_OPEN_DATABASE_CAN_MOVE) { /* so a deletion need not wait for the copy */
        spx_folder_unlock_scenes(&c->from, hold);
        hold = -1;
    }
    copy_file(c, wind, spx_folder_wind(&c->to, name).text, &omission);
    spx_db_close(wind);
    copy_file(c, scene, spx_folder_scene(&c->to, name).text, &omission);
    c->backup->scenes_copied += scene && !omission.code;
    spx_db_close(scene);
    spx_folder_unlock_scenes(&c->from, hold);
    if (omission.code) {
        clear_scene(c, name);
        omit(c, &omission);
    }
}

static void copy_library(const copying *c) {
    spx_problem omission = {0};
    spx_db *db = NULL;
    spx_path from = spx_folder_library(&c->from), to = spx_folder_library(&c->to);
    if (spx_file_exists(from.text) && !spx_library_file_read(from.text, &db, &omission)) {
        freeze(db, &omission);
    }
    copy_file(c, db, to.text, &omission);
    spx_db_close(db);
    if (omission.code) {
        spx_file_clear(to.text);
        omit(c, &omission);
    }
}

static spx_err fill_and_publish(const copying *c, const char *path) {
    spx_path scenes = spx_folder_scenes(&c->to);
    if (!spx_fs_make_folders(scenes.text, SPX_FOLDER_PLAIN)) {
        return spx_file_refuse("make the backup", path, c->problem);
    }
    for (size_t i = 0; i < c->scenes.count; i++) {
        copy_scene(c, c->scenes.items[i].text);
        SPX_TRY(c->problem->code);
    }
    copy_library(c);
    SPX_TRY(c->problem->code);
    bool done = spx_fs_sync_path(scenes.text) && spx_fs_sync_path(c->to.path.text) &&
                spx_file_move(c->to.path.text, path);
    return done ? SPX_OK : spx_file_refuse("store the backup", path, c->problem);
}

static void discard(const copying *c) {
    for (size_t i = 0; i < c->scenes.count; i++) {
        clear_scene(c, c->scenes.items[i].text);
    }
    spx_file_clear(spx_folder_library(&c->to).text);
    spx_fs_remove_folder(spx_folder_scenes(&c->to).text);
    spx_fs_remove_folder(c->to.path.text);
}

static spx_err copy_folder(copying *c) {
    spx_problem *problem = c->problem;
    SPX_TRY(spx_folder_at(&c->from, c->backup->data_folder, problem));
    if (!spx_file_exists(spx_folder_scenes(&c->from).text)) {
        return SPX_FAIL(problem, NOT_FOUND, "'%.200s' is not a data folder. Name one with --data.",
                        c->from.path.text);
    }
    spx_path path = spx_path_join(c->backup->copy_folder, "");
    spx_path_trim(path.text);
    if (!*path.text || spx_fs_exists(path.text)) {
        return SPX_FAIL(problem, CONFLICT,
                        "Cannot back up to '%.200s'. Name a folder that is not there yet.",
                        path.text);
    }
    SPX_TRY(spx_folder_list_scenes(&c->from, &c->scenes, problem));
    SPX_TRY(spx_folder_at(&c->to, spx_path_join(path.text, ".partial-XXXXXX").text, problem));
    if (!spx_fs_make_unique_folder(c->to.path.text)) {
        return spx_file_refuse("make the backup", path.text, problem);
    }
    if (fill_and_publish(c, path.text)) {
        discard(c);
    }
    return problem->code;
}

spx_err spx_backup_run(spx_backup *backup, spx_problem *problem) {
    copying c = {backup, .problem = problem};
    spx_err err = copy_folder(&c);
    spx_free(c.scenes.items);
    return err;
}
