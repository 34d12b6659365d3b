/* The last revision that was acknowledged. When SQLite meets a damaged page in its write-ahead log,
 * it treats that as the end of the log, and silently drops the commits after it. So while a
 * database has a log, a small file beside it holds the revision last committed. That file is not
 * synced: it may be behind the truth, and is never ahead of it. */
#ifndef SPX_STORE_LAST_ACKNOWLEDGED_H
#define SPX_STORE_LAST_ACKNOWLEDGED_H

#include <stdint.h>

#include "server/store/files.h"

/* `path` is the database's. Neither can fail: without the file, a loss only goes untold. */
void spx_acknowledged_write(const char *path, uint64_t revision);
void spx_acknowledged_clear(const char *path);

/* 0 if it is not known. */
spx_err spx_acknowledged_read(const char *path, uint64_t *out_revision, spx_problem *problem);

/* Where a log that has lost these revisions is kept. */
spx_path spx_damaged_log_path(const char *path, uint64_t found, uint64_t acknowledged);

/* Copies the database's log there, durably. A log that is missing gives an empty copy. */
spx_err spx_damaged_log_keep(const char *path, const char *copy, spx_problem *problem);

#endif
