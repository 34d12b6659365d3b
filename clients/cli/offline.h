/* Exports and previews of a source file. They run the code that the server does, on the same
 * parameters. Each is the `run` of a command whose SCENE is a file, and writes its FILE. */
#ifndef SPX_CLI_OFFLINE_H
#define SPX_CLI_OFFLINE_H

#include "command.h"

cli_status cli_offline_export(cli_call *call);
cli_status cli_offline_terrain(cli_call *call);
cli_status cli_offline_density(cli_call *call);
cli_status cli_offline_preview(cli_call *call);

#endif
