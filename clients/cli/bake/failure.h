/* The baker reports a failure in a spx_problem, and the command line by telling the user at once.
 * This carries the second kind through the baker, so that it is told only once. */
#ifndef SPX_CLI_BAKE_FAILURE_H
#define SPX_CLI_BAKE_FAILURE_H

#include "send.h"

/* Zeroed is none. */
typedef struct cli_bake_failure {
    spx_problem problem;
    cli_status told;
} cli_bake_failure;

/* For a callback of the baker to return. */
static inline spx_err cli_bake_err_of(cli_bake_failure *failure, cli_status status,
                                      spx_problem *problem) {
    if (!status) {
        return SPX_OK;
    }
    failure->told = status;
    return SPX_FAIL(problem, CANCELLED, "The bake was stopped.");
}

/* For what a call of the baker returned. */
static inline cli_status cli_bake_status_of(const cli_call *call, const cli_bake_failure *failure,
                                            spx_err err) {
    if (!err) {
        return CLI_OK;
    }
    return failure->told ? failure->told : cli_refuse_problem(call, &failure->problem, NULL);
}

#endif
