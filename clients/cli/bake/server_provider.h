/* A bake's provider that reads from the server. Every read names one revision. A scene that is made
 * again under the same name counts its revisions again, so its uid is checked too. */
#ifndef SPX_CLI_BAKE_SERVER_PROVIDER_H
#define SPX_CLI_BAKE_SERVER_PROVIDER_H

#include "assets/bakes/provider.h"
#include "bake/failure.h"
#include "command.h"

typedef struct cli_server_provider {
    const cli_call *call;
    cli_bake_failure *failure;

    /* Of the scene, once that has been fetched. */
    const char *uid;
    double revision;
} cli_server_provider;

/* It borrows its argument. */
spx_bake_provider cli_server_provider_of(cli_server_provider *server);

/* Fails unless the call's SCENE is there, and is still the one that was fetched, if any was. */
cli_status cli_server_provider_check(const cli_server_provider *server);

#endif
