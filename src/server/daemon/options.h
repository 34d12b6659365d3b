/* spinifexd's command line. */
#ifndef SPX_DAEMON_OPTIONS_H
#define SPX_DAEMON_OPTIONS_H

#include "server/api/api.h"
#include "server/service/log.h"

/* Its strings are borrowed from the arguments. */
typedef struct spx_options {
    char host[256];
    spx_service_def service;
    spx_api_def api; /* without its service, access and document */
    spx_access access;
    const char *token_file;
    const char *backup_folder; /* or NULL to serve */
    spx_log_level log_level;
    bool stops_with_input, wants_demo, wants_help, wants_version;
} spx_options;

void spx_options_print_usage(void);

/* Also reads the token file. Free `access` whether or not it succeeds. */
spx_err spx_options_read(int argc, char **argv, spx_options *out, spx_problem *problem);

#endif
