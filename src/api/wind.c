/* The wind document, and the clock that it runs by. */
#include "api/change.h"
#include "api/handlers.h"
#include "base/json_write.h"

spx_err spx_get_wind(spx_call *call) {
    spx_level_state state = spx_level_now(call->level);
    spx_put_object(&call->out, NULL);
    spx_wind_write(&state.wind, &call->out);
    spx_end_object(&call->out);
    return SPX_OK;
}

spx_err spx_set_wind(spx_call *call) {
    spx_order order = {.kind = "wind", .wind = call->body};
    SPX_TRY(spx_change_read(call, &order));
    return spx_change_submit(call, &order);
}

spx_err spx_get_time(spx_call *call) {
    spx_put_object(&call->out, NULL);
    spx_put_number(&call->out, "time", spx_clock_now(spx_call_commons(call)->clock));
    spx_end_object(&call->out);
    return SPX_OK;
}
