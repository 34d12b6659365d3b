/* Writing one edit into a scene's file: its effects into the log, and the facts and tiles that
 * result into the tables of the present scene. A step is the edits that are undone together, and a
 * place is a position in the log.
 * Invariant: the present is what the effects in force give, applied in order of place. */
#ifndef SPX_SERVICE_EDIT_LOG_WRITER_H
#define SPX_SERVICE_EDIT_LOG_WRITER_H

#include "server/service/edit_summary.h"
#include "server/store/edit_log.h"

enum { SPX_CREATION_STEP = 1 };

typedef struct spx_log_writer_def {
    spx_db *db;
    spx_edit *edit;    /* which need not have begun yet */
    uint64_t revision; /* that the edit is to make */
    double time_s;
    const char *author; /* "" for none */
    const char *group;  /* or NULL */
    int64_t undo_depth;
} spx_log_writer_def;

typedef struct spx_log_writer {
    /* From its definition. */
    spx_db *db;
    spx_edit *edit;
    uint64_t revision;
    double time_s;
    const char *author, *group;
    int64_t undo_depth;

    spx_edit_notes notes;
    int64_t step;
    bool has_new_step;
    int64_t places_used;
    bool has_pending; /* effects that are to be folded again */

    /* The operation in hand. Its place is 0 if there is none. */
    spx_operation operation;
    int64_t place;
    bool is_resumed; /* it continues a stroke */

    int64_t wind_place; /* from which a step that has been switched changed the wind; or 0 */
} spx_log_writer;

spx_log_writer spx_log_writer_of(const spx_log_writer_def *def);

/* The journal for the edit's definition. It points to the writer, which must not move. */
spx_journal spx_log_writer_journal(spx_log_writer *writer);

/* The log also holds what source files did to the base wind, as if it were a fact. */
#define SPX_WIND_KIND "wind"
#define SPX_WIND_NAME "base"

/* Logs that this edit takes the base wind from `now` to `after`. */
spx_err spx_log_writer_log_wind(spx_log_writer *writer, const char *now, const char *after);

/* Once a step with a `wind_place` has been switched: writes what the base wind is to become. */
spx_err spx_log_writer_refold_wind(spx_log_writer *writer, const char *now, spx_buffer *out);

/* Logs the edit, and forgets what is now too far back to undo. */
spx_err spx_log_writer_close(spx_log_writer *writer, const spx_change *change);

#endif
