/* Matching names as a shell does. Windows has no fnmatch. */
#ifndef SPX_MODELS_NAME_PATTERN_H
#define SPX_MODELS_NAME_PATTERN_H

#include <stdbool.h>

/* A pattern has *, ?, sets such as [a-z], [!0-9] and [[:digit:]], and \ before a plain byte. */
bool spx_name_matches(const char *pattern, const char *name);

#endif
