/* A scene that the daemon has open: its file, its present snapshot, its edit queue and its wind
 * rooms. It is shared, and safe from any thread. A function marked "Waits" must not run on the
 * event loop's thread. */
#ifndef SPX_SERVICE_OPEN_SCENE_H
#define SPX_SERVICE_OPEN_SCENE_H

#include "core/scene/edit.h"
#include "core/world/world.h"
#include "platform/libuv.h"
#include "server/service/biome_library.h"
#include "server/service/clock.h"
#include "server/service/idempotency_keys.h"
#include "server/service/model_library.h"
#include "server/service/wind_rooms.h"
#include "server/service/workers.h"
#include "server/store/edit_log.h"
#include "server/store/folder.h"

enum { SPX_FEED_LENGTH = 1024, SPX_PAGE_LIFE_S = 60 };

/* What all open scenes have in common. */
typedef struct spx_server_context {
    spx_grower grower;
    spx_workers *workers;
    spx_library_db *library_db;
    spx_biome_library *library;
    spx_models *models;
    spx_clock clock;
    int64_t undo_depth;
    void (*on_change)(void *user); /* from any thread, once an open scene has changed or closed */
    void *user;
} spx_server_context;

typedef struct spx_open_scene spx_open_scene;

/* One revision of a scene, for reading. Immutable and shared. While it is held, the cells of its
 * tiles stay in the file. */
typedef struct spx_snapshot {
    spx_shared shared;
    spx_open_scene *open_scene;
    spx_world world; /* reading its tiles waits */
    uint64_t revision;
    struct spx_snapshot *previous, *next;
} spx_snapshot;

typedef struct spx_pin {
    const spx_snapshot *snapshot;
    double until_s;
} spx_pin;

/* Outside the service, read only what comes before the lock. */
struct spx_open_scene {
    spx_shared shared;
    const spx_server_context *context;
    spx_name name;
    spx_hex uid;
    char *creation; /* the body that made it, or "" */
    spx_wind_rooms wind_rooms;
    const spx_loss *losses[2]; /* of its own file and its wind's; or NULL */

    /* Never held while waiting for the disk, nor while releasing a snapshot. */
    uv_mutex_t lock;
    const spx_snapshot *present; /* NULL once closed */
    spx_snapshot *snapshots;     /* all that exist */
    SPX_ARRAY(spx_pin) pins;
    spx_pin
        recent[SPX_MAX_RECENT_REVISIONS]; /* each at its revision, wrapped; or with no snapshot */
    spx_change feed[SPX_FEED_LENGTH];     /* each at its revision, wrapped */
    spx_keys running_keys;

    /* The edit queue. One thread at a time leads a batch of edits, and only it may use `writer`. */
    uv_cond_t batch_ended;
    struct spx_job *waiting;
    bool is_led;
    spx_db *writer;
    _Atomic uint64_t last_export; /* a hash of the one last noted, so that a repeat need not wait */

    uv_mutex_t reader_lock;
    spx_db *reader;
    spx_tile_store tiles;
};

/* An open scene with no file or snapshot yet. NULL when memory is short. */
spx_open_scene *spx_open_scene_new(const spx_server_context *context, const char *name);

/* Waits. Dispose of the open scene if it fails. */
spx_err spx_open_scene_load(spx_open_scene *open_scene, const spx_folder *folder,
                            spx_problem *problem);

/* Waits for the running edit, refuses the rest, and closes the files: only at this revision, or
 * with -1 at any. No edit can slip in between. Holders may go on asking, and are told that the
 * scene is gone. */
spx_err spx_open_scene_close_at(spx_open_scene *open_scene, int64_t revision, spx_problem *problem);

/* Waits. Closes it at any revision, and releases it. Takes NULL. */
void spx_open_scene_dispose(spx_open_scene *open_scene);

/* Whether closing it would go unnoticed: the caller is its only holder, nobody holds a snapshot of
 * it, and it knows of no damage, which it would forget, and then write to. */
bool spx_open_scene_may_close(spx_open_scene *open_scene);

/* What it has to say of changes that its files have lost. Either may be NULL. */
void spx_open_scene_warnings(const spx_open_scene *open_scene, const char *out[static 2]);

/* Calls on_change, after the scene, its wind or a room has changed. */
void spx_open_scene_announce(const spx_open_scene *open_scene);

spx_err spx_open_scene_gone(const spx_open_scene *open_scene, spx_problem *problem);

/* Retains the scene. NULL when memory is short. */
const spx_snapshot *spx_snapshot_new(spx_open_scene *open_scene, const spx_scene *scene,
                                     uint64_t revision);

/* Fails unless it is of this revision, or that is -1. */
spx_err spx_snapshot_check_revision(const spx_snapshot *snapshot, int64_t revision,
                                    spx_problem *problem);

/* The same for any revision: `what` is "scene" or "wind". */
spx_err spx_revision_check(const char *what, uint64_t actual, int64_t wanted, spx_problem *problem);

/* The latest committed revision. The caller releases it. */
spx_err spx_open_scene_snapshot(spx_open_scene *open_scene, const spx_snapshot **out,
                                spx_problem *problem);

/* Keeps a snapshot that is about to be replaced for SPX_PAGE_LIFE_S, in case a read names it. That
 * does not keep the scene open. */
void spx_open_scene_keep_recent(const spx_snapshot *snapshot);

/* Keeps a snapshot for the next page of a list, or the next read that names it, for as long. */
spx_err spx_open_scene_pin(const spx_snapshot *snapshot, spx_problem *problem);

/* The present one, or one that was kept. Retained for the caller, or NULL if it has expired. */
const spx_snapshot *spx_open_scene_pinned(spx_open_scene *open_scene, uint64_t revision);
void spx_open_scene_expire_pins(spx_open_scene *open_scene, double before_s);

/* Waits, though not for an edit. */
void spx_open_scene_flush_idle_log(spx_open_scene *open_scene);

typedef struct spx_open_scene_state {
    bool is_open;
    uint64_t revision;
} spx_open_scene_state;

spx_open_scene_state spx_open_scene_now(spx_open_scene *open_scene);

/* False if the change is not among the last SPX_FEED_LENGTH. */
bool spx_open_scene_change(spx_open_scene *open_scene, uint64_t revision, spx_change *out);

/* Waits. As spx_log_visit. */
spx_err spx_open_scene_history(spx_open_scene *open_scene, uint64_t as_of, uint64_t newest,
                               const char *author, size_t most, spx_log_visitor visit, void *user,
                               spx_problem *problem);

#endif
