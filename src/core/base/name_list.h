/* A list of things for a message: as many as fit, and then how many more there are. */
#ifndef SPX_BASE_NAME_LIST_H
#define SPX_BASE_NAME_LIST_H

#include <stddef.h>

#include "core/base/error.h"

/* Zeroed is empty. */
typedef struct spx_mentions {
    size_t count, shown, length;
    char text[288];
} spx_mentions;

void spx_mentions_add(spx_mentions *mentions, const char *format, ...) SPX_PRINTF(2);

/* Such as "'a', 'b' and 7 more". */
const char *spx_mentions_text(spx_mentions *mentions);

#endif
