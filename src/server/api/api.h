/* The protocol of proto/openapi.json, served over HTTP. All of this header is for the loop's
 * thread. */
#ifndef SPX_API_API_H
#define SPX_API_API_H

#include "server/calls/dispatcher.h"

typedef struct spx_api spx_api;

/* Whether or not it succeeds, *out is to be stopped and freed. */
spx_err spx_api_start(uv_loop_t *loop, const spx_api_def *def, spx_api **out, spx_problem *problem);
int spx_api_port(const spx_api *api);

/* Takes no more requests, ends the streams and polls, and cancels long work. Edits in hand are
 * finished and answered. Free it once the loop has run out. Both take NULL. */
void spx_api_stop(spx_api *api);
void spx_api_free(spx_api *api);

#endif
