/* The strict check that stands in front of cJSON, which alone would take trailing garbage,
 * invalid UTF-8 and "\u0000", and cannot say on which line a text went wrong. */
#ifndef SPX_BASE_JSON_SYNTAX_H
#define SPX_BASE_JSON_SYNTAX_H

#include <stddef.h>

#include "core/base/error.h"

/* Passes exactly one RFC 8259 value in UTF-8, nested at most SPX_MAX_JSON_DEPTH deep. Allocates
 * nothing. */
spx_err spx_json_check_syntax(const char *text, size_t size, spx_problem *problem);

#endif
