/* Scenes as wholes. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/json_write.h"
#include "core/ecology/calibrate.h"
#include "core/scene/settings.h"
#include "server/api/change.h"
#include "server/api/handlers.h"
#include "server/api/looks.h"
#include "server/api/query.h"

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

static void put_color(spx_buffer *out, const char *key, uint32_t color) {
    char text[16];
    snprintf(text, sizeof text, "#%06" PRIx32, color);
    spx_put_string(out, key, text);
}

/* Returns whether the library has a later version of its biome. */
static bool write_layer(spx_call *call, const spx_scene *scene, int index) {
    spx_buffer *out = &call->out;
    const spx_plan *plan = scene->land.plan;
    const spx_layer *layer = &plan->layers[index];
    const char *biome_name = spx_scene_biome_of(scene, index)->biome_name.text;
    spx_biome_match match;
    spx_biome_library_compare(spx_call_context(call)->library, biome_name, layer->biome, &match,
                              NULL, &call->problem);
    bool is_outdated = match == SPX_BIOME_LATER;

    spx_put_object(out, layer->name.text);
    spx_put_string(out, "kind", spx_words_at(SPX_LAYER_KINDS, (int)layer->set).text);
    spx_put_string(out, "biome", biome_name);
    spx_put_string(out, "biome_hash", spx_hash_hex(layer->biome->digest.low).text);
    spx_put_string(out, "library", spx_words_at(SPX_BIOME_MATCHES, (int)match).text);
    spx_put_string(out, "link", layer->link < 0 ? NULL : plan->layers[layer->link].name.text);
    spx_put_array(out, "replaces");
    for (size_t i = 0; i < plan->layer_count; i++) {
        if (plan->layers[i].thinned_by >> index & 1) {
            spx_put_string(out, NULL, plan->layers[i].name.text);
        }
    }
    spx_end_array(out);
    spx_put_bool(out, "outdated", is_outdated);
    put_color(out, "ground_color", layer->biome->ground_color);
    spx_end_object(out);
    return is_outdated;
}

static void write_species(spx_call *call, const spx_kind *kind) {
    spx_buffer *out = &call->out;
    const spx_species *species = kind->species;
    spx_put_object(out, kind->key);
    spx_put_string(out, "name", species->name);
    spx_put_string(out, "set", spx_words_at(SPX_SETS, (int)spx_stratum_set(species->stratum)).text);
    spx_put_string(out, "stratum", spx_words_at(SPX_STRATA, (int)species->stratum).text);
    spx_put_number(out, "per_hectare", species->per_hectare);
    spx_put_numbers(out, "scale", (const double[]){species->scale_min, species->scale_max}, 2);
    spx_put_number(out, "height", species->height_m);
    spx_put_number(out, "crown", species->crown_m);
    spx_put_number(out, "spacing", species->spacing_m);
    spx_put_number(out, "footprint", species->footprint_m);
    spx_put_bool(out, "solid", species->solid);
    spx_put_string(out, "form", species->form_name.text);
    put_color(out, "color", species->color);
    spx_put_number(out, "flexibility", species->flexibility);
    spx_put_integer(out, "variants", species->variants);
    spx_put_array(out, "models");
    for (size_t i = 0; i < species->model_count; i++) {
        spx_put_string(out, NULL, species->models[i].text);
    }
    spx_end_array(out);
    spx_looks_write(spx_call_context(call)->models, species, out);
    spx_put_bool(out, "kept", species->is_kept);
    spx_end_object(out);
}

void spx_scene_warn(const spx_snapshot *snapshot, spx_buffer *out) {
    const spx_scene *scene = snapshot->scene;
    const spx_plan *plan = scene->land.plan;
    for (size_t i = 0; i < SPX_COUNT(snapshot->open_scene->losses); i++) {
        if (spx_loss_warning(snapshot->open_scene->losses[i])) {
            spx_put_string(out, NULL, snapshot->open_scene->losses[i]->warning);
        }
    }
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        spx_species_warn(kind->species, &kind->curve, kind->key, out);
        if (kind->species->is_kept) {
            char warning[512];
            snprintf(
                warning, sizeof warning,
                "%s: the biome '%s' has no such species. The scene keeps it for the objects that "
                "need it; change or delete those, and regenerate, to be rid of it.",
                kind->key, spx_scene_biome_of(scene, kind->layer)->biome_name.text);
            spx_put_string(out, NULL, warning);
        }
    }
}

static void write_scene(spx_call *call, const spx_snapshot *snapshot) {
    spx_buffer *out = &call->out;
    const spx_scene *scene = snapshot->scene;
    const spx_plan *plan = scene->land.plan;
    spx_call_begin_document(call, snapshot);
    spx_put_string(out, "name", snapshot->open_scene->name.text);
    for (size_t i = 0; i < scene->facts.count; i++) {
        if (scene->facts.items[i]->kind == SPX_FACT_SETTING) {
            spx_put_raw(out, scene->facts.items[i]->name.text, scene->facts.items[i]->json);
        }
    }
    spx_put_number(out, "reach", spx_land_reach_m(&scene->land));
    bool is_outdated = false;
    spx_put_object(out, "layers");
    for (size_t i = 0; i < plan->layer_count; i++) {
        is_outdated |= write_layer(call, scene, (int)i);
    }
    spx_end_object(out);
    spx_put_bool(out, "outdated", is_outdated);
    bool is_empty = scene->objects.count == 0;
    for (size_t i = 0; i < scene->maps.count; i++) {
        is_empty &= spx_map_is_terrain(scene->maps.items[i].name.text);
    }
    spx_put_bool(out, "empty", is_empty);
    spx_put_array(out, "terrain");
    for (size_t i = 0; i < scene->facts.count; i++) {
        if (scene->facts.items[i]->kind == SPX_FACT_HEIGHTMAP) {
            spx_put_raw(out, NULL, scene->facts.items[i]->json);
        }
    }
    spx_end_array(out);
    spx_put_array(out, "warnings");
    spx_scene_warn(snapshot, out);
    spx_looks_warn(spx_call_context(call)->models, plan, out);
    spx_end_array(out);
    spx_put_object(out, "species");
    for (size_t i = 0; i < plan->kind_count; i++) {
        write_species(call, &plan->kinds[i]);
    }
    spx_end_object(out);
    spx_end_object(out);
}

spx_err spx_get_scene(spx_call *call) {
    write_scene(call, call->snapshot);
    return call->problem.code;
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
