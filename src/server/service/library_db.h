/* library.db, open: the one connection that biomes, models, receipts and the clock's mark share.
 *
 * Scenes have their own copies of their biomes, so they are served even if this file is damaged.
 * The shelf then has a fault, with which it refuses everything. Safe from any thread; all that
 * takes its lock waits. */
#ifndef SPX_SERVICE_LIBRARY_DB_H
#define SPX_SERVICE_LIBRARY_DB_H

#include <pthread.h>

#include "server/service/idempotency_keys.h"
#include "server/store/db.h"
#include "server/store/folder.h"
#include "server/store/versions.h"

/* Private to the service. */
typedef struct spx_shelf {
    const spx_folder *folder;
    spx_problem fault; /* fixed once the service has started */

    pthread_mutex_t lock;
    spx_db *db;
    spx_keys running_keys;
} spx_shelf;

/* The folder must outlive it. Close it whether or not this succeeds. */
spx_err spx_shelf_open(const spx_folder *folder, spx_shelf **out, spx_problem *problem);
void spx_shelf_close(spx_shelf *shelf); /* takes NULL */

/* While starting, after reading the file: takes damage from the problem as the shelf's fault, and
 * gives what is left. */
spx_err spx_shelf_bear(spx_shelf *shelf, spx_problem *problem);

/* Fails if it has a fault. */
spx_err spx_shelf_check(const spx_shelf *shelf, spx_problem *problem);

/* The same, and otherwise `db` is the caller's until it unlocks. */
spx_err spx_shelf_lock(spx_shelf *shelf, spx_problem *problem);
void spx_shelf_unlock(spx_shelf *shelf);

void spx_shelf_flush_idle_log(spx_shelf *shelf);

/* As spx_versions_visit. */
spx_err spx_shelf_visit_versions(spx_shelf *shelf, const char *kind, const char *name,
                                 int64_t newest, size_t most, spx_version_visitor visit, void *user,
                                 spx_problem *problem);

/* As spx_db_get and spx_db_set, but durable on return. */
spx_err spx_shelf_get(spx_shelf *shelf, const char *name, spx_buffer *out, spx_problem *problem);
spx_err spx_shelf_set(spx_shelf *shelf, const char *name, const char *text, spx_problem *problem);

#endif
