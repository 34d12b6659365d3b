/* Deleted scenes, which can be brought back. Their files stay in scenes/, under other names.
 *
 * A scene is several files. Its own is renamed first and last, and in between has a name that marks
 * it as moving. A scene that a crash or a fault leaves moving counts as in the trash, and settling
 * takes the rest of its files there. One thread at a time, and none of the files may be open. */
#ifndef SPX_STORE_TRASH_H
#define SPX_STORE_TRASH_H

#include "core/base/hash.h"
#include "server/store/folder.h"

typedef struct spx_trashed {
    spx_hex uid;
    int64_t deleted_ms; /* since 1970 */
    spx_name name;
    spx_name moving_as; /* while it is moving, the name that some of its files may be under */
    uint64_t size_bytes;
} spx_trashed;

typedef SPX_ARRAY(spx_trashed) spx_trash_list;

/* Newest first. */
spx_err spx_trash_list_all(const spx_folder *folder, spx_trash_list *out, spx_problem *problem);

/* Call it before a name is used again, if anything may have been left moving. */
spx_err spx_trash_settle(const spx_folder *folder, spx_problem *problem);

/* Once it succeeds the scene is in the trash. If *out_is_settled is false, it is still moving. */
spx_err spx_trash_put(const spx_folder *folder, spx_trashed scene, bool *out_is_settled,
                      spx_problem *problem);

/* No scene has that name. If it fails, the scene may be left moving. */
spx_err spx_trash_restore(const spx_folder *folder, spx_trashed scene, const char *name,
                          spx_problem *problem);

/* For good. It must not be moving. */
spx_err spx_trash_delete(const spx_folder *folder, spx_trashed scene, spx_problem *problem);

#endif
