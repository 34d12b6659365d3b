/* What the store does to whole files, without going through SQLite. None of them may be open.
 *
 * A power cut may undo any change to a folder that has not been synced, whatever came after it. So
 * a file is made as a draft and renamed, and is withdrawn by one synced rename before anything that
 * it needs is deleted. */
#ifndef SPX_STORE_FILES_H
#define SPX_STORE_FILES_H

#include <stdbool.h>

#include "core/base/error.h"
#include "platform/paths.h"

#define SPX_DRAFT_SUFFIX ".draft"
#define SPX_ACK_SUFFIX "-ack" /* of server/store/last_acknowledged.h */

typedef struct spx_path {
    char text[SPX_PATH_BYTES];
} spx_path;

spx_path spx_path_join(const char *start, const char *end);

/* Fails with errno as the cause: "Cannot ACTION 'WHAT'". */
spx_err spx_file_refuse(const char *action, const char *what, spx_problem *problem);

/* True unless it is known to be absent. */
bool spx_file_exists(const char *path);

/* These set errno when they fail. A move, of a file or a folder, is synced; if the sync fails,
 * the move is undone as far as the disk allows. */
bool spx_file_move(const char *from, const char *to);
bool spx_file_sync_folder_of(const char *path);

/* Deletes a database and what is kept beside it, or only the latter. */
void spx_file_clear(const char *path);
void spx_file_clear_companions(const char *path);

/* Gives the path of a database's draft, with nothing at it. */
spx_path spx_file_clear_draft(const char *path);

/* Puts the draft, which has been flushed, in the database's place. */
bool spx_file_publish_draft(const char *path);

/* Deletes a database so that a crash leaves all of it or none. */
bool spx_file_withdraw(const char *path);

#endif
