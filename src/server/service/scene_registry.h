/* Which scenes are open, and who has each name.
 *
 * A name is free, or has an open level, or belongs to one thread that is opening, making, closing
 * or deleting its scene. So a scene's files are never open twice. Each open level costs memory and
 * file descriptors, so past `most_open` those that nobody is using are closed, the longest unused
 * first. Safe from any thread. What is marked "waits" is not for the loop's. */
#ifndef SPX_SERVICE_SCENE_REGISTRY_H
#define SPX_SERVICE_SCENE_REGISTRY_H

#include "server/service/open_scene.h"

typedef enum spx_purpose { SPX_TO_USE, SPX_TO_MAKE, SPX_TO_DELETE } spx_purpose;

/* Private. */
typedef struct spx_tenancies {
    size_t most_open;
    pthread_mutex_t lock; /* never held while waiting for the disk; take it before a level's */
    pthread_cond_t changed;
    SPX_ARRAY(struct spx_tenancy) list;
    uint64_t uses;
} spx_tenancies;

void spx_tenancies_init(spx_tenancies *tenancies, size_t most_open);

/* Waits. Closes every level. Nothing may be using one. */
void spx_tenancies_free(spx_tenancies *tenancies);

/* The level if it is open, retained for the caller; else NULL. */
spx_level *spx_tenancies_find(spx_tenancies *tenancies, const char *name);

/* Waits. Gives the open level, retained; or NULL, and then the name is the caller's until it hands
 * it back. SPX_TO_DELETE, the name is the caller's either way, and the level serves others until it
 * closes. */
spx_err spx_tenancies_take(spx_tenancies *tenancies, const char *name, spx_purpose why,
                           spx_level **out, spx_problem *problem);

/* Waits. Retains the level under the name, or with NULL frees the name. */
void spx_tenancies_hand_back(spx_tenancies *tenancies, const char *name, spx_level *level);

/* Waits. Expires the kept views and rooms of every open level, moves its idle logs into their
 * files, and closes what is surplus. */
void spx_tenancies_tend(spx_tenancies *tenancies);

size_t spx_tenancies_count_open(spx_tenancies *tenancies);

#endif
