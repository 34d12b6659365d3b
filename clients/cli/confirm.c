#include "confirm.h"

#include <stdio.h>
#include <string.h>

#include "parse.h"
#include "platform/terminal.h"

cli_status cli_confirm_deletion(const cli_call *call, const char *name, const char *consequence) {
    if (cli_has(call, "--yes") || cli_has(call, "--dry-run")) {
        return CLI_OK;
    }
    if (!spx_is_terminal(stdin)) {
        return cli_misuse(call, "%s Add --yes to do it.", consequence);
    }
    char answer[128] = "";
    fprintf(stderr, "%s Type '%s' to delete it: ", consequence, name);
    fflush(stderr);
    bool has_answer = fgets(answer, sizeof answer, stdin) != NULL;
    answer[strcspn(answer, "\r\n")] = '\0';
    return has_answer && strcmp(answer, name) == 0
               ? CLI_OK
               : CLI_FAIL(USAGE, "That is not its name, so nothing was deleted.");
}
