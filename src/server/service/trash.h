/* The trash: deleted scenes, kept for the limit trash_seconds. Safe from any thread; all of it
 * waits. Whoever puts a scene in or takes one out has that scene's name to itself. */
#ifndef SPX_SERVICE_TRASH_H
#define SPX_SERVICE_TRASH_H

#include "platform/libuv.h"
#include "server/service/clock.h"
#include "server/store/trash.h"

/* Private. */
typedef struct spx_trash {
    const spx_folder *folder;
    const spx_clock *clock;
    uv_mutex_t lock;
    bool is_settled;
} spx_trash;

void spx_trash_init(spx_trash *trash, const spx_folder *folder, const spx_clock *clock);
void spx_trash_free(spx_trash *trash);

/* Call it before making a scene, so that its files are not taken for those of a deleted scene of
 * the same name. */
spx_err spx_trash_make_way(spx_trash *trash, spx_problem *problem);

/* Newest first. It deletes those whose time is up. Free `out->items` either way. */
spx_err spx_trash_contents(spx_trash *trash, spx_trash_list *out, spx_problem *problem);

/* The one last deleted, of those with this uid. */
spx_err spx_trash_find(spx_trash *trash, const char *uid, spx_trashed *out, spx_problem *problem);

spx_err spx_trash_add(spx_trash *trash, const char *name, spx_hex uid, spx_problem *problem);

/* Makes it the scene of this name, or with NULL deletes it for good. */
spx_err spx_trash_take(spx_trash *trash, const char *uid, const char *name, spx_problem *problem);

#endif
