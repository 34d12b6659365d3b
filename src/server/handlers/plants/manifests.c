/* GET S/bins and POST S/visible. */
#include "core/base/json_write.h"
#include "core/world/manifest.h"
#include "server/calls/query.h"
#include "server/handlers/plants/handlers.h"

spx_err spx_get_manifest(spx_call *call) {
    const spx_world *world = &call->snapshot->world;
    spx_rect rect = spx_param_rect(call, "rect", world->scene->land.rect);
    spx_sets sets = spx_param_choices(call, "set", SPX_BIN_SETS, SPX_ALL_SETS);
    spx_bin_request like = {
        .lod = (uint32_t)spx_param_integer(call, "lod", 0, SPX_MAX_LOD, 0),
        .format = (spx_bin_format)spx_param_choice(call, "format", SPX_BIN_FORMATS, 0)};
    SPX_TRY(call->problem.code);
    spx_manifest manifest;
    if (!spx_manifest_plan_rect(world, rect, sets, like, &manifest, &call->problem) &&
        !spx_manifest_fill(world, spx_call_job_options(call, manifest.instances), &manifest)) {
        spx_call_begin_document(call, call->snapshot);
        spx_manifest_write(world, &manifest, &call->out);
        spx_end_object(&call->out);
    }
    spx_manifest_free(&manifest);
    return call->problem.code;
}

spx_err spx_post_visible(spx_call *call) {
    const spx_world *world = &call->snapshot->world;
    spx_culling culling;
    spx_json_object(call->body, SPX_CULLING_FIELDS " format");
    spx_bin_format format =
        (spx_bin_format)spx_json_choice(spx_json_at(&call->body, "format"), SPX_BIN_FORMATS, 0);
    spx_rect rect = spx_param_rect(call, "rect", (spx_rect){0});
    SPX_TRY(spx_culling_read(&call->body, &culling));
    /* A budget is shared by all the bins, so a change in some may change the level of any. */
    bool is_part = !spx_rect_is_empty(rect) && culling.budget < 0;
    spx_manifest manifest;
    spx_err err = spx_manifest_plan_visible(
        world, &culling, is_part ? rect : world->scene->land.rect, &manifest, &call->problem);
    spx_job_options job = spx_call_job_options(call, manifest.instances);
    if (!err && !spx_manifest_choose_visible(world, job, &culling, format, &manifest) &&
        !spx_manifest_fill(world, job, &manifest)) {
        spx_call_begin_document(call, call->snapshot);
        spx_manifest_write(world, &manifest, &call->out);
        spx_put_bool(&call->out, "over_budget", manifest.is_over_budget);
        if (is_part) {
            spx_put_rect(&call->out, "rect", rect);
        }
        spx_end_object(&call->out);
    }
    spx_manifest_free(&manifest);
    return call->problem.code;
}
