#include "local_models.h"

#include <errno.h>
#include <string.h>

#include "assets/models/model_check.h"
#include "assets/standins/standin_model.h"
#include "core/base/exact.h"
#include "core/base/limits.h"
#include "platform/folders.h"
#include "platform/whole_file.h"
#include "send.h"

static const cli_local_model *model_named(const cli_local_models *models, const char *name) {
    for (size_t i = 0; i < models->count; i++) {
        if (strcmp(models->items[i].name.text, name) == 0) {
            return &models->items[i];
        }
    }
    return NULL;
}

/* Adds a row, with no bytes yet, for each name that the source's species give. */
static void list_names(const spx_source *source, cli_local_models *out) {
    const spx_plan *plan = spx_source_scene(source)->land.plan;
    for (const spx_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        for (size_t i = 0; i < kind->species->model_count; i++) {
            spx_name name = kind->species->models[i];
            cli_need(model_named(out, name.text) || SPX_PUSH(out, (cli_local_model){.name = name}));
        }
    }
    for (size_t i = 0; i < out->count; i++) {
        cli_local_model *model = &out->items[i];
        cli_need(!spx_source_model_colors(source, model->name.text, &model->info.colors,
                                          &(spx_problem){0}));
    }
}

/* Takes over the bytes. `place` is what a message calls them. */
static cli_status take_model(cli_local_model *model, const char *place, spx_buffer *glb) {
    spx_problem problem = {0};
    spx_model_options options = spx_model_defaults();
    options.colors = model->info.colors;
    spx_model_report report;
    if (spx_model_check(cli_text_of(glb), glb->size, &options, &report, &problem)) {
        cli_need(problem.code != SPX_ERR_NO_MEMORY);
        return CLI_FAIL(REFUSED, "%s: %s", place, problem.detail);
    }
    model->info.summary = report.summary;
    model->info.hash = spx_hash_bytes(glb->data, glb->size);
    model->glb = spx_bytes_take(glb);
    cli_need(model->glb);
    return CLI_OK;
}

static cli_status read_model(const char *folder, cli_local_model *model) {
    const char *path = cli_format("%s/%s.glb", folder, model->name.text);
    spx_buffer glb = {0};
    cli_status status = cli_read_file(path, SPX_MAX_MODEL_BYTES, &glb);
    status = status ? status : take_model(model, path, &glb);
    spx_buffer_free(&glb);
    return status;
}

static cli_local_model *model_of_file(cli_local_models *models, const char *file) {
    size_t length = strlen(file) - SPX_MIN(strlen(file), strlen(".glb"));
    for (size_t i = 0; i < models->count && strcmp(file + length, ".glb") == 0; i++) {
        const char *name = models->items[i].name.text;
        if (strlen(name) == length && strncmp(name, file, length) == 0) {
            return &models->items[i];
        }
    }
    return NULL;
}

/* It goes by the names that the folder lists, so that on no system is pine.glb taken for Pine. */
cli_status cli_local_models_read(const char *folder, const spx_source *source,
                                 cli_local_models *out) {
    spx_listing *listing = spx_listing_open(folder);
    if (!listing) {
        return CLI_FAIL(REFUSED, "--models: the folder %s cannot be read: %s.", folder,
                        spx_errno_describe(errno).text);
    }
    list_names(source, out);
    cli_status status = CLI_OK;
    for (const char *file; !status && (file = spx_listing_next(listing));) {
        cli_local_model *model = model_of_file(out, file);
        status = model ? read_model(folder, model) : CLI_OK;
    }
    spx_listing_close(listing);
    return status;
}

static cli_status fetch_model(const cli_call *call, cli_local_model *model) {
    const char *path = cli_format("models/%s", model->name.text);
    cli_reply reply;
    cli_status status = cli_http_send(&(cli_request){"GET", path, .is_file = true}, &reply);
    if (!status && reply.status == 200) {
        status = take_model(model, path, &reply.body);
    } else if (!status && !cli_says(reply.json, "code", "not_found")) {
        status = cli_refusal(call, &reply, NULL);
    }
    cli_reply_free(&reply);
    return status;
}

cli_status cli_local_models_fetch(const cli_call *call, const spx_source *source,
                                  cli_local_models *out) {
    list_names(source, out);
    for (size_t i = 0; i < out->count; i++) {
        CLI_TRY(fetch_model(call, &out->items[i]));
    }
    return CLI_OK;
}

void cli_local_models_free(cli_local_models *models) {
    for (size_t i = 0; i < models->count; i++) {
        spx_release(models->items[i].glb);
    }
    spx_free(models->items);
}

static bool find_model(void *user, const char *name, spx_model_info *out) {
    const cli_local_model *model = model_named(user, name);
    *out = model ? model->info : (spx_model_info){0};
    return model && model->glb;
}

static spx_err get_model(void *user, const char *name, const spx_bytes **out,
                         spx_model_info *out_info, spx_problem *problem) {
    (void)problem;
    *out = find_model(user, name, out_info) ? spx_retain(model_named(user, name)->glb) : NULL;
    return SPX_OK;
}

spx_model_finder cli_local_models_finder(cli_local_models *models, spx_cache *cache) {
    return (spx_model_finder){models, find_model, get_model, spx_standin_summarise, cache};
}

static cli_names list_missing(const cJSON *scene) {
    cli_names missing = {0};
    CLI_EACH (species, cli_at(scene, "species")) {
        const cJSON *look = cli_first(cli_at(species, "looks"));
        CLI_EACH (model, cli_at(species, "models")) {
            if (look && !*cli_string(look, "model")) {
                cli_names_add(&missing,
                              cli_format("'%s' of %s", cli_string(model, NULL), species->string));
            }
            look = look ? look->next : NULL;
        }
    }
    return missing;
}

cli_status cli_check_missing_models(const cli_call *call, const cJSON *scene) {
    cli_names missing = list_missing(scene);
    if (!missing.count) {
        return CLI_OK;
    }
    const char *names = cli_names_text(&missing), *folder = cli_get(call, "--models");
    if (cli_has(call, "--stand-ins")) {
        cli_warn("Stand-ins take the place of %s.", names);
        return CLI_OK;
    }
    cli_words count = cli_count(missing.count, "model");
    if (!call->is_offline) {
        return CLI_FAIL(CONFLICT,
                        "The library lacks %s: %s. Add what is missing with 'spinifex model put', "
                        "or give --stand-ins.",
                        count.text, names);
    }
    return folder
               ? CLI_FAIL(CONFLICT, "%s lacks %s: %s. Add each as NAME.glb, or give --stand-ins.",
                          folder, count.text, names)
               : CLI_FAIL(CONFLICT, "The scene needs %s: %s. Give --models FOLDER, or --stand-ins.",
                          count.text, names);
}
