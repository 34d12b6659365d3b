/* Reading and changing a biome or a model so that nobody's save is overwritten unseen.
 * A read or a save remembers the hash, and a change is sent on the condition that the library still
 * has that. A file that lacks a change is refused even after the change was read. Each function is
 * the `run` of a command that has the argument BIOME or MODEL. */
#ifndef SPX_CLI_LIBRARY_H
#define SPX_CLI_LIBRARY_H

#include "command.h"

cli_status cli_library_show(cli_call *call);     /* prints it */
cli_status cli_library_download(cli_call *call); /* writes it to FILE */
cli_status cli_library_put(cli_call *call);
cli_status cli_library_delete(cli_call *call);
cli_status cli_library_list_versions(cli_call *call);
cli_status cli_library_restore(cli_call *call);

#endif
