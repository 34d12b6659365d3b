#include "server/calls/query.h"

#include <string.h>

static const char *get_parameter(const void *url, const char *name) {
    return spx_url_get(url, name);
}

spx_parameters spx_query_of(spx_call *call) {
    return (spx_parameters){&call->url, get_parameter, &call->problem};
}

const char *spx_param_label(spx_call *call, const char *name, size_t max_bytes) {
    const char *text = spx_param(call, name);
    size_t size = text ? strlen(text) : 0;
    for (size_t i = 0, length; i < size; i += length) {
        length = spx_utf8_length((const unsigned char *)text + i, size - i);
        if (!length || size > max_bytes || (unsigned char)text[i] < ' ') {
            spx_problem_set(&call->problem, SPX_ERR_INVALID_PARAMETER,
                            "'%s' must be at most %zu bytes of UTF-8, without control characters.",
                            name, max_bytes);
            return NULL;
        }
    }
    return size ? text : NULL;
}
