/* Reading query parameters. As with JSON, the first fault fills the call's problem, and each reader
 * returns its fallback for a parameter that is absent or refused. */
#ifndef SPX_CALLS_QUERY_H
#define SPX_CALLS_QUERY_H

#include "server/calls/call.h"

/* NULL if absent. */
static inline const char *spx_param(const spx_call *call, const char *name) {
    return spx_url_get(&call->url, name);
}

double spx_param_number(spx_call *call, const char *name, double min, double max, double fallback);
int64_t spx_param_integer(spx_call *call, const char *name, int64_t min, int64_t max,
                          int64_t fallback);
bool spx_param_bool(spx_call *call, const char *name, bool fallback);
int spx_param_choice(spx_call *call, const char *name, const char *words, int fallback);

/* A bit for each of the words, given with commas. */
unsigned spx_param_choices(spx_call *call, const char *name, const char *words, unsigned fallback);

/* x,z; false if absent or refused. */
bool spx_param_point(spx_call *call, const char *name, spx_point *out);

/* x0,z0,x1,z1 */
spx_rect spx_param_rect(spx_call *call, const char *name, spx_rect fallback);

/* Text that a person chose, such as an author: UTF-8 without control characters. NULL if absent or
 * empty. */
const char *spx_param_label(spx_call *call, const char *name, size_t max_bytes);

/* The same readers for text from elsewhere in the request, such as a segment of the path. */
int64_t spx_text_integer(spx_call *call, const char *name, const char *text, int64_t min,
                         int64_t max, int64_t fallback);
int spx_text_choice(spx_call *call, const char *name, const char *text, const char *words,
                    int fallback);

/* Fails, naming the limit, if the parameter is a number past it. */
void spx_param_within(spx_call *call, const char *name, spx_limit limit);

#endif
