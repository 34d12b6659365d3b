/* The one way that a scene changes.
 *
 * Requests wait in line. Whichever thread finds nobody leading takes all that wait, carries them
 * out one by one, and commits them together. Each stands or falls alone, and none is seen by
 * readers or answered before it is on the disk. Everything here waits. */
#ifndef SPX_SERVICE_EDIT_QUEUE_H
#define SPX_SERVICE_EDIT_QUEUE_H

#include "server/service/open_scene.h"
#include "server/service/precondition.h"
#include "server/service/unseen_changes.h"

/* Resolves a request into effects on the draft, which is to be `revision`. Runs on the leader's
 * thread, while the one that gave the request waits. */
typedef spx_err (*spx_edit_fn)(void *user, spx_edit *edit, uint64_t revision);

typedef enum spx_switch { SPX_NO_SWITCH, SPX_UNDO, SPX_REDO } spx_switch;

/* The part of a scene that a request's URL names. It has no entity tag. */
typedef struct spx_target {
    enum {
        SPX_TARGET_SCENE,
        SPX_TARGET_LAYER,
        SPX_TARGET_PAINT, /* of a layer; it exists if there is any */
        SPX_TARGET_TERRAIN,
        SPX_TARGET_OBJECT,
    } kind;
    const char *name; /* of a layer or an object */
} spx_target;

typedef struct spx_edit_request {
    /* What to do: an edit or a switch. */
    const char *kind;
    spx_edit_fn edit;
    void *user;
    spx_switch switches;
    uint64_t switched_revision; /* 0 for the author's latest step */

    /* For the import of a source file, whose wind stands or falls with the edit; or NULL. `unseen`
     * is filled before the edit runs. */
    const spx_contents *source;
    spx_mentions *unseen;

    /* For making or deleting a whole thing; either may be NULL. A new scene's reply is written
     * before it appears, since its receipt is. */
    void (*write_reply)(void *user, const spx_snapshot *made);
    const spx_receipt *receipt;

    /* What every change takes. */
    const spx_work_budget *budget; /* or NULL */
    const char *author;            /* "" for none */
    const char *group;             /* or NULL */
    bool is_dry_run;
    spx_precondition precondition;
    spx_target target;   /* of the precondition */
    int64_t if_revision; /* or -1 */
    const char *key;     /* its Idempotency-Key, or NULL */
    spx_digest request;  /* of all that must be the same in a retry */
} spx_edit_request;

typedef struct spx_outcome {
    spx_buffer reply; /* JSON: the revision and dirty rect */
    bool is_repeat;   /* the key has been seen, and this is the reply that it had */
    const spx_snapshot *before, *after; /* after a dry run, `after` has no cells for new tiles */
} spx_outcome;

/* Free the outcome whether or not it succeeds. */
spx_err spx_queue_submit(spx_open_scene *open_scene, spx_edit_request *edit_request,
                         spx_outcome *out, spx_problem *problem);
void spx_outcome_free(spx_outcome *outcome);

/* The first order of an open scene that has an empty file, and that nobody else knows of. */
spx_err spx_queue_create(spx_open_scene *open_scene, spx_edit_request *edit_request,
                         spx_outcome *out, spx_problem *problem);

/* Hold a key for as long as its request runs: a second with that key is refused. */
spx_err spx_queue_hold_key(spx_open_scene *open_scene, const char *key, spx_problem *problem);
void spx_queue_drop_key(spx_open_scene *open_scene, const char *key);

/* Has the scene remember that it gave out a source file of this snapshot, with this inventory. */
spx_err spx_queue_note_export(const spx_snapshot *snapshot, const spx_bytes *inventory,
                              spx_problem *problem);

/* Replaces the reply kept for a request's key, for a request that goes on after its edit. */
spx_err spx_queue_keep_reply(spx_open_scene *open_scene, const spx_edit_request *edit_request,
                             const char *json, spx_problem *problem);

#endif
