/* GET S/preview.png: a picture of the scene from above. */
#include "assets/previews/world_preview.h"
#include "server/calls/query.h"
#include "server/handlers/plants/handlers.h"

spx_err spx_get_preview(spx_call *call) {
    const spx_world *world = &call->snapshot->world;
    spx_preview_def def;
    SPX_TRY(spx_preview_def_read(spx_query_of(call), &world->scene->land, &def));
    SPX_TRY(spx_world_preview(world, &def, &call->is_cancelled, &call->out, &call->problem));
    call->content_type = "image/png";
    return SPX_OK;
}
