/* A scene's source file, in and out. */
#include "core/source/source.h"

#include <stdio.h>

#include "core/base/json_write.h"
#include "core/world/species_looks.h"
#include "server/calls/change.h"
#include "server/calls/query.h"
#include "server/handlers/scenes/handlers.h"

/* A disk that is full or damaged stops no export. */
static spx_err note_export(spx_call *call, const spx_wind *wind) {
    spx_problem problem = {0};
    spx_buffer base = {0};
    const spx_bytes *inventory = NULL;
    if (!spx_wind_base_text(wind, &base, &problem) &&
        !spx_inventory_make(call->snapshot->world.scene, spx_buffer_text(&base), &inventory,
                            &problem)) {
        spx_queue_note_export(call->snapshot, inventory, &problem);
    }
    spx_release(inventory);
    spx_buffer_free(&base);
    if (spx_err_status(problem.code) == 503) {
        call->problem = problem;
    }
    return call->problem.code;
}

spx_err spx_get_source(spx_call *call) {
    const spx_snapshot *snapshot = call->snapshot;
    spx_wind wind;
    SPX_TRY(spx_wind_rooms_wind(&call->open_scene->wind_rooms, "", &wind, &call->problem));
    SPX_TRY(spx_source_write(snapshot->world.scene, snapshot->world.tiles, &wind,
                             spx_call_models(call), (size_t)SPX_LIMIT(IMAGE_BYTES), &call->budget,
                             &call->out, &call->problem));
    SPX_TRY(note_export(call, &wind));
    call->bytes = spx_bytes_take(&call->out); /* as they are: `out` would get another newline */
    if (!call->bytes) {
        return spx_no_memory(&call->problem);
    }
    call->content_type = "application/x-ndjson";
    spx_call_name_revision(call);
    return SPX_OK;
}

typedef struct import {
    spx_call *call;
    spx_source *source;
    bool replaces; /* even what the file never saw */
    spx_mentions unseen;
} import;

static spx_err apply(void *user, spx_edit *edit, uint64_t revision) {
    (void)revision;
    import *in = user;
    if (in->unseen.count && !in->replaces) {
        return SPX_FAIL(edit->problem, UNSEEN_CHANGES,
                        "The scene has changes that the file never saw: %s. Export the scene and "
                        "merge the two files, or add ?replace=true if the file is meant to "
                        "overrule them.",
                        spx_mentions_text(&in->unseen));
    }
    spx_put_bool(&edit->reply, "created", !edit->before);
    spx_put_array(&edit->reply, "warnings");
    if (in->unseen.count) {
        char warning[512];
        snprintf(warning, sizeof warning,
                 "The import drops changes that the file never saw: %s. Undo brings them back.",
                 spx_mentions_text(&in->unseen));
        spx_put_string(&edit->reply, NULL, warning);
    }
    spx_looks_warn(spx_call_models(in->call), spx_source_scene(in->source)->land.plan,
                   &edit->reply);
    spx_source_warn(in->source, spx_call_models(in->call), &edit->reply);
    spx_end_array(&edit->reply);
    return spx_source_apply(in->source, edit);
}

/* Leaves the call without an open scene if there is no such scene, or it is being deleted. Making
 * it then waits for that to end. */
static spx_err open_if_there(spx_call *call, const char *name) {
    spx_problem problem = {0};
    if (spx_service_open_scene(call->def->service, name, &call->open_scene, &problem) !=
        SPX_ERR_NOT_FOUND) {
        call->problem = problem;
    }
    if (call->open_scene && !spx_open_scene_now(call->open_scene).is_open) {
        spx_release(call->open_scene);
        call->open_scene = NULL;
    }
    return call->problem.code;
}

static spx_err create_or_submit(spx_call *call, const char *name, spx_edit_request *edit_request) {
    if (!call->open_scene) {
        spx_outcome outcome;
        spx_service_create(call->def->service, name, "", edit_request, &outcome, &call->open_scene,
                           &call->problem);
        spx_change_reply(call, &outcome);
        spx_outcome_free(&outcome);
        SPX_TRY(call->problem.code);
    }
    SPX_TRY(call->open_scene ? spx_change_submit(call, edit_request) : SPX_OK);
    if (!edit_request->is_dry_run && spx_change_has_created(call)) {
        call->status = 201;
    }
    return SPX_OK;
}

static spx_err calibrate(void *user, const spx_generator *generator, const spx_biome *biome,
                         const spx_calibration **out, spx_problem *problem) {
    spx_call *call = user;
    return spx_biome_library_calibrate(spx_call_context(call)->library, &call->budget, generator,
                                       biome, out, problem);
}

spx_err spx_set_source(spx_call *call) {
    const spx_http_request *request = spx_exchange_request(call->exchange);
    const char *name = spx_call_param(call, "scene");
import in = {.call = call };
    spx_edit_request edit_request = {.kind = "source", .edit = apply, .user = &in};
    in.replaces = spx_param_bool(call, "replace", true);
    SPX_TRY(call->problem.code);
    SPX_TRY(open_if_there(call, name));
    SPX_TRY(spx_change_read(call, &edit_request));
    const spx_biome_provider provider = {call, .calibrate =
                                                   calibrate}; /* a file names no library biome */
    SPX_TRY(spx_source_read(request->body, request->body_size, &provider, &call->budget, &in.source,
                            &call->problem));
    spx_contents file = {spx_source_scene(in.source), .wind = spx_source_wind(in.source)};
    edit_request.source = &file;
    edit_request.unseen = &in.unseen;
    spx_err err = spx_inventory_make(file.scene, file.wind, &file.inventory, &call->problem);
    err = err ? err : create_or_submit(call, name, &edit_request);
    spx_release(file.inventory);
    spx_source_free(in.source);
    return err;
}
