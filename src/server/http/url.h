/* A request's path and query, split and percent-decoded. */
#ifndef SPX_HTTP_URL_H
#define SPX_HTTP_URL_H

#include <stddef.h>

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

typedef struct spx_url_parameter {
    const char *name, *value;
} spx_url_parameter;

/* Decoded text may hold any byte but NUL, a '/' too, and need not be UTF-8. */
typedef struct spx_url {
    const char **segments;
    size_t segment_count;
    spx_url_parameter *parameters; /* in the order sent; no name comes twice */
    size_t parameter_count;
} spx_url;

/* "/" has no segments, and "/a/" has "a" and "". In the query '+' is a space, and a parameter
 * without '=' has the value "". All of `out` lives in the arena; it is empty after a failure. */
spx_err spx_url_parse(const char *path, const char *query, spx_arena *arena, spx_url *out,
                      spx_problem *problem);

/* The parameter's value, or NULL. */
const char *spx_url_get(const spx_url *url, const char *name);

/* Percent-encodes a query value or a segment. Leaves unreserved characters and ',' alone. */
void spx_url_add_escaped(spx_buffer *out, const char *text);

#endif
