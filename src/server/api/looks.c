/* GET S/species/{layer}/{species}/{variant}.glb, and the looks in the species table. */
#include "server/api/looks.h"

#include <stdio.h>
#include <string.h>

#include "assets/gltf/glb.h"
#include "assets/standins/standin_glb.h"
#include "core/base/json_write.h"
#include "server/api/handlers.h"

static const char *model_named(const spx_species *species, int variant) {
    return species->model_count ? species->models[variant].text : "";
}

/* From all that it is made of, so that listing a stand-in does not take making it. */
static spx_look stand_in(const spx_species *species, int variant) {
    return (spx_look){
        .hash = spx_hash_text(spx_hash_text((uint64_t)variant, SPX_VERSION), species->json)};
}

/* Without its bytes. */
static spx_look find_look(spx_models *models, const spx_species *species, int variant) {
    const char *name = model_named(species, variant);
    spx_model_row row;
    return spx_models_find(models, name, &row) ? (spx_look){name, .hash = row.hash}
                                               : stand_in(species, variant);
}

spx_err spx_look_get(spx_models *models, const spx_species *species, int variant, spx_look *out,
                     spx_problem *problem) {
    *out = (spx_look){.model = model_named(species, variant)};
    spx_model_row row;
    SPX_TRY(spx_models_get(models, out->model, &row, &out->glb, problem));
    if (out->glb) {
        out->hash = row.hash;
        return SPX_OK;
    }
    *out = stand_in(species, variant);
    spx_buffer glb = {0};
    if (!spx_standin_glb(species, variant, &glb, problem) && !(out->glb = spx_bytes_take(&glb))) {
        spx_no_memory(problem);
    }
    spx_buffer_free(&glb);
    return problem->code;
}

void spx_looks_write(spx_models *models, const spx_species *species, spx_buffer *out) {
    spx_put_array(out, "looks");
    for (int variant = 0; variant < species->variants; variant++) {
        spx_look look = find_look(models, species, variant);
        spx_put_object(out, NULL);
        spx_put_string(out, "model", look.model);
        spx_put_string(out, "hash", spx_hash_hex(look.hash).text);
        spx_end_object(out);
    }
    spx_end_array(out);
}

void spx_looks_warn(spx_models *models, const spx_plan *plan, spx_buffer *out) {
    for (const spx_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        const spx_species *species = kind->species;
        spx_buffer text = {0};
        for (int variant = 0; variant < (int)species->model_count; variant++) {
            if (!find_look(models, species, variant).model) {
                spx_buffer_printf(&text, "%s%s '%s'", text.size ? "" : kind->key,
                                  text.size ? " or" : ": the library has no model",
                                  model_named(species, variant));
            }
        }
        if (text.size) {
            spx_buffer_add_text(&text, ", so a stand-in is drawn. PUT /v1/models/NAME adds one.");
            spx_put_string(out, NULL, spx_buffer_text(&text));
        }
        out->failed |= text.failed;
        spx_buffer_free(&text);
    }
}

static spx_err find_variant(spx_call *call, const spx_species **out_species, int *out_variant) {
    const spx_plan *plan = call->snapshot->scene->land.plan;
    char key[SPX_KEY_SIZE + 1];
    snprintf(key, sizeof key, "%s/%s", spx_call_param(call, "layer"),
             spx_call_param(call, "species"));
    int kind = spx_plan_need_kind(plan, (spx_json){.problem = &call->problem}, key);
    if (kind < 0) {
        return call->problem.code = SPX_ERR_NOT_FOUND;
    }
    *out_species = plan->kinds[kind].species;
    const char *wanted = call->url.segments[call->url.segment_count - 1];
    for (*out_variant = 0; *out_variant < (*out_species)->variants; ++*out_variant) {
        char file[16];
        snprintf(file, sizeof file, "%d.glb", *out_variant);
        if (strcmp(file, wanted) == 0) {
            return SPX_OK;
        }
    }
    return SPX_FAIL(&call->problem, NOT_FOUND, "'%s' has no '%.64s'. Ask for 0.glb up to %d.glb.",
                    key, wanted, (*out_species)->variants - 1);
}

spx_err spx_get_look(spx_call *call) {
    spx_models *models = spx_call_context(call)->models;
    const spx_species *species;
    int variant;
    SPX_TRY(find_variant(call, &species, &variant));
    spx_look look = find_look(models, species, variant);
    if (!spx_call_holds(call, look.hash)) {
        SPX_TRY(spx_look_get(models, species, variant, &look, &call->problem));
    }
    SPX_CALL_HEADER(call, "Cache-Control: no-cache");
    spx_call_reply_tagged(call, look.hash, SPX_GLB_TYPE, look.glb);
    spx_release(look.glb);
    return SPX_OK;
}
