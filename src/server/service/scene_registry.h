/* Which scenes are open, and who has each name.
 *
 * A name is free, or has an open scene, or belongs to one thread that is opening, making, closing
 * or deleting its scene. So a scene's files are never open twice. Each open scene costs memory and
 * file descriptors, so past `most_open` those that nobody is using are closed, the longest unused
 * first. Safe from any thread. A function marked "Waits" must not run on the event loop's
 * thread. */
#ifndef SPX_SERVICE_SCENE_REGISTRY_H
#define SPX_SERVICE_SCENE_REGISTRY_H

#include "server/service/open_scene.h"

typedef enum spx_purpose { SPX_TO_USE, SPX_TO_MAKE, SPX_TO_DELETE } spx_purpose;

/* Private. */
typedef struct spx_scene_registry {
    size_t most_open;
    /* Never held while waiting for the disk. Take it before an open scene's. */
    uv_mutex_t lock;
    uv_cond_t changed;
    SPX_ARRAY(struct spx_registration) list;
    uint64_t uses;
} spx_scene_registry;

void spx_scene_registry_init(spx_scene_registry *registry, size_t most_open);

/* Waits. Closes every open scene. Nothing may be using one. */
void spx_scene_registry_free(spx_scene_registry *registry);

/* The scene if it is open, retained for the caller; else NULL. */
spx_open_scene *spx_scene_registry_find(spx_scene_registry *registry, const char *name);

/* Waits. Gives the open scene, retained; or NULL, and then the name is the caller's until it hands
 * it back. With SPX_TO_DELETE, the name is the caller's either way, and the open scene serves
 * others until it closes. */
spx_err spx_scene_registry_take(spx_scene_registry *registry, const char *name, spx_purpose why,
                                spx_open_scene **out, spx_problem *problem);

/* Waits. Retains the open scene under the name, or with NULL frees the name. */
void spx_scene_registry_hand_back(spx_scene_registry *registry, const char *name,
                                  spx_open_scene *open_scene);

/* Waits. Expires the kept snapshots and rooms of every open scene, moves its idle logs into their
 * files, and closes what is surplus. */
void spx_scene_registry_maintain(spx_scene_registry *registry);

size_t spx_scene_registry_count_open(spx_scene_registry *registry);

#endif
