/* GET S/pack, and S/export.glb, .usda and .csv. The call holds its snapshot, so all of a file is of
 * one revision. */
#include <string.h>

#include "assets/exports/world_export.h"
#include "assets/gltf/glb.h"
#include "assets/packs/pack.h"
#include "core/world/species_looks.h"
#include "server/calls/download.h"
#include "server/calls/query.h"
#include "server/handlers/plants/handlers.h"

static spx_err next_piece(spx_call *call, void *export) {
    return spx_world_export_next(export, &call->out, &call->problem);
}

static void free_export(void *export) {
    spx_world_export_free(export);
}

spx_err spx_get_export(spx_call *call) {
    static const char *const types[] = {SPX_GLB_TYPE, "model/vnd.usda", "text/csv; charset=utf-8"};
    const char *extension = strrchr(call->url.segments[call->url.segment_count - 1], '.') + 1;
    int format = spx_words_find(SPX_EXPORT_FORMATS, extension);
    spx_download *download = spx_arena_alloc(&call->arena, 1, sizeof *download);
    if (!download) {
        return spx_no_memory(&call->problem);
    }
    spx_world_export_def def = {(spx_export_format)format, &call->snapshot->world,
                                call->open_scene->name.text, spx_call_models(call),
                                &call->is_cancelled};
    spx_world_export *export;
    SPX_TRY(spx_world_export_new(&def, spx_query_of(call), &export));
    *download =
        (spx_download){next_piece, free_export, export, types[format], .extension = extension};
    call->download = download;
    return SPX_OK;
}

spx_err spx_get_pack(spx_call *call) {
    const spx_world *world = &call->snapshot->world;
    spx_model_finder models = spx_call_models(call);
    if (!spx_param_bool(call, "stand_ins", false) && !call->problem.code) {
        spx_looks_need_models(models, world->scene->land.plan, NULL, 0, &call->problem);
    }
    SPX_TRY(call->problem.code);
    spx_wind wind;
    SPX_TRY(spx_wind_rooms_wind(&call->open_scene->wind_rooms, "", &wind, &call->problem));
    SPX_TRY(spx_pack_write(world, &wind, models, &call->out, &call->problem));
    call->bytes = spx_bytes_take(&call->out);
    if (!call->bytes) {
        return spx_no_memory(&call->problem);
    }
    call->content_type = "application/octet-stream";
    spx_call_name_revision(call);
    return SPX_OK;
}
