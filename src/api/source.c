/* A scene's source file, in and out. */
#include "formats/source.h"
#include "api/change.h"
#include "api/handlers.h"
#include "api/looks.h"
#include "base/json_write.h"

static bool find_model(void *user, const char *name, uint64_t *out_hash) {
    spx_model_row row;
    bool is_there = spx_models_find(user, name, &row);
    *out_hash = row.hash;
    return is_there;
}

static spx_model_finder models_of(const spx_call *call) {
    return (spx_model_finder){spx_call_commons(call)->models, find_model};
}

spx_err spx_get_source(spx_call *call) {
    const spx_view *view = call->view;
    spx_wind wind;
    SPX_TRY(spx_desk_wind(&call->level->desk, "", &wind, &call->problem));
    SPX_TRY(spx_source_write(view->scene, view->tiles, &wind, models_of(call),
                             (size_t)SPX_LIMIT(IMAGE_BYTES), &call->allowance, &call->out,
                             &call->problem));
    call->bytes = spx_bytes_take(&call->out); /* as they are: `out` would get another newline */
    if (!call->bytes) {
        return spx_no_memory(&call->problem);
    }
    call->content_type = "application/x-ndjson";
    spx_call_name_revision(call);
    return SPX_OK;
}

typedef struct intake {
    spx_call *call;
    spx_source *source;
} intake;

static spx_err apply(void *user, spx_edit *edit, uint64_t revision) {
    (void)revision;
    const intake *in = user;
    bool changes_wind = true;
    if (edit->before) {
        spx_desk *desk = &in->call->level->desk;
        spx_wind trial;
        SPX_TRY(spx_desk_wind(desk, "", &trial, edit->problem));
        SPX_TRY(spx_wind_change(&trial, spx_source_wind(in->source), spx_clock_now(desk->clock),
                                &changes_wind));
    }
    spx_put_bool(&edit->reply, "created", !edit->before);
    spx_put_bool(&edit->reply, "wind_changed", changes_wind);
    spx_put_array(&edit->reply, "warnings");
    spx_looks_warn(spx_call_commons(in->call)->models, spx_source_plan(in->source), &edit->reply);
    spx_source_warn(in->source, models_of(in->call), &edit->reply);
    spx_end_array(&edit->reply);
    return spx_source_apply(in->source, edit);
}

/* Leaves the call without a level if there is no such scene, or it is being deleted. Making it then
 * waits for that to end. */
static spx_err open_if_there(spx_call *call, const char *name) {
    spx_problem problem = {0};
    if (spx_service_level(call->def->service, name, &call->level, &problem) != SPX_ERR_NOT_FOUND) {
        call->problem = problem;
    }
    if (call->level && !spx_level_now(call->level).is_open) {
        spx_release(call->level);
        call->level = NULL;
    }
    return call->problem.code;
}

static spx_err create_or_submit(spx_call *call, const char *name, spx_order *order) {
    if (!call->level) {
        spx_outcome outcome;
        spx_service_create(call->def->service, name, "", order, &outcome, &call->level,
                           &call->problem);
        spx_change_reply(call, &outcome);
        spx_outcome_free(&outcome);
        SPX_TRY(call->problem.code);
    }
    SPX_TRY(call->level ? spx_change_submit(call, order) : SPX_OK);
    if (!order->is_dry_run && spx_change_has_created(call)) {
        call->status = 201;
    }
    return SPX_OK;
}

static spx_err calibrate(void *user, const spx_biome *biome, const spx_calibration **out,
                         spx_problem *problem) {
    spx_call *call = user;
    return spx_library_calibrate(spx_call_commons(call)->library, &call->allowance, biome, out,
                                 problem);
}

spx_err spx_set_source(spx_call *call) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
    const char *name = spx_call_param(call, "scene");
    intake in = {.call = call};
    spx_order order = {.kind = "source", .edit = apply, .user = &in};
    SPX_TRY(open_if_there(call, name));
    SPX_TRY(spx_change_read(call, &order));
    const spx_nursery nursery = {call, .calibrate = calibrate}; /* a file names no library biome */
    SPX_TRY(spx_source_read(request->body, request->body_size, &nursery, &call->allowance,
                            &in.source, &call->problem));
    order.wind = spx_source_wind(in.source);
    spx_err err = create_or_submit(call, name, &order);
    spx_source_free(in.source);
    return err;
}
