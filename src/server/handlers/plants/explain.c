/* GET S/explain. */
#include "core/base/json_write.h"
#include "core/world/explanation.h"
#include "server/calls/query.h"
#include "server/handlers/plants/handlers.h"

spx_err spx_get_explain(spx_call *call) {
    spx_point at;
    if (!spx_param_point(call, "at", &at)) {
        spx_problem_set(&call->problem, SPX_ERR_INVALID_PARAMETER,
                        "'at' is required. Add ?at=x,z in metres.");
        return call->problem.code;
    }
    spx_call_begin_document(call, call->snapshot);
    SPX_TRY(spx_explanation_write(&call->snapshot->world, spx_call_job_options(call, 0), at,
                                  &call->out));
    spx_end_object(&call->out);
    return SPX_OK;
}
