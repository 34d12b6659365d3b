#include "server/api/handle.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "platform/process.h"
#include "server/api/routes.h"
#include "server/calls/query.h"

static spx_err take_snapshot(spx_call *call) {
    int64_t revision = spx_param_integer(call, "revision", 1, SPX_LAST_REVISION, 0);
    SPX_TRY(call->problem.code);
    if (!revision) {
        return spx_open_scene_snapshot(call->open_scene, &call->snapshot, &call->problem);
    }
    call->snapshot = spx_open_scene_pinned(call->open_scene, (uint64_t)revision);
    if (call->snapshot) {
        return spx_open_scene_pin(call->snapshot, &call->problem);
    }
    spx_open_scene_state now = spx_open_scene_now(call->open_scene);
    SPX_TRY(now.is_open ? SPX_OK : spx_open_scene_gone(call->open_scene, &call->problem));
    if ((uint64_t)revision >= now.revision) {
        return SPX_FAIL(&call->problem, REVISION_MISMATCH,
                        "Revision %" PRId64 " has not been made. Name an earlier one.", revision);
    }
    return SPX_FAIL(&call->problem, REVISION_EXPIRED,
                    "Revision %" PRId64 " is no longer kept, and the scene is at %" PRIu64
                    ". The last %d are kept for %d s, and any for as long after a read names it.",
                    revision, now.revision, SPX_LIMIT(RECENT_REVISIONS), SPX_PAGE_LIFE_S);
}

static spx_err take_scene(spx_call *call) {
    spx_service *service = call->def->service;
    const char *name = spx_call_param(call, "scene");
    if (call->is_on_loop) {
        call->open_scene = spx_service_find_open_scene(service, name);
        call->needs_pool = !call->open_scene;
    } else if (!call->open_scene) {
        SPX_TRY(spx_service_open_scene(service, name, &call->open_scene, &call->problem));
    }
    return call->open_scene && !call->snapshot ? take_snapshot(call) : SPX_OK;
}

/* A field that the body lacks may be one that the query takes. */
static void point_to_query(spx_call *call) {
    spx_problem *problem = &call->problem;
    const char *slash = strrchr(problem->pointer, '/');
    if (problem->code == SPX_ERR_UNKNOWN_FIELD && slash &&
        spx_words_find(call->route->query, slash + 1) >= 0) {
        snprintf(problem->detail, sizeof problem->detail,
                 "'%.64s' goes in the URL and not the body. Add ?%.64s=... to it.", slash + 1,
                 slash + 1);
    }
}

static spx_err attempt(spx_call *call) {
    const spx_route *route = call->route;
    const spx_http_request *request = spx_exchange_request(call->exchange);
    call->needs_pool = false;
    SPX_TRY(route->role <= SPX_ROLE_READ ? spx_work_budget_check(&call->budget, &call->problem)
                                         : SPX_OK);
    SPX_TRY(route->may_lack_scene ? SPX_OK : take_scene(call));
    if (call->needs_pool) {
        return SPX_OK;
    }
    if (route->body == SPX_JSON_BODY) {
        SPX_TRY(spx_work_budget_take(
            &call->budget,
            request->body_size ? spx_json_tree_bytes(request->body, request->body_size) : 0,
            &call->problem));
        SPX_TRY(request->body_size
                    ? spx_json_parse(request->body, request->body_size, &call->body, &call->problem)
                    : spx_json_parse("{}", 2, &call->body, &call->problem));
    }
    if (!route->handle(call) && !call->needs_pool && route->role <= SPX_ROLE_READ) {
        spx_call_check_read(call);
    }
    if (call->snapshot &&
        spx_param(call, "revision")) { /* a long read must not outlast its own pin */
        spx_open_scene_pin(call->snapshot, &(spx_problem){0});
    }
    point_to_query(call);
    spx_json_free(&call->body);
    if (call->held_key) {
        spx_queue_drop_key(call->open_scene, call->held_key);
    }
    return call->problem.code;
}

/* A PUT that found its scene, and then lost it to a DELETE, starts again and makes it. */
static bool start_again(spx_call *call) {
    if (call->problem.code != SPX_ERR_NOT_FOUND || !call->open_scene ||
        !call->route->may_lack_scene || strcmp(call->route->method, "PUT") != 0 ||
        spx_open_scene_now(call->open_scene).is_open) {
        return false;
    }
    spx_release(call->snapshot);
    spx_release(call->open_scene);
    call->snapshot = NULL;
    call->open_scene = NULL;
    call->held_key = NULL;
    call->problem = (spx_problem){0};
    spx_process_return_freed_memory(call->budget.taken_bytes);
    spx_work_budget_end(&call->budget);
    return true;
}

spx_err spx_handle(spx_call *call) {
    while (attempt(call) && start_again(call)) {
    }
    return call->problem.code;
}
