/* What stands between SQLite and the disk. Only the store includes this.
 *
 * SQLite notices a broken tree, but not a changed value. So the last 8 bytes of each page of a
 * database are its seal: little-endian, spx_hash_with(XXH3 of the rest, the page's index from 0).
 * Reading a page whose seal is wrong gives SQLITE_IOERR_DATA. SQLite checks its own log.
 *
 * Every kind of full disk, a quota or a limit on file size too, gives SQLITE_FULL. */
#ifndef SPX_STORE_VFS_H
#define SPX_STORE_VFS_H

#include <stdbool.h>

enum { SPX_PAGE_BYTES = 4096, SPX_SEAL_BYTES = 8 };

/* The name to open a file with. An exclusive one keeps the index of its log in memory, so opening
 * it takes no room on the disk, but no other process can open it meanwhile. */
const char *spx_vfs_name(bool is_exclusive);

/* With less, a power cut can lose commits that were acknowledged. The second is for macOS. */
#define SPX_SYNC_PRAGMAS "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"

#endif
