#include "server/service/precondition.h"

#include <string.h>

/* People leave the quotes out in a shell, so they are optional. */
bool spx_tags_include(const char *list, const char *tag, bool may_be_weak) {
    for (; *(list += strspn(list, " \t,")); list += strcspn(list, ",")) {
        bool is_weak = strncmp(list, "W/", 2) == 0;
        const char *start = list + (is_weak ? 2 : 0);
        start += *start == '"';
        size_t length = strcspn(start, "\", \t");
        if ((may_be_weak || !is_weak) && length == strlen(tag) &&
            strncmp(start, tag, length) == 0) {
            return true;
        }
    }
    return false;
}

static spx_err check_match(const char *list, bool exists, const char *tag, spx_problem *problem) {
    if (!exists) {
        return SPX_FAIL(problem, PRECONDITION_FAILED,
                        "It is not there, and If-Match asks that it be. Someone may have deleted "
                        "it. Leave the header out to make it anew.");
    }
    if (strcmp(list, "*") == 0 || (tag && spx_tags_include(list, tag, false))) {
        return SPX_OK;
    }
    if (!tag) {
        return SPX_FAIL(problem, PRECONDITION_FAILED,
                        "This has no ETag, so If-Match can only be *. To change a scene or its "
                        "wind only as you last saw it, give ?if_revision=.");
    }
    return SPX_FAIL(problem, PRECONDITION_FAILED,
                    "It has changed since you read it, and its ETag is now \"%s\". Read it again, "
                    "make your change to that, and retry.",
                    tag);
}

spx_err spx_precondition_check(spx_precondition precondition, bool exists, const char *tag,
                               spx_problem *problem) {
    const char *unwanted = precondition.if_none_match;
    if (precondition.if_match) {
        SPX_TRY(check_match(precondition.if_match, exists, tag, problem));
    }
    if (unwanted && exists &&
        (strcmp(unwanted, "*") == 0 || (tag && spx_tags_include(unwanted, tag, true)))) {
        return SPX_FAIL(problem, PRECONDITION_FAILED,
                        "It is there already, and If-None-Match asks that it not be. Choose "
                        "another name, or leave the header out.");
    }
    return SPX_OK;
}
