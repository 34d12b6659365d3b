/* The server's own description. */
#include <string.h>

#include "api/handlers.h"
#include "base/json_write.h"

static const struct {
    const char *name;
    int64_t value;
} limits[] = {
#define X(name, wire_name, value) {wire_name, value},
    SPX_LIMIT_MAP(X)
#undef X
};

spx_err spx_get_health(spx_call *call) {
    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_string(out, "status", "ok");
    spx_put_string(out, "version", SPX_VERSION);
    spx_put_integer(out, "generator", SPX_GENERATOR);
    spx_put_object(out, "limits");
    for (size_t i = 0; i < SPX_COUNT(limits); i++) {
        bool is_undo_depth = strcmp(limits[i].name, "undo_depth") == 0; /* which a flag may lower */
        spx_put_integer(out, limits[i].name,
                        is_undo_depth ? spx_call_commons(call)->undo_depth : limits[i].value);
    }
    spx_end_object(out);
    spx_end_object(out);
    return SPX_OK;
}

spx_err spx_get_openapi(spx_call *call) {
    spx_buffer_add(&call->out, call->def->openapi->data, call->def->openapi->size);
    return SPX_OK;
}
