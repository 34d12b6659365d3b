/* `object import`: a file's objects are placed, and with --prune those that it no longer lists are
 * deleted, as one step of undo. */
#ifndef SPX_CLI_OBJECTS_IMPORT_H
#define SPX_CLI_OBJECTS_IMPORT_H

#include "command.h"

cli_status cli_import_objects(cli_call *call);

#endif
