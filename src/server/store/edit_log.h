/* Who changed a scene, and when. Each revision is an edit; the edits that are undone together are a
 * step. Steps are numbered from 1, which is the scene's creation. */
#ifndef SPX_STORE_EDIT_LOG_H
#define SPX_STORE_EDIT_LOG_H

#include "core/base/geometry.h"
#include "core/base/hash.h"
#include "server/store/db.h"

enum { SPX_AUTHOR_BYTES = 128 };

/* More than any scene will reach: eight years of a thousand edits a second. */
#define SPX_LAST_REVISION (INT64_C(1) << 38)

typedef struct spx_change {
    uint64_t revision;
    double time_s;
    char author[SPX_AUTHOR_BYTES + 1]; /* empty if none was given */
    char kind[16];
    spx_rect dirty; /* empty if no instance changed */
} spx_change;

/* An undo or a redo is an edit too, of the step that it switched. `summary` is JSON, or NULL. */
spx_err spx_log_add_edit(spx_db *db, const spx_change *change, int64_t step, const char *summary,
                         spx_problem *problem);

typedef struct spx_log_row {
    spx_change change;
    uint64_t step_revision; /* the first of its step; 0 once that is too old to undo */
    const char *group;      /* or NULL */
    bool is_undone;
    const char *step_author; /* NULL if it has none, or is too old to undo */
    const char *summary;     /* or NULL; an undo or a redo has that of its step's first edit */
} spx_log_row;

typedef spx_err (*spx_log_visitor)(void *user, const spx_log_row *row);

/* Newest first, from `newest` back, each undone or not as of the revision `as_of`. NULL `author` is
 * everyone. */
spx_err spx_log_visit(spx_db *db, uint64_t as_of, uint64_t newest, const char *author, size_t most,
                      spx_log_visitor visit, void *user, spx_problem *problem);

typedef struct spx_step {
    int64_t id; /* 0 for none */
    uint64_t first_revision;
    bool is_undone;
    bool is_switch; /* found by the revision of an undo or redo */
} spx_step;

spx_err spx_log_add_step(spx_db *db, uint64_t revision, const char *author, const char *group,
                         int64_t *out_id, spx_problem *problem);

/* With a `group`, that becomes the step's. */
spx_err spx_log_extend_step(spx_db *db, int64_t id, uint64_t revision, const char *group,
                            spx_problem *problem);

/* Makes all of a later step part of an earlier one. Both are in force. */
spx_err spx_log_join_steps(spx_db *db, int64_t earlier, int64_t later, spx_problem *problem);

/* Switches the step and its effects off as of this revision, or on again with 0. */
spx_err spx_log_switch_step(spx_db *db, int64_t id, uint64_t undone_at, spx_problem *problem);

spx_err spx_log_step_of_revision(spx_db *db, uint64_t revision, spx_step *out,
                                 spx_problem *problem);

/* The author's latest in force, if it has been added to since that time, and no other named author
 * has since changed ground that its last edit changed. */
spx_err spx_log_step_of_group(spx_db *db, const char *author, const char *group, double since_s,
                              spx_step *out, spx_problem *problem);

/* The author's latest step in force; and the one last undone, unless they have edited since. */
spx_err spx_log_step_to_undo(spx_db *db, const char *author, spx_step *out, spx_problem *problem);
spx_err spx_log_step_to_redo(spx_db *db, const char *author, spx_step *out, spx_problem *problem);

/* A stroke that may come in pieces. */
typedef struct spx_stroke {
    int64_t step; /* 0 for none */
    int64_t place;
    spx_digest settings;
    uint64_t revision; /* of its latest piece */
    spx_point end;     /* of that piece */
} spx_stroke;

/* Finds only one that is in force, and that has had a piece since that time. */
spx_err spx_log_stroke(spx_db *db, const char *author, const char *id, double since_s,
                       spx_stroke *out, spx_problem *problem);

/* Whether its author has edited since its latest piece, other than with strokes just like it. */
bool spx_log_has_moved_on(spx_db *db, const char *author, const spx_stroke *stroke,
                          spx_problem *problem);

spx_err spx_log_put_stroke(spx_db *db, const char *author, const char *id, spx_stroke stroke,
                           spx_problem *problem);

/* Forgets the steps up to and with this one, and the edits and effects from before the next. */
spx_err spx_log_forget(spx_db *db, int64_t last_step, spx_problem *problem);

/* Forgets the edits up to and with this revision, and the oldest step if it began among them and
 * is not the only one. */
spx_err spx_log_forget_until(spx_db *db, uint64_t revision, spx_problem *problem);

#endif
