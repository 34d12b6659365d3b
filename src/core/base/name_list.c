#include "core/base/name_list.h"

#include <stdio.h>

enum { ENDING_BYTES = 32 };

void spx_mentions_add(spx_mentions *mentions, const char *format, ...) {
    if (mentions->shown < mentions->count++) {
        return;
    }
    char item[sizeof mentions->text];
    va_list args;
    va_start(args, format);
    vsnprintf(item, sizeof item, format, args);
    va_end(args);
    size_t room = sizeof mentions->text - ENDING_BYTES - mentions->length;
    int length = snprintf(mentions->text + mentions->length, room, "%s%s",
                          mentions->shown ? ", " : "", item);
    if ((size_t)length < room) {
        mentions->length += (size_t)length;
        mentions->shown++;
    }
    mentions->text[mentions->length] = '\0';
}

const char *spx_mentions_text(spx_mentions *mentions) {
    if (mentions->count > mentions->shown) {
        snprintf(mentions->text + mentions->length, ENDING_BYTES, " and %zu more",
                 mentions->count - mentions->shown);
    }
    return mentions->text;
}
