/* The daemon's log: one line an event on standard error, from any thread.
 *
 * Only the log's own thread writes there, so a standard error that is slow, unread or closed holds
 * nothing else up. Lines that find no room meanwhile are lost, and counted. */
#ifndef SPX_SERVICE_LOG_H
#define SPX_SERVICE_LOG_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"

#define SPX_LOG_LEVELS "error warn info debug"

typedef enum spx_log_level {
    SPX_LOG_ERROR, /* the server failed at something, and its operator should look */
    SPX_LOG_WARN,  /* it carries on with less than was asked of it */
    SPX_LOG_INFO,  /* a change, or a request that was refused */
    SPX_LOG_DEBUG, /* any request */
} spx_log_level;

/* Nothing is logged before this. Call it once, before any other thread may log. */
spx_err spx_log_start(spx_log_level most, spx_problem *problem);

/* Waits for the last lines to be written, unless nobody is reading them. */
void spx_log_stop(void);

bool spx_log_shows(spx_log_level level);

/* Writes the time, the level, `event` and the message. Control characters and bytes that are not
 * UTF-8 are escaped, so users' text cannot forge a line or drive a terminal. Allocates nothing. */
void spx_log_line(spx_log_level level, const char *event, const char *format, ...) SPX_PRINTF(3);

/* Only once the log has been started. */
uint64_t spx_log_lost_lines(void);

#endif
