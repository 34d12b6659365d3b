/* A scene that grows in this process, on every core, from its source file. */
#ifndef SPX_CLI_LOCAL_SCENE_H
#define SPX_CLI_LOCAL_SCENE_H

#include "core/world/calibrations.h"
#include "core/world/memory_world.h"
#include "files.h"
#include "local_models.h"
#include "platform/tasks.h"

typedef struct cli_local_scene {
    spx_name name; /* a file's is its own name, without the folder and the ending */
    const spx_world *world;
    const spx_wind *wind;
    spx_model_finder models;
    double revision; /* on the server; 0 for a file */

    /* Its own. Those above point into these, so it may not be moved. */
    const spx_memory_world *memory_world;
    cli_local_models local_models;
    spx_calibrations calibrations;
    spx_grower grower;
    spx_tasks *tasks;
} cli_local_scene;

/* Reads the call's source file and its --models, or else fetches the source and models of the scene
 * that it names. Close `out` either way. */
cli_status cli_local_scene_open(const cli_call *call, cli_local_scene *out);
void cli_local_scene_close(cli_local_scene *scene);

/* A file that is being made from a scene. */
typedef struct cli_local_result {
    cli_output output;
    spx_buffer bytes;    /* what is left here is written last */
    spx_buffer image;    /* of a heightmap or a mask, the query that would import it */
    spx_problem problem; /* a fault that the user has yet to be told of */
} cli_local_result;

typedef cli_status (*cli_local_writer)(const cli_call *call, const cli_local_scene *scene,
                                       cli_local_result *out);

/* Opens the call's SCENE, and writes its FILE whole or not at all. */
cli_status cli_local_scene_write(const cli_call *call, cli_local_writer writer);

#endif
