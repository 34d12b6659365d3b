/* Rooms: a wind of its own for each match over one scene. */
#include "core/base/json_write.h"
#include "server/calls/change.h"
#include "server/calls/page.h"
#include "server/calls/query.h"
#include "server/handlers/wind/handlers.h"
#include "server/handlers/wind/room_call.h"

enum { DEFAULT_PAGE_ITEMS = 1000 };

/* Rooms are no part of a scene's revision, so a page is named by the room that it follows. */
spx_err spx_get_rooms(spx_call *call) {
    size_t limit = spx_page_size(call, DEFAULT_PAGE_ITEMS);
    const char *page = spx_param(call, "page");
    SPX_TRY(call->problem.code);
    if (page && !spx_name_is_valid(page)) {
        return SPX_FAIL(&call->problem, INVALID_PARAMETER,
                        "'page' is not one that this server gave. Follow 'next' as it is.");
    }
    spx_buffer *out = &call->out;
    spx_put_object(out, NULL);
    spx_put_array(out, "rooms");
    spx_name last =
        spx_wind_rooms_list(&call->open_scene->wind_rooms, page ? page : "", limit, out);
    spx_end_array(out);
    if (*last.text) {
        spx_buffer_printf(out, ",\"next\":\"rooms?limit=%d&page=%s\"", (int)limit, last.text);
    } else {
        spx_put_string(out, "next", NULL);
    }
    spx_end_object(out);
    return SPX_OK;
}

spx_err spx_set_room(spx_call *call) {
    spx_wind_request wind_request = {SPX_PUT_ROOM, spx_call_param(call, "room"),
                                     .body = call->body};
    SPX_TRY(spx_change_wind(call, &wind_request));
    if (!wind_request.terms.is_dry_run && spx_change_has_created(call)) {
        call->status = 201;
    }
    return SPX_OK;
}

spx_err spx_delete_room(spx_call *call) {
    call->status = 204;
    return spx_change_wind(
        call, &(spx_wind_request){SPX_DELETE_ROOM, .room = spx_call_param(call, "room")});
}
