/* GET S/preview.png: a picture of the scene from above. */
#include "assets/previews/preview.h"

#include "server/calls/query.h"
#include "server/handlers/plants/handlers.h"

typedef struct drawing {
    spx_preview *preview;
    const atomic_bool *is_cancelled;
} drawing;

static spx_err draw_panel(void *user, size_t item, spx_problem *problem) {
    const drawing *d = user;
    return spx_preview_draw(d->preview, item, d->is_cancelled, problem);
}

static spx_err check_view_takes(spx_call *call, const char *name, const spx_preview_def *def,
                                spx_preview_view view) {
    if (spx_param(call, name) && def->view != view) {
        spx_name needed = spx_words_at(SPX_PREVIEW_VIEWS, (int)view);
        return SPX_FAIL(&call->problem, INVALID_PARAMETER,
                        "'%s' applies only to view=%s. Ask for that view, or remove '%s'.", name,
                        needed.text, name);
    }
    return SPX_OK;
}

/* The layer that is named, or else the first that grows plants, or else the first. */
static spx_err choose_layer(spx_call *call, int *out) {
    const spx_plan *plan = call->snapshot->world.scene->land.plan;
    const char *name = spx_param(call, "layer");
    if (name) {
        *out = spx_plan_need_layer(plan, (spx_json){.problem = &call->problem}, name);
        return call->problem.code;
    }
    if (plan->layer_count == 0) {
        return SPX_FAIL(&call->problem, UNKNOWN_LAYER,
                        "The scene has no layer whose density to show. Add one first.");
    }
    *out = 0;
    for (size_t i = plan->layer_count; i-- > 0;) {
        *out = plan->layers[i].set == SPX_SET_PLANTS ? (int)i : *out;
    }
    return SPX_OK;
}

static spx_err read_def(spx_call *call, spx_preview_def *out) {
    *out = (spx_preview_def){
        .rect = spx_param_rect(call, "rect", call->snapshot->world.scene->land.rect)};
    out->view = (spx_preview_view)spx_param_choice(call, "view", SPX_PREVIEW_VIEWS, 0);
    spx_param_within(call, "width", SPX_LIMIT_PREVIEW_SIDE);
    out->width = (int32_t)spx_param_integer(call, "width", 1, SPX_LIMIT(PREVIEW_SIDE), 0);
    out->sets = spx_param_choices(call, "set", SPX_SETS, 0);
    out->has_legend = spx_param_bool(call, "legend", true);
    SPX_TRY(call->problem.code);
    SPX_TRY(check_view_takes(call, "layer", out, SPX_PREVIEW_DENSITY));
    SPX_TRY(check_view_takes(call, "set", out, SPX_PREVIEW_PLANTS));
    return out->view == SPX_PREVIEW_DENSITY ? choose_layer(call, &out->layer) : SPX_OK;
}

spx_err spx_get_preview(spx_call *call) {
    spx_preview_def def;
    SPX_TRY(read_def(call, &def));
    drawing d = {.is_cancelled = &call->is_cancelled};
    SPX_TRY(spx_preview_new(&call->snapshot->world.scene->land, call->snapshot->world.tiles, &def,
                            &d.preview, &call->problem));
    /* Even a picture of a few plants has a million pixels, so it yields to brushes and cameras. */
    spx_job_options job = {.is_bulk = true, &call->is_cancelled, &call->problem};
    spx_err err = spx_world_run(&call->snapshot->world, job, spx_preview_panel_count(d.preview),
                                draw_panel, &d);
    if (!err) {
        call->content_type = "image/png";
        err = spx_preview_finish(d.preview, &call->out, &call->problem);
    }
    spx_preview_free(d.preview);
    return err;
}
