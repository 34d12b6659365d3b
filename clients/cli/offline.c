#include "offline.h"

#include "assets/exports/world_export.h"
#include "assets/images/map_image.h"
#include "assets/previews/world_preview.h"
#include "core/scene/layers.h"
#include "local_scene.h"
#include "send.h"

static cli_status write_export(const cli_call *call, const cli_local_scene *scene,
                               cli_local_result *out) {
    int format = spx_words_find(SPX_EXPORT_FORMATS, cli_get(call, "--format"));
    spx_world_export_def def = {(spx_export_format)format, scene->world, scene->name.text,
                                .models = scene->models};
    spx_world_export *export;
    spx_err err = spx_world_export_new(&def, cli_parameters_of(call, &out->problem), &export);
    cli_status status = CLI_OK;
    while (!err && !status && !(err = spx_world_export_next(export, &out->bytes, &out->problem)) &&
           out->bytes.size) {
        status = cli_output_write(&out->output, cli_text_of(&out->bytes), out->bytes.size);
        cli_progress("Exporting", (double)out->output.size_bytes, 0, true);
        out->bytes.size = 0;
    }
    spx_world_export_free(export);
    return status;
}

static cli_status write_terrain(const cli_call *call, const cli_local_scene *scene,
                                cli_local_result *out) {
    spx_raster defaults = spx_terrain_image_defaults(scene->world->scene);
    spx_image_layout layout;
    if (!spx_image_layout_read(cli_parameters_of(call, &out->problem), defaults, &layout) &&
        !spx_terrain_image_write(scene->world, &layout, &out->bytes, &out->problem)) {
        spx_image_layout_write(&layout, &out->image);
    }
    return CLI_OK;
}

static cli_status write_density(const cli_call *call, const cli_local_scene *scene,
                                cli_local_result *out) {
    int layer = spx_scene_need_layer(scene->world->scene, cli_get(call, "--layer"), &out->problem);
    spx_raster defaults = spx_density_image_defaults(scene->world->scene);
    spx_image_layout layout;
    if (!spx_image_layout_read(cli_parameters_of(call, &out->problem), defaults, &layout) &&
        !spx_density_image_write(scene->world, layer, &layout, &out->bytes, &out->problem)) {
        spx_image_layout_write(&layout, &out->image);
    }
    return CLI_OK;
}

static cli_status write_preview(const cli_call *call, const cli_local_scene *scene,
                                cli_local_result *out) {
    spx_preview_def def;
    if (!spx_preview_def_read(cli_parameters_of(call, &out->problem), &scene->world->scene->land,
                              &def)) {
        spx_world_preview(scene->world, &def, NULL, &out->bytes, &out->problem);
    }
    return CLI_OK;
}

cli_status cli_offline_export(cli_call *call) {
    return cli_local_scene_write(call, write_export);
}

cli_status cli_offline_terrain(cli_call *call) {
    return cli_local_scene_write(call, write_terrain);
}

cli_status cli_offline_density(cli_call *call) {
    return cli_local_scene_write(call, write_density);
}

cli_status cli_offline_preview(cli_call *call) {
    return cli_local_scene_write(call, write_preview);
}
