#include "local_scene.h"

#include <ctype.h>
#include <string.h>

#include "core/base/json_write.h"
#include "core/base/limits.h"
#include "platform/files.h"
#include "platform/paths.h"
#include "platform/threads.h"
#include "send.h"

/* Enough for the bins of a bake's region, which are read once for each level of detail. */
enum { CACHE_BYTES = 256 << 20 };

/* Exports and bakes record a scene's name, so what no name may hold becomes '_'. */
static spx_name name_of_file(const char *path) {
    char *text = cli_format("%s", spx_path_name(path)), *dot = strrchr(text, '.');
    if (dot) {
        *dot = '\0';
    }
    while (*text && !isalnum((unsigned char)*text)) {
        text++;
    }
    for (char *c = text; *c; c++) {
        *c = isalnum((unsigned char)*c) || strchr(".-", *c) ? *c : '_';
    }
    return spx_name_of(*text ? text : "scene");
}

static cli_status read_text(const cli_call *call, cli_local_scene *scene, spx_buffer *out) {
    const char *given = cli_get(call, "SCENE");
    if (call->is_offline) {
        scene->name = name_of_file(given);
        cli_status status = cli_read_file(given, SPX_MAX_IMAGE_BYTES, out);
        if (status && spx_name_is_valid(given) && !spx_fs_exists(given)) {
            cli_note("If that is the name of a scene on the server, write scene:%s.", given);
        }
        return status;
    }
    const char *path = cli_fill(call, "scenes/{SCENE}/source");
    const char *revision = cli_get(call, "--revision");
    path = revision ? cli_with_parameter(path, "revision", revision) : path;
    cli_reply reply;
    cli_status status =
        cli_fetch(call, &(cli_request){"GET", path, .is_file = true, .label = "Fetching"}, &reply);
    scene->name = spx_name_of(given);
    scene->revision = reply.revision;
    *out = reply.body;
    reply.body = (spx_buffer){0};
    cli_reply_free(&reply);
    return status;
}

/* A source file records the hash that each model had when the file was written. */
static void warn_of_changed_models(const spx_source *source, spx_model_finder models) {
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    spx_put_array(&text, "warnings");
    spx_source_warn(source, models, &text);
    spx_end_array(&text);
    spx_end_object(&text);
    cJSON *json = cJSON_Parse(cli_keep(&text));
    cli_need(json);
    cli_show_warnings(json, NULL);
    cJSON_Delete(json);
}

static cli_status load_models(const cli_call *call, const spx_source *source,
                              cli_local_models *out) {
    if (!call->is_offline) {
        return cli_local_models_fetch(call, source, out);
    }
    const char *folder = cli_get(call, "--models");
    return folder ? cli_local_models_read(folder, source, out) : CLI_OK;
}

static cli_status make_world(const cli_call *call, const spx_buffer *text, cli_local_scene *scene) {
    spx_problem problem = {0};
    spx_biome_provider provider = spx_calibrations_provider(&scene->calibrations);
    spx_source *source = NULL;
    cli_status status;
    if (spx_source_read(cli_text_of(text), text->size, &provider, NULL, &source, &problem) ||
        spx_memory_world_make(source, &provider, &scene->grower, &scene->memory_world, &problem)) {
        status = cli_refuse_problem(call, &problem, cli_input_name(cli_get(call, "SCENE")));
    } else {
        scene->world = &scene->memory_world->world;
        scene->wind = &scene->memory_world->wind;
        status = load_models(call, source, &scene->local_models);
    }
    if (!status) {
        warn_of_changed_models(source, scene->models);
    }
    spx_source_free(source);
    return status;
}

cli_status cli_local_scene_open(const cli_call *call, cli_local_scene *out) {
    spx_problem problem = {0};
    *out = (cli_local_scene){0};
    if (spx_tasks_start(&(spx_tasks_def){.width = spx_core_count()}, &out->tasks, &problem)) {
        return cli_refuse_problem(call, &problem, NULL);
    }
    out->grower = (spx_grower){spx_cache_new(CACHE_BYTES, &spx_system_locking),
                               .runner = spx_tasks_runner(out->tasks)};
    cli_need(out->grower.cache);
    out->models = cli_local_models_finder(&out->local_models, out->grower.cache);
    out->grower.models = out->models;
    spx_buffer text = {0};
    cli_status status = read_text(call, out, &text);
    status = status ? status : make_world(call, &text, out);
    spx_buffer_free(&text);
    return status;
}

void cli_local_scene_close(cli_local_scene *scene) {
    spx_tasks_stop(scene->tasks);
    spx_release(scene->memory_world);
    spx_cache_free(scene->grower.cache);
    spx_calibrations_free(&scene->calibrations);
    cli_local_models_free(&scene->local_models);
}

cli_status cli_local_scene_write(const cli_call *call, cli_local_writer writer) {
    cli_local_result result = {0};
    CLI_TRY(cli_open_result(call, &result.output));
    cli_local_scene scene;
    cli_status status = cli_local_scene_open(call, &scene);
    status = status ? status : writer(call, &scene, &result);
    cli_local_scene_close(&scene);
    if (!status) {
        status = result.problem.code ? cli_refuse_problem(call, &result.problem, NULL)
                                     : cli_output_write(&result.output, cli_text_of(&result.bytes),
                                                        result.bytes.size);
    }
    spx_buffer_free(&result.bytes);
    return cli_close_result(call, &result.output, status, scene.revision, cli_keep(&result.image));
}
