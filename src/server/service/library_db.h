/* library.db, open: the one connection that biomes, models, receipts and the clock's mark share.
 *
 * Scenes have their own copies of their biomes, so they are served even if this file is damaged.
 * Every use of it then fails with that `fault`. Safe from any thread; all that takes its lock
 * waits. */
#ifndef SPX_SERVICE_LIBRARY_DB_H
#define SPX_SERVICE_LIBRARY_DB_H

#include "platform/libuv.h"
#include "server/service/idempotency_keys.h"
#include "server/store/db.h"
#include "server/store/folder.h"
#include "server/store/versions.h"

/* Private to the service. */
typedef struct spx_library_db {
    const spx_folder *folder;
    spx_problem fault; /* fixed once the service has started */

    uv_mutex_t lock;
    spx_db *db;
    spx_keys running_keys;
} spx_library_db;

/* The folder must outlive it. Close it whether or not this succeeds. */
spx_err spx_library_db_open(const spx_folder *folder, spx_library_db **out, spx_problem *problem);
void spx_library_db_close(spx_library_db *library_db); /* takes NULL */

/* While starting, after reading the file: if the problem is damage, moves it into `fault` and
 * succeeds. Any other problem is returned. */
spx_err spx_library_db_tolerate_damage(spx_library_db *library_db, spx_problem *problem);

/* Fails if it has a fault. */
spx_err spx_library_db_check(const spx_library_db *library_db, spx_problem *problem);

/* The same, and otherwise `db` is the caller's until it unlocks. */
spx_err spx_library_db_lock(spx_library_db *library_db, spx_problem *problem);
void spx_library_db_unlock(spx_library_db *library_db);

void spx_library_db_flush_idle_log(spx_library_db *library_db);

/* As spx_versions_visit. */
spx_err spx_library_db_visit_versions(spx_library_db *library_db, const char *kind,
                                      const char *name, int64_t newest, size_t most,
                                      spx_version_visitor visit, void *user, spx_problem *problem);

/* As spx_db_get and spx_db_set, but durable on return. */
spx_err spx_library_db_get(spx_library_db *library_db, const char *name, spx_buffer *out,
                           spx_problem *problem);
spx_err spx_library_db_set(spx_library_db *library_db, const char *name, const char *text,
                           spx_problem *problem);

#endif
