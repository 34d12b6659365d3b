/* Locks between processes, on an open file or folder. They bind only those who ask for them, and
 * end when the descriptor is closed or the process dies. A call that fails sets errno, to
 * EWOULDBLOCK if another has the lock. Some network file systems have none. */
#ifndef SPX_PLATFORM_FILE_LOCKS_H
#define SPX_PLATFORM_FILE_LOCKS_H

#include <stdbool.h>

typedef enum spx_lock_kind { SPX_LOCK_SHARED, SPX_LOCK_EXCLUSIVE } spx_lock_kind;

/* The first waits for the lock. A duplicate of the descriptor holds it too. */
bool spx_fs_lock(int file, spx_lock_kind kind);
bool spx_fs_try_lock(int file, spx_lock_kind kind);

/* An exclusive lock of the sort that SQLite takes, so it works wherever a database does. It neither
 * sees nor is seen by the two above. */
bool spx_fs_try_record_lock(int file);

#endif
