/* Asking before something is deleted. */
#ifndef SPX_CLI_CONFIRM_H
#define SPX_CLI_CONFIRM_H

#include "command.h"

#define CLI_YES CLI_OPTION("--yes", NULL, CLI_FLAG, NULL, "Do not ask first.", .letter = 'y')

/* Succeeds with --yes or --dry-run, or if a user at a terminal types the name. `consequence` is a
 * sentence. */
cli_status cli_confirm_deletion(const cli_call *call, const char *name, const char *consequence);

#endif
