/* The table of commands, as help on a terminal and as man pages. */
#ifndef SPX_CLI_HELP_H
#define SPX_CLI_HELP_H

#include <stdio.h>

#include "command.h"

/* "spinifex bake SCENE FOLDER [OPTIONS]" */
const char *cli_usage_of(const cli_command *command);

/* Of the whole program, or with `noun` of the commands that start with that word. */
void cli_help_overview(FILE *stream, const char *noun);

void cli_help_command(FILE *stream, const cli_command *command);

/* Writes spinifex.1, and a page for each first word of a command, into the folder. */
cli_status cli_help_write_manual(const char *folder);

#endif
