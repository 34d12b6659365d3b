/* One change to a scene, being made: snapshot in, snapshot and dirty rect out.
 *
 * Each kind of edit resolves its request into calls of spx_edit_fact and spx_edit_tile. Those keep
 * the draft and tell the journal, so what is logged is the effect and never the request. */
#ifndef SPX_SCENE_EDIT_H
#define SPX_SCENE_EDIT_H

#include "base/allowance.h"
#include "base/buffer.h"
#include "scene/scene.h"

typedef struct spx_tile_id {
    const char *map;
    int32_t x, z;
} spx_tile_id;

/* The edit log, as an edit sees it. Failures go in the edit's problem. */
typedef struct spx_journal {
    void *user;

    /* Either text is NULL for no fact. */
    spx_err (*fact)(void *user, spx_fact_kind kind, const char *name, const char *before,
                    const char *after);

    /* Starts a paint operation. With the id of an earlier stroke, its tile effects are merged into
     * that stroke's, at that stroke's place in the log. NULL starts an operation of its own. */
    spx_err (*operation)(void *user, const char *stroke_id, spx_digest settings);

    /* Logs the effect at the operation's place, and gives the tile that the whole log folds to. */
    spx_err (*tile)(void *user, spx_tile_id id, spx_tile_effect effect, spx_tile_key now,
                    spx_tile_key *out);

    /* The tile as it was just before the operation's place. */
    spx_err (*rewind)(void *user, spx_tile_id id, spx_tile_key now, spx_tile_key *out);
} spx_journal;

/* Set the first six, and zero the rest. */
typedef struct spx_edit {
    const spx_scene *before; /* NULL when creating one */
    const spx_tile_store *tiles;
    const spx_nursery *nursery;
    const spx_journal *journal; /* or NULL, and then each effect is simply applied */
    spx_problem *problem;
    const spx_allowance *allowance; /* or NULL */

    spx_scene *draft; /* the caller releases it */
    bool has_effect;
    double work;      /* so far, in tiles and facts */
    spx_rect touched; /* by tiles and objects */
    spx_rect peopled; /* around the objects that it has put */
    spx_buffer reply; /* members of its own that the edit adds to its reply, within braces */
} spx_edit;

spx_err spx_edit_begin(spx_edit *edit);

/* Counts work. An edit that has grown long fails once it is cancelled; a short one is finished. */
spx_err spx_edit_toil(spx_edit *edit, double work);

/* Settles the draft. The rect is where instances may have changed, and empty if nowhere. */
spx_err spx_edit_finish(spx_edit *edit, spx_rect *out_dirty);

/* NULL `json` removes the fact. Setting what is already there has no effect. */
spx_err spx_edit_fact(spx_edit *edit, spx_fact_kind kind, const char *name, const char *json);

/* The same from a buffer, which it checks and frees. */
spx_err spx_edit_fact_from(spx_edit *edit, spx_fact_kind kind, const char *name, spx_buffer *json);

/* `cells` bounds what the effect covers. */
spx_err spx_edit_tile(spx_edit *edit, spx_tile_id id, spx_tile_effect effect, spx_box cells);

/* Takes every tile out of a map. */
spx_err spx_edit_clear_map(spx_edit *edit, const char *map);

/* For undo and redo, whose effects are in the log already: these only keep the draft. */
spx_err spx_edit_restore_fact(spx_edit *edit, spx_fact_kind kind, const char *name,
                              const char *json);
spx_err spx_edit_restore_tile(spx_edit *edit, spx_tile_id id, spx_tile_key key);

#endif
