/* The daemon's log: one line an event on standard error, from any thread. */
#ifndef SPX_SERVICE_LOG_H
#define SPX_SERVICE_LOG_H

#include "base/error.h"

/* Writes the time, `event` and the message. Control characters and bytes that are not UTF-8 are
 * escaped, so users' text cannot forge a line or drive a terminal. */
void spx_log_line(const char *event, const char *format, ...) SPX_PRINTF(2);

/* For a program that embeds the service and wants no log. Call it before starting one. */
void spx_log_silence(void);

#endif
