/* spinifex: the command line of a Spinifex server. */
#include "advice.h"
#include "parse.h"
#include "platform/process.h"
#include "platform/terminal.h"
#include "send.h"

static cli_status run(cli_call *call) {
    const cli_command *command = call->command;
    if (cli_has(call, "--quiet")) {
        cli_be_quiet();
    }
    if (call->is_offline) {
        cli_advise_for_source_file();
    } else if (command->effect != CLI_LOCAL) {
        CLI_TRY(cli_connect(call));
    }
    return command->run ? command->run(call) : cli_send_plainly(call);
}

int main(int count, char **words) {
    spx_terminal_start();
    cli_call call;
    cli_status status = cli_parse(spx_process_arguments(words) + (count > 0), &call);
    status = status ? status : run(&call);
    spx_free(call.values.items);
    cli_http_close();
    cli_progress_end();
    cli_flush();
    return (int)status;
}
