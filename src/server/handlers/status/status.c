/* The server's own description. */
#include "core/base/json_write.h"
#include "server/handlers/status/handlers.h"

/* Two limits also follow flags of their own: --undo-depth and --timeout. Connections also follow
 * the system's limit on open files. */
static int64_t in_force(const spx_call *call, spx_limit limit) {
    switch (limit) {
    case SPX_LIMIT_UNDO_DEPTH:
        return spx_call_context(call)->undo_depth;
    case SPX_LIMIT_READER_STALL_S:
        return (int64_t)(call->def->http.stall_timeout_ms + 999) / 1000;
    case SPX_LIMIT_CONNECTIONS:
        return (int64_t)call->def->http.max_connections;
    default:
        return spx_limit_value(limit);
    }
}

spx_err spx_get_health(spx_call *call) {
    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_string(out, "status", "ok");
    spx_put_string(out, "version", SPX_VERSION);
    spx_put_integer(out, "generator", SPX_GENERATOR);
    spx_put_object(out, "limits");
    for (spx_limit limit = 0; limit < SPX_LIMIT_COUNT; limit++) {
        spx_put_integer(out, spx_limit_name(limit), in_force(call, limit));
    }
    spx_end_object(out);
    spx_end_object(out);
    return SPX_OK;
}

spx_err spx_get_access(spx_call *call) {
    int role = SPX_ROLE_EDIT;
    while (spx_access_check_role(call->def->access, call->exchange, NULL, (spx_role)role,
                                 &(spx_problem){0})) {
        role--;
    }
    spx_put_object(&call->out, NULL);
    spx_put_string(&call->out, "role", spx_words_at(SPX_ROLES, role).text);
    spx_end_object(&call->out);
    return SPX_OK;
}

spx_err spx_get_openapi(spx_call *call) {
    spx_buffer_add(&call->out, call->def->openapi->data, call->def->openapi->size);
    return SPX_OK;
}
