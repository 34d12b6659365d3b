/* Finding the changes to a scene that a source file never saw, and would undo.
 *
 * Equal scenes give equal files, so a file cannot say where it came from. Instead the scene
 * remembers the files that it has given and taken. The file in hand has seen the latest of those
 * that was the first to hold something which it holds. */
#ifndef SPX_SERVICE_UNSEEN_CHANGES_H
#define SPX_SERVICE_UNSEEN_CHANGES_H

#include "core/base/name_list.h"
#include "core/scene/scene_inventory.h"
#include "server/store/db.h"

/* A scene with its base wind, or a file read as one. */
typedef struct spx_contents {
    const spx_scene *scene;
    const char *wind; /* as in core/scene/scene_inventory.h */
    const spx_bytes *inventory;
} spx_contents;

/* `now` is the scene at this revision, and needs no inventory. */
spx_err spx_find_unseen(spx_db *db, spx_contents now, uint64_t revision, spx_contents file,
                        const char *importer, spx_mentions *out, spx_problem *problem);

#endif
