/* The server's clock: seconds since 1970, which never run backwards, across restarts too.
 * It follows the machine's steady clock, so setting the date does not move the wind. */
#ifndef SPX_SERVICE_CLOCK_H
#define SPX_SERVICE_CLOCK_H

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "platform/steady_clock.h"

/* Save a mark at least this often. */
enum { SPX_CLOCK_MARK_INTERVAL_S = 30 };

/* A plain value, which any thread may read. */
typedef struct spx_clock {
    double ahead_of_steady_s;
} spx_clock;

/* Carries on from the last run's mark, which is "" on the first. Only lack of memory fills the
 * problem, and then the clock is not to be used. */
spx_clock spx_clock_resume(const char *mark, spx_problem *problem);

static inline double spx_clock_now(spx_clock clock) {
    return spx_steady_s() + clock.ahead_of_steady_s;
}

/* `is_last` when the clock will not be read again. */
void spx_clock_mark(spx_clock clock, bool is_last, spx_buffer *out);

#endif
