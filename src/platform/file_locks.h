/* Locks between processes, on an open file. They bind only those who ask for them, and
 * end when the descriptor is closed or the process dies. A call that fails sets errno, to
 * EWOULDBLOCK if another has the lock. Some network file systems have none. */
#ifndef SPX_PLATFORM_FILE_LOCKS_H
#define SPX_PLATFORM_FILE_LOCKS_H

#include <stdbool.h>

typedef enum spx_lock_kind { SPX_LOCK_SHARED, SPX_LOCK_EXCLUSIVE } spx_lock_kind;

/* The first waits for the lock. A duplicate of the descriptor holds it too. */
bool spx_fs_lock(int file, spx_lock_kind kind);
bool spx_fs_try_lock(int file, spx_lock_kind kind);

/* An exclusive lock of the sort that SQLite takes, so it works wherever a database does. Use it on
 * no file that the two above are used on. */
bool spx_fs_try_record_lock(int file);

/* Gives a descriptor to lock, which stands for the folder; or -1. Close it with one of the others.
 * The first takes -1. The second also removes the folder, if it is empty. */
int spx_fs_open_folder_lock(const char *folder);
void spx_fs_close_folder_lock(const char *folder, int lock);
bool spx_fs_remove_locked_folder(const char *folder, int lock);

#endif
