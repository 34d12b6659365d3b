#include "server/api/admit.h"

#include <string.h>

#include "server/api/routes.h"

/* A browser asks this before a request from another site, and sends no token with it. */
static bool answer_options(spx_call *call) {
    if (!spx_route_list_methods(call, "Allow")) {
        return false;
    }
    call->status = 204;
    if (call->foreign_origin) {
        spx_route_list_methods(call, "Access-Control-Allow-Methods");
        SPX_CALL_HEADER(
            call, "Access-Control-Allow-Headers: Authorization, Content-Type, Idempotency-Key, "
                  "If-Match, If-None-Match, Last-Event-ID");
        SPX_CALL_HEADER(call, "Access-Control-Max-Age: 600");
    }
    return true;
}

spx_err spx_admit(spx_call *call) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
    const spx_access *access = call->def->access;
    SPX_TRY(spx_access_check_site(access, call->exchange, &call->foreign_origin, &call->problem));
    SPX_TRY(spx_url_parse(request->path, request->query, &call->arena, &call->url, &call->problem));
    if (strcmp(request->method, "OPTIONS") == 0 && answer_options(call)) {
        return SPX_OK;
    }
    SPX_TRY(spx_route_find(call, request->method));
    bool takes_token = spx_words_find(call->route->query, "access_token") >= 0;
    SPX_TRY(spx_access_check_role(access, call->exchange,
                                  takes_token ? spx_url_get(&call->url, "access_token") : NULL,
                                  call->route->role, &call->problem));
    if (call->route->body && spx_exchange_header(call->exchange, "Content-Range")) {
        return SPX_FAIL(&call->problem, BAD_REQUEST,
                        "The request has a Content-Range, but an upload cannot be resumed or sent "
                        "in parts. Send the whole file (with curl, leave out -C).");
    }
    return spx_route_check(call);
}
