/* Copying a data folder, which a daemon may be using, to a new one.
 *
 * Each scene is copied with its wind as of one moment, and the library last, so that it has the
 * models that the scenes named. Every page is checked on the way. The daemon's edits do not wait.
 */
#ifndef SPX_STORE_BACKUP_H
#define SPX_STORE_BACKUP_H

#include <stddef.h>

#include "core/base/error.h"

typedef struct spx_backup {
    const char *data_folder;
    const char *copy_folder; /* which must not exist */

    /* Called for each scene, or the library, that cannot be read. The copy goes on without it. */
    void (*on_omission)(const spx_problem *why);

    /* Filled in. */
    size_t scenes_copied, omissions;
} spx_backup;

/* The copy is on the disk when it appears under its name. If this fails, it does not appear. */
spx_err spx_backup_run(spx_backup *backup, spx_problem *problem);

#endif
