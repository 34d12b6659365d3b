/* One connection to one SQLite file. One thread at a time.
 * Once it has found its file damaged, it writes nothing more. */
#ifndef SPX_STORE_DB_H
#define SPX_STORE_DB_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "server/store/files.h"

typedef struct spx_db spx_db;

/* Takes NULL. An open transaction is rolled back. */
void spx_db_close(spx_db *db);

/* Whether it, or a reader of its file, has found damage. Any thread may ask. */
bool spx_db_is_damaged(const spx_db *db);

/* Moves the log into the file, which is then whole by itself. */
spx_err spx_db_flush(spx_db *db, spx_problem *problem);

/* The same if nothing has been committed for a few seconds, so that damage to a log can cost only
 * the last moments' changes. Both take NULL. */
bool spx_db_has_idle_log(const spx_db *db);
void spx_db_flush_idle_log(spx_db *db);

/* The last time that a file opened without changes that had been committed. Shared. */
typedef struct spx_loss {
    spx_shared shared;
    spx_path log; /* the copy of the damaged one */
    char warning[768];
} spx_loss;

/* Of a writer. Retained for the caller, or NULL if there has been none. */
spx_err spx_db_loss(const spx_db *db, const spx_loss **out, spx_problem *problem);

/* NULL if there is none, or its log has been deleted. */
static inline const char *spx_loss_warning(const spx_loss *loss) {
    return loss && spx_file_exists(loss->log.text) ? loss->warning : NULL;
}

/* Every write is in a transaction, which is durable once spx_db_commit returns. If that fails, or
 * is given a problem that is filled, nothing of it stands. */
spx_err spx_db_begin(spx_db *db, spx_problem *problem);
spx_err spx_db_commit(spx_db *db, spx_problem *problem);
void spx_db_abandon(spx_db *db);

/* A part of a transaction that can be dropped alone. Parts do not nest. Ending one fails if the
 * whole transaction has been lost, as it may be when the disk is full. */
spx_err spx_db_begin_part(spx_db *db, spx_problem *problem);
spx_err spx_db_end_part(spx_db *db, bool keep, spx_problem *problem);

/* Small named values, which every kind of file has. An absent one adds nothing to `out`. */
spx_err spx_db_get(spx_db *db, const char *name, spx_buffer *out, spx_problem *problem);
spx_err spx_db_set(spx_db *db, const char *name, const char *text, spx_problem *problem);

#endif
