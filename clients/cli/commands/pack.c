/* pack. */
#include "assets/packs/pack.h"

#include "local_scene.h"
#include "send.h"

static cli_status write_pack(const cli_call *call, const cli_local_scene *scene,
                             cli_output *output) {
    CLI_TRY(cli_local_scene_check_models(call, scene));
    spx_problem problem = {0};
    spx_buffer bytes = {0};
    cli_status status = spx_pack_write(scene->world, scene->wind, scene->models, &bytes, &problem)
                            ? cli_refuse_problem(call, &problem, NULL)
                            : cli_output_write(output, bytes.data, bytes.size);
    spx_buffer_free(&bytes);
    return status;
}

static cli_status pack(cli_call *call) {
    cli_output output;
    CLI_TRY(cli_open_result(call, &output));
    cli_local_scene scene;
    cli_status status = cli_local_scene_open(call, &scene);
    status = status ? status : write_pack(call, &scene, &output);
    cli_local_scene_close(&scene);
    return cli_close_result(call, &output, status, scene.revision, "");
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
