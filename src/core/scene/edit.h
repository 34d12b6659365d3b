/* An edit: one change to a scene, which takes a snapshot and gives a new one with its dirty rect.
 *
 * Each kind of edit turns its request into calls of spx_edit_fact and spx_edit_tile. Those update
 * the draft and tell the journal, so what is logged is the effect and never the request. */
#ifndef SPX_SCENE_EDIT_H
#define SPX_SCENE_EDIT_H

#include "core/base/buffer.h"
#include "core/base/work_budget.h"
#include "core/maps/operation.h"
#include "core/scene/scene.h"

typedef struct spx_tile_id {
    const char *map;
    int32_t x, z;
} spx_tile_id;

/* A piece of a stroke that may come in several. */
typedef struct spx_stroke_piece {
    const char *stroke_id;
    spx_digest settings;
    spx_point start, end;
} spx_stroke_piece;

/* Receives a layer's fact. */
typedef spx_err (*spx_layer_visitor)(void *user, const char *name, const char *json);

/* The layers and tiles of a scene as they stood just before some operation. */
typedef struct spx_past {
    void *user;
    spx_err (*layers)(void *user, spx_layer_visitor visit, void *visitor); /* by name */
    spx_err (*tile)(void *user, spx_tile_id id, spx_tile_key *out);
} spx_past;

/* The edit log, as an edit sees it. Failures go in the edit's problem. */
typedef struct spx_journal {
    void *user;

    /* Logs a change from `base` to `after`, of a fact that is `now`. Any is NULL for no fact. */
    spx_err (*fact)(void *user, spx_fact_kind kind, const char *name, const char *now,
                    const char *base, const char *after);

    /* Starts an operation, which the tile effects that follow belong to. A piece that continues a
     * stroke is merged into it, at that stroke's place in the log. `piece` may be NULL. */
    spx_err (*operation)(void *user, const spx_operation *operation, const spx_stroke_piece *piece);

    /* Logs the effect at the operation's place, and gives the tile that results. If later effects
     * lie on top, it gives `now`, and updates the draft before the edit ends. */
    spx_err (*tile)(void *user, spx_tile_id id, spx_tile_effect effect, spx_tile_key now,
                    spx_tile_key *out);

    /* Marks each tile of the map that an undo or a redo could paint. NULL is every layer's maps. */
    spx_err (*mark_logged)(void *user, const char *map, spx_grid *marks);

    spx_past past; /* of the operation in hand */
} spx_journal;

/* What an edit works on and with. All of it must outlive the edit. */
typedef struct spx_edit_def {
    const spx_scene *before; /* NULL when creating one */
    const spx_tile_store *tiles;
    const spx_biome_provider *provider;
    const spx_journal *journal; /* or NULL, and then each effect is simply applied */
    spx_problem *problem;
    const spx_work_budget *budget; /* or NULL */
} spx_edit_def;

typedef struct spx_edit {
    /* From its definition. */
    const spx_scene *before;
    const spx_tile_store *tiles;
    const spx_biome_provider *provider;
    const spx_journal *journal;
    spx_problem *problem;
    const spx_work_budget *budget;

    spx_scene *draft;
    bool has_effect;
    double work;          /* so far, in tiles and facts */
    spx_rect touched;     /* by tiles and objects */
    spx_rect object_area; /* around the objects that it has put */
    spx_buffer reply;     /* members of its own that the edit adds to its reply, within braces */
} spx_edit;

/* Whether or not it succeeds, the caller releases `draft` and frees `reply`. */
spx_err spx_edit_begin(spx_edit *edit, const spx_edit_def *def);

/* Counts work. An edit that has grown long fails once it is cancelled; a short one is finished. */
spx_err spx_edit_count_work(spx_edit *edit, double work);

/* Resolves the draft. The rect is where instances may have changed, and empty if nowhere. */
spx_err spx_edit_finish(spx_edit *edit, spx_rect *out_dirty);

/* NULL `json` removes the fact. Setting what is already there has no effect. */
spx_err spx_edit_fact(spx_edit *edit, spx_fact_kind kind, const char *name, const char *json);

/* The same from a buffer, which it checks and frees. */
spx_err spx_edit_fact_from(spx_edit *edit, spx_fact_kind kind, const char *name, spx_buffer *json);

/* Logs it as a change from `base`, even if the fact is like that already: that may not last once
 * an earlier edit is undone. */
spx_err spx_edit_fact_over(spx_edit *edit, spx_fact_kind kind, const char *name, const char *base,
                           const char *json);

/* Starts an operation, and fills in its `scene_cells`. `piece` may be NULL. */
spx_err spx_edit_operation(spx_edit *edit, spx_operation *operation, const spx_stroke_piece *piece);

/* The tiles of the map that are painted, or that an undo or a redo could paint. NULL is every
 * layer's maps. Free `out` either way. */
spx_err spx_edit_paintable_tiles(const spx_edit *edit, const char *map, spx_grid *out);

/* `cells` bounds what the effect covers. */
spx_err spx_edit_tile(spx_edit *edit, spx_tile_id id, spx_tile_effect effect, spx_box cells);

/* Takes every tile out of a map, whatever is undone later. */
spx_err spx_edit_clear_map(spx_edit *edit, const char *map);

/* For undo and redo, whose effects are in the log already: these only update the draft. */
spx_err spx_edit_restore_fact(spx_edit *edit, spx_fact_kind kind, const char *name,
                              const char *json);
spx_err spx_edit_restore_tile(spx_edit *edit, spx_tile_id id, spx_tile_key key);

#endif
