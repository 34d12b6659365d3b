#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "platform/files.h"
#include "platform/steady_clock.h"
#include "server/metrics/meter.h"
#include "server/store/last_acknowledged.h"
#include "server/store/sql.h"
#include "server/store/vfs.h"

enum { BUSY_TIMEOUT_MS = 5000 };
enum { IDLE_S = 3 }; /* asked once a second, so a log is moved within 5 */

static spx_err refuse_damage(const spx_db *db, const char *cause, spx_problem *problem) {
    return SPX_FAIL(
        problem, DAMAGED,
        "The file of %s is damaged (%s). It has been left as it is; restore it from a backup.",
        db->label, cause);
}

spx_err spx_db_damaged(spx_db *db, const char *cause, spx_problem *problem) {
    if (problem->code) { /* a row that could not be read is not missing */
        return problem->code;
    }
    (db->writer ? db->writer : db)->is_damaged = true;
    spx_meter_add(SPX_METER_STORAGE_ERRORS, 1);
    return refuse_damage(db, cause, problem);
}

bool spx_db_is_damaged(const spx_db *db) {
    return db->is_damaged;
}

spx_err spx_db_fail(spx_db *db, int result, spx_problem *problem) {
    int kind = result & 0xff;
    if (kind == SQLITE_NOMEM || result == SQLITE_IOERR_NOMEM) {
        return spx_no_memory(problem);
    }
    if (kind == SQLITE_FULL) {
        spx_meter_add(SPX_METER_STORAGE_ERRORS, 1);
        return SPX_FAIL(
            problem, DISK_FULL,
            "There is no room on the disk for %s, so nothing was changed. Free some, and retry.",
            db->label);
    }
    if (result == SQLITE_IOERR_DATA) {
        return spx_db_damaged(db, "a page is not as it was written", problem);
    }
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB) {
        return spx_db_damaged(db, sqlite3_errstr(result), problem);
    }
    int cause = spx_errno_of_system(sqlite3_system_errno(db->handle));
    if ((kind == SQLITE_CANTOPEN || kind == SQLITE_IOERR) && (cause == EMFILE || cause == ENFILE)) {
        return spx_no_files(problem);
    }
    spx_meter_add(SPX_METER_STORAGE_ERRORS, 1);
    if (kind == SQLITE_BUSY) {
        return SPX_FAIL(problem, STORAGE,
                        "Another process has locked the file of %s. A spinifexd that opened it on "
                        "a full disk does so until it is restarted.",
                        db->label);
    }
    return SPX_FAIL(
        problem, STORAGE,
        "The file of %s cannot be used: %s. Check the data folder's disk and permissions.",
        db->label, sqlite3_errmsg(db->handle));
}

static spx_err run_script(spx_db *db, const char *script, spx_problem *problem) {
    int result = sqlite3_exec(db->handle, script, NULL, NULL, NULL);
    return result == SQLITE_OK ? SPX_OK : spx_db_fail(db, result, problem);
}

static uint64_t read_number(spx_db *db, const char *name, spx_problem *problem) {
    return (uint64_t)spx_sql_integer(db, problem, "SELECT value FROM meta WHERE name = ?",
                                     SQL_VALUES(SQL_TEXT(name)));
}

/* ---- Opening and closing ---- */

static spx_err check_format(spx_db *db, int64_t id, int64_t version, spx_problem *problem) {
    if (id != db->format->application_id || version < 1) {
        return spx_db_damaged(db, "it is not a Spinifex file of that kind", problem);
    }
    if (version > db->format->version) {
        return SPX_FAIL(
            problem, NEWER_FORMAT,
            "The file of %s has format %lld, and this version reads up to %d. Upgrade Spinifex.",
            db->label, (long long)version, db->format->version);
    }
    return SPX_OK;
}

static int64_t big_endian_at(const uint8_t *bytes) {
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* Before SQLite has a look: it would take an empty file for a new one, and delete its log. */
static spx_err check_header(spx_db *db, spx_problem *problem) {
    enum { VERSION_AT = 60, ID_AT = 68 };
    uint8_t header[ID_AT + 4];
    sqlite3_file *file;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    int result = file->pMethods->xRead(file, header, sizeof header, 0);
    if (result == SQLITE_IOERR_SHORT_READ) {
        return spx_db_damaged(db, "it is empty or cut short", problem);
    }
    SPX_TRY(result == SQLITE_OK ? SPX_OK : spx_db_fail(db, result, problem));
    return check_format(db, big_endian_at(header + ID_AT), big_endian_at(header + VERSION_AT),
                        problem);
}

/* The log may have a later header than the file. */
static spx_err check_file(spx_db *db, spx_problem *problem) {
    SPX_TRY(check_header(db, problem));
    int64_t id = spx_sql_integer(db, problem, "PRAGMA application_id", NULL);
    int64_t version = spx_sql_integer(db, problem, "PRAGMA user_version", NULL);
    SPX_TRY(problem->code);
    db->version = (int32_t)version;
    return check_format(db, id, version, problem);
}

/* A process that was killed may have left a commit that is not on the disk yet. What is served, or
 * answered as a retry, must be. */
static void sync_log(spx_db *db) {
    sqlite3_file *log;
    sqlite3_int64 size = 0;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (log->pMethods && log->pMethods->xFileSize(log, &size) == SQLITE_OK && size > 0) {
        log->pMethods->xSync(log, SQLITE_SYNC_NORMAL);
        db->logged_s = spx_steady_s();
    }
}

static spx_err start_writing(spx_db *db, spx_problem *problem) {
    SPX_TRY(run_script(db, SPX_SYNC_PRAGMAS "; PRAGMA journal_size_limit = 16777216", problem));
    /* Its commit comes after its one row, so it is stepped to the end to see that fail. */
    return spx_sql_run(db, problem, "PRAGMA journal_mode = WAL", NULL);
}

/* In one transaction, so a file is of one version or the other. */
static spx_err upgrade(spx_db *db, spx_problem *problem) {
    char marks[96];
    snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
             db->format->application_id, db->format->version);
    SPX_TRY(spx_db_begin(db, problem));
    if (db->version == 0) {
        SPX_TRY(run_script(db, "CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;",
                           problem));
    }
    for (int32_t version = db->version; version < db->format->version; version++) {
        SPX_TRY(run_script(db, db->format->scripts[version], problem));
    }
    SPX_TRY(run_script(db, marks, problem));
    SPX_TRY(spx_db_commit(db, problem));
    db->version = db->format->version;
    return SPX_OK;
}

static spx_err create_schema(spx_db *db, spx_problem *problem) {
    char pages[64];
    snprintf(pages, sizeof pages, "PRAGMA page_size = %d", SPX_PAGE_BYTES);
    SPX_TRY(run_script(db, pages, problem));
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){SPX_SEAL_BYTES});
    SPX_TRY(start_writing(db, problem));
    return upgrade(db, problem);
}

/* Before anything is written over the log. */
static spx_err check_for_loss(spx_db *db, spx_problem *problem) {
    uint64_t acknowledged;
    db->revision = read_number(db, "revision", problem);
    SPX_TRY(problem->code);
    SPX_TRY(spx_acknowledged_read(db->path.text, &acknowledged, problem));
    if (acknowledged > db->revision) {
        spx_path copy = spx_damaged_log_path(db->path.text, db->revision, acknowledged);
        SPX_TRY(spx_damaged_log_keep(db->path.text, copy.text, problem));
        spx_db_begin(db, problem);
        spx_sql_run(db, problem, "REPLACE INTO meta VALUES ('lost_after', ?), ('lost_until', ?)",
                    SQL_VALUES(SQL_INT(db->revision), SQL_INT(acknowledged)));
        SPX_TRY(spx_db_commit(db, problem));
    }
    db->lost[0] = read_number(db, "lost_after", problem);
    db->lost[1] = read_number(db, "lost_until", problem);
    return problem->code;
}

spx_err spx_db_loss(const spx_db *db, const spx_loss **out, spx_problem *problem) {
    *out = NULL;
    spx_loss *loss = db->lost[1] ? spx_shared_new(sizeof *loss, NULL) : NULL;
    if (!loss) {
        return db->lost[1] ? spx_no_memory(problem) : SPX_OK;
    }
    loss->log = spx_damaged_log_path(db->path.text, db->lost[0], db->lost[1]);
    snprintf(loss->warning, sizeof loss->warning,
             "Acknowledged changes were lost: the log of %s was damaged, so it opened at %s "
             "%" PRIu64 " after it had reached %" PRIu64
             ". Redo them, or restore a backup. The log "
             "is kept in the data folder as %.200s; delete that to end this warning.",
             db->label, db->format->sets_revision ? "revision" : "commit", db->lost[0], db->lost[1],
             strrchr(loss->log.text, '/') + 1);
    *out = loss;
    return SPX_OK;
}

static spx_err connect_to(spx_db *db, const char *path, spx_db_mode mode, spx_problem *problem) {
    if (sqlite3_initialize() != SQLITE_OK) {
        return spx_no_memory(problem);
    }
    /* The lock that keeps other processes out takes a file that is open for writing. */
    int flags =
        mode == SPX_DB_READ && !db->is_exclusive ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    flags |= SQLITE_OPEN_NOMUTEX | (mode == SPX_DB_CREATE ? SQLITE_OPEN_CREATE : 0);
    int result =
        sqlite3_open_v2(SPX_SYSTEM_PATH(path), &db->handle, flags, spx_vfs_name(db->is_exclusive));
    SPX_TRY(result == SQLITE_OK ? SPX_OK : spx_db_fail(db, result, problem));
    /* SQLite falls back on reading. That suits a folder that may not be written, but must not
     * outlast a moment without descriptors. */
    if (mode != SPX_DB_READ && sqlite3_db_readonly(db->handle, "main") &&
        spx_fs_is_writable(path)) {
        return spx_no_files(problem);
    }
    sqlite3_extended_result_codes(db->handle, true);
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    if (mode == SPX_DB_CREATE) {
        return create_schema(db, problem);
    }
    SPX_TRY(check_file(db, problem));
    if (mode == SPX_DB_READ) {
        return SPX_OK;
    }
    sync_log(db);
    SPX_TRY(start_writing(db, problem));
    SPX_TRY(check_for_loss(db, problem));
    return db->version < db->format->version ? upgrade(db, problem) : SPX_OK;
}

/* Takes all but the connection from `like`. */
static spx_err open_like(const spx_db *like, const char *path, spx_db_mode mode, spx_db **out,
                         spx_problem *problem) {
    spx_db *db = spx_alloc(1, sizeof *db);
    if (!db) {
        return spx_no_memory(problem);
    }
    memcpy(db->label, like->label, sizeof db->label);
    db->format = like->format;
    db->path = spx_path_join(path, "");
    db->is_exclusive = like->is_exclusive;
    spx_err err = connect_to(db, path, mode, problem);
    if (err) {
        spx_db_close(db);
        return err;
    }
    db->is_writer = mode != SPX_DB_READ;
    *out = db;
    return SPX_OK;
}

spx_err spx_db_open(const char *path, const char *label, const spx_db_format *format,
                    spx_db_mode mode, spx_db **out, spx_problem *problem) {
    spx_db like = {.format = format};
    snprintf(like.label, sizeof like.label, "%s", label);
    spx_err err = open_like(&like, path, mode, out, problem);
    if (err == SPX_ERR_DISK_FULL && mode != SPX_DB_CREATE) { /* even reading takes an index */
        *problem = (spx_problem){0};
        like.is_exclusive = true;
        err = open_like(&like, path, mode, out, problem);
    }
    return err;
}

spx_err spx_db_open_reader(spx_db *writer, const char *path, spx_db **out, spx_problem *problem) {
    SPX_TRY(open_like(writer, path, SPX_DB_READ, out, problem));
    (*out)->writer = writer;
    return SPX_OK;
}

static spx_err make(const char *path, const char *label, const spx_db_format *format,
                    spx_problem *problem) {
    spx_db *draft;
    SPX_TRY(spx_db_open(spx_file_clear_draft(path).text, label, format, SPX_DB_CREATE, &draft,
                        problem));
    spx_err err = spx_db_flush(draft, problem);
    spx_db_close(draft);
    return err || spx_file_publish_draft(path) ? err : spx_file_refuse("make", path, problem);
}

spx_err spx_db_open_or_make(const char *path, const char *label, const spx_db_format *format,
                            spx_db **out, spx_problem *problem) {
    if (!spx_file_exists(path) && make(path, label, format, problem)) {
        spx_file_clear_draft(path);
        return problem->code;
    }
    return spx_db_open(path, label, format, SPX_DB_WRITE, out, problem);
}

spx_err spx_db_flush(spx_db *db, spx_problem *problem) {
    int result =
        sqlite3_wal_checkpoint_v2(db->handle, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    return result == SQLITE_OK ? SPX_OK : spx_db_fail(db, result, problem);
}

bool spx_db_has_idle_log(const spx_db *db) {
    return db && db->logged_s > 0 && !db->is_damaged && spx_steady_s() - db->logged_s >= IDLE_S;
}

/* It waits for no reader, such as a backup. What fails is tried again after another while. */
void spx_db_flush_idle_log(spx_db *db) {
    if (!spx_db_has_idle_log(db)) {
        return;
    }
    sqlite3_busy_timeout(db->handle, 0);
    bool done = sqlite3_wal_checkpoint_v2(db->handle, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                          NULL) == SQLITE_OK;
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    db->logged_s = done ? 0 : spx_steady_s();
    if (done) {
        spx_acknowledged_clear(db->path.text);
    }
}

void spx_db_close(spx_db *db) {
    if (!db) {
        return;
    }
    for (size_t i = 0; i < db->statements.count; i++) {
        sqlite3_finalize(db->statements.items[i].prepared);
    }
    if (db->handle && (!db->is_writer || db->is_damaged)) {
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    sqlite3_close(db->handle);
    if (db->is_writer && !spx_file_exists(spx_path_join(db->path.text, "-wal").text)) {
        spx_acknowledged_clear(db->path.text);
    }
    spx_free(db->statements.items);
    spx_free(db);
}

/* ---- Transactions ---- */

spx_err spx_db_begin(spx_db *db, spx_problem *problem) {
    if (db->is_damaged) {
        return refuse_damage(db, "so it takes no changes", problem);
    }
    db->changes_at_begin = sqlite3_total_changes(db->handle);
    return spx_sql_run(db, problem, "BEGIN IMMEDIATE", NULL);
}

void spx_db_abandon(spx_db *db) {
    if (!sqlite3_get_autocommit(db->handle)) {
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    }
    db->owes_rollback = !sqlite3_get_autocommit(db->handle);
}

/* A commit that failed at its sync is whole in the log, where the next start would find it. Another
 * that changes nothing writes over it, even if it too fails there. */
static void strike_out(spx_db *db) {
    char sql[48];
    snprintf(sql, sizeof sql, "PRAGMA user_version = %d", db->version);
    sqlite3_exec(db->handle, sql, NULL, NULL, NULL);
}

spx_err spx_db_commit(spx_db *db, spx_problem *problem) {
    double started_s = spx_steady_s();
    bool has_changed = sqlite3_total_changes(db->handle) != db->changes_at_begin;
    if (has_changed && !db->format->sets_revision && !sqlite3_get_autocommit(db->handle)) {
        spx_sql_run(db, problem, "REPLACE INTO meta VALUES ('revision', ?)",
                    SQL_VALUES(SQL_INT(db->revision + 1)));
    }
    uint64_t revision = has_changed ? read_number(db, "revision", problem) : db->revision;
    bool is_tried = !problem->code;
    spx_err err = spx_sql_run(db, problem, "COMMIT", NULL);
    if (!err) {
        spx_histogram_add(&spx_commit_durations, spx_steady_s() - started_s);
    }
    if (!err && has_changed) {
        db->revision = revision;
        db->logged_s = spx_steady_s();
        spx_acknowledged_write(db->path.text, revision);
    }
    spx_db_abandon(db);
    if (err && is_tried && !db->is_damaged && !db->owes_rollback) {
        strike_out(db);
    }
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
