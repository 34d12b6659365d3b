/* A request's If-Match and If-None-Match, as in RFC 9110. A change checks them under the lock that
 * it is made under. */
#ifndef SPX_SERVICE_PRECONDITION_H
#define SPX_SERVICE_PRECONDITION_H

#include <stdbool.h>

#include "core/base/error.h"

typedef struct spx_precondition {
    const char *if_match, *if_none_match; /* each is NULL if it was not sent */
} spx_precondition;

/* Whether a header's list has this entity tag, which is given without its quotes. */
bool spx_tags_include(const char *list, const char *tag, bool may_be_weak);

/* `tag` is NULL for a target that has none. */
spx_err spx_precondition_check(spx_precondition precondition, bool exists, const char *tag,
                               spx_problem *problem);

#endif
