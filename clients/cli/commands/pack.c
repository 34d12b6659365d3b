/* pack. */
#include "assets/packs/pack.h"

#include "core/base/json_write.h"
#include "core/world/scene_document.h"
#include "local_scene.h"

static cli_status check_models(const cli_call *call, const cli_local_scene *scene,
                               spx_problem *problem) {
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    spx_scene_document_write(scene->world->scene,
                             &(spx_scene_document_def){.models = scene->models}, &text, problem);
    spx_end_object(&text);
    cJSON *document = cJSON_Parse(cli_keep(&text));
    cli_need(document);
    cli_status status = cli_check_missing_models(call, document);
    cJSON_Delete(document);
    return status;
}

static cli_status write_pack(const cli_call *call, const cli_local_scene *scene,
                             cli_local_result *out) {
    CLI_TRY(check_models(call, scene, &out->problem));
    spx_pack_write(scene->world, scene->wind, scene->models, &out->bytes, &out->problem);
    return CLI_OK;
}

static cli_status pack(cli_call *call) {
    return cli_local_scene_write(call, write_pack);
}

/* clang-format off */
const cli_command cli_pack_commands[] = {
    {"pack", "Write a scene as one file, from which a game grows it",
     "The file holds the scene's source, calibration results, models and wind. libspinifex opens it "
     "as a world, with no server. Equal inputs give equal bytes, so a scene and its source file give "
     "the same pack. It is refused if a model that a species names is missing.",
     "spinifex pack station station.spx\n"
     "spinifex pack station.jsonl station.spx --stand-ins",
     CLI_OPTIONS(CLI_SCENE_OR_SOURCE, CLI_OUTPUT, CLI_MODELS, CLI_STAND_INS, CLI_REVISION),
     .run = pack},
    {0},
};
/* clang-format on */
