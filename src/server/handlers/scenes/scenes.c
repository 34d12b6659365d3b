/* Scenes as wholes. */
#include <string.h>

#include "core/base/json_write.h"
#include "core/scene/layers.h"
#include "core/scene/settings.h"
#include "core/world/scene_document.h"
#include "server/calls/change.h"
#include "server/calls/query.h"
#include "server/handlers/scenes/handlers.h"

spx_err spx_get_scenes(spx_call *call) {
    spx_names names = {0};
    spx_service_list(call->def->service, &names, &call->problem);
    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_array(out, "scenes");
    for (size_t i = 0; i < names.count; i++) {
        spx_put_object(out, NULL);
        spx_put_string(out, "name", names.items[i].text);
        spx_buffer_printf(out, ",\"url\":\"scenes/%s\"", names.items[i].text);
        spx_end_object(out);
    }
    spx_end_array(out);
    spx_put_string(out, "next", NULL);
    spx_end_object(out);
    spx_free(names.items);
    return call->problem.code;
}

static spx_biome_match compare_with_library(void *user, const char *name, const spx_biome *biome,
                                            spx_problem *problem) {
    spx_biome_match match;
    spx_biome_library_compare(user, name, biome, &match, NULL, problem);
    return match;
}

static void write_scene(spx_call *call, const spx_snapshot *snapshot) {
    spx_scene_document_def def = {.name = snapshot->open_scene->name.text,
                                  .models = spx_call_models(call),
                                  .library = spx_call_context(call)->library,
                                  .compare = compare_with_library,
                                  .tiles = snapshot->world.tiles};
    spx_open_scene_warnings(snapshot->open_scene, def.warnings);
    spx_wind wind;
    def.has_wind =
        !spx_wind_rooms_wind(&snapshot->open_scene->wind_rooms, "", &wind, &(spx_problem){0});
    def.wind = def.has_wind ? wind.base.direction : def.wind; /* a dry run's new scene has none */
    spx_call_begin_document(call, snapshot);
    spx_scene_document_write(snapshot->world.scene, &def, &call->out, &call->problem);
    spx_end_object(&call->out);
}

spx_err spx_get_scene(spx_call *call) {
    write_scene(call, call->snapshot);
    return call->problem.code;
}

spx_err spx_get_layer_biome(spx_call *call) {
    const spx_scene *scene = call->snapshot->world.scene;
    const char *name = spx_call_param(call, "layer");
    int layer = spx_scene_need_layer(scene, name, &call->problem);
    SPX_TRY(call->problem.code);
    const spx_fact *fact = spx_scene_biome_of(scene, layer);
    if (!fact) {
        return SPX_FAIL(&call->problem, NOT_FOUND,
                        "The layer '%s' is a mask, and has no biome. Name another.", name);
    }
    if (!spx_call_tag(call, fact->biome->digest.low)) {
        spx_put_raw(&call->out, NULL, fact->biome->json);
    }
    return SPX_OK;
}

static spx_err create(void *user, spx_edit *edit, uint64_t revision) {
    (void)revision;
    return spx_edit_create(edit, ((spx_call *)user)->body);
}

static spx_err answer_existing(spx_call *call, const spx_edit_request *edit_request,
                               const char *creation) {
    SPX_TRY(spx_precondition_check(edit_request->precondition, true, NULL, &call->problem));
    if (strcmp(call->open_scene->creation, creation) != 0) {
        return SPX_FAIL(&call->problem, CONFLICT,
                        "The scene '%s' exists, and was made from %s. PATCH it, regenerate it with "
                        "another seed or biome, or DELETE it first.",
                        call->open_scene->name.text,
                        *call->open_scene->creation ? call->open_scene->creation : "a source file");
    }
    SPX_TRY(spx_open_scene_snapshot(call->open_scene, &call->snapshot, &call->problem));
    SPX_TRY(spx_snapshot_check_revision(call->snapshot, edit_request->if_revision, &call->problem));
    write_scene(call, call->snapshot);
    spx_receipt_conclude(spx_call_context(call)->library_db, edit_request->receipt, true);
    return SPX_OK;
}

static spx_err create_scene(spx_call *call, spx_edit_request *edit_request) {
    spx_buffer creation = {0};
    spx_outcome outcome = {0};
    if (!spx_creation_write(call->body, &creation) &&
        !spx_service_create(call->def->service, spx_call_param(call, "scene"),
                            spx_buffer_text(&creation), edit_request, &outcome, &call->open_scene,
                            &call->problem)) {
        if (call->open_scene) {
            answer_existing(call, edit_request, spx_buffer_text(&creation));
        } else {
            call->status = edit_request->is_dry_run ? 200 : 201;
        }
    }
    spx_outcome_free(&outcome);
    spx_buffer_free(&creation);
    return call->problem.code;
}

static void write_made(void *user, const spx_snapshot *made) {
    write_scene(user, made);
}

spx_err spx_create_scene(spx_call *call) {
    spx_edit_request edit_request = {.kind = "create", .edit = create, .write_reply = write_made};
    return spx_change_existence(call, &edit_request, create_scene);
}

static spx_err reshape(void *user, spx_edit *edit, uint64_t revision) {
    (void)revision;
    return spx_edit_reshape(edit, ((spx_call *)user)->body);
}

spx_err spx_patch_scene(spx_call *call) {
    return spx_change_scene(call, "scene", reshape);
}

static spx_err delete_scene(spx_call *call, spx_edit_request *edit_request) {
    const char *name = spx_call_param(call, "scene");
    bool is_forever = spx_param_bool(call, "forever", false);
    SPX_TRY(call->problem.code);
    if (!edit_request->is_dry_run) {
        return spx_service_delete(call->def->service, name, edit_request, is_forever,
                                  &call->problem);
    }
    SPX_TRY(spx_service_open_scene(call->def->service, name, &call->open_scene, &call->problem));
    SPX_TRY(spx_open_scene_snapshot(call->open_scene, &call->snapshot, &call->problem));
    SPX_TRY(spx_precondition_check(edit_request->precondition, true, NULL, &call->problem));
    return spx_snapshot_check_revision(call->snapshot, edit_request->if_revision, &call->problem);
}

spx_err spx_delete_scene(spx_call *call) {
    call->status = 204;
    return spx_change_existence(call, &(spx_edit_request){0}, delete_scene);
}
