/* All that the daemon holds: the data folder, the libraries, the workers, the cache and the open
 * scenes. Safe from any thread. A function marked "Waits" must not run on the event loop's
 * thread. */
#ifndef SPX_SERVICE_SERVICE_H
#define SPX_SERVICE_SERVICE_H

#include "server/service/edit_queue.h"
#include "server/service/trash.h"

typedef struct spx_service spx_service;

/* Its strings must outlive the service. */
typedef struct spx_service_def {
    const char *data_folder;
    const char *biome_folder; /* or NULL */
    const spx_embedded *shipped_biomes;
    int threads;
    size_t cache_bytes;
    int64_t undo_depth;
    size_t open_scenes; /* past so many, those that nobody is using are closed */
} spx_service_def;

spx_err spx_service_open(const spx_service_def *def, spx_service **out, spx_problem *problem);

/* Nothing may be using it, or holding an open scene or snapshot. Takes NULL. */
void spx_service_close(spx_service *service);

const spx_server_context *spx_service_context(const spx_service *service);

/* Call it while no edit runs. */
void spx_service_watch(spx_service *service, void (*on_change)(void *user), void *user);

/* The scene if it is open, retained for the caller; else NULL. */
spx_open_scene *spx_service_find_open_scene(spx_service *service, const char *name);

size_t spx_service_count_open(spx_service *service);

/* Waits. Opens the scene if need be; the caller releases it. */
spx_err spx_service_open_scene(spx_service *service, const char *name, spx_open_scene **out,
                               spx_problem *problem);

/* Waits. Makes a scene from its first request, whole or not at all, and leaves *out_existing NULL.
 * If there is one of that name already, it does nothing but retain that for the caller. `creation`
 * is kept with the scene. Free the outcome either way. */
spx_err spx_service_create(spx_service *service, const char *name, const char *creation,
                           spx_edit_request *edit_request, spx_outcome *out,
                           spx_open_scene **out_existing, spx_problem *problem);

/* Waits. Into the trash, unless `is_forever`. Of the request it takes the receipt and
 * preconditions. A scene that cannot be opened can still be deleted, with `if_revision` -1. */
spx_err spx_service_delete(spx_service *service, const char *name,
                           const spx_edit_request *edit_request, bool is_forever,
                           spx_problem *problem);

spx_trash *spx_service_trash(spx_service *service);

/* Waits. Brings a scene back from the trash, under this name. */
spx_err spx_service_restore(spx_service *service, const char *uid, const char *name,
                            const spx_edit_request *edit_request, spx_problem *problem);

/* Waits. Sorted. */
spx_err spx_service_list(spx_service *service, spx_names *out, spx_problem *problem);

#endif
