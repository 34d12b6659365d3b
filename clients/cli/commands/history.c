/* undo, redo and history. */
#include "send.h"

static void show_switch(const cli_call *call, const cJSON *reply) {
    cli_show_edit(call, reply, "%sne step %.0f", call->command->name[0] == 'u' ? "undo" : "redo",
                  cli_number(reply, "step"));
}

static void add_edit(cli_table *table, const cJSON *edit) {
    cli_cell(table, "%.0f", cli_number(edit, "revision"));
    cli_cell(table, "%s", cli_time(edit, "time").text);
    cli_cell(table, "%s", cli_string(edit, "author"));
    cli_cell(table, "%s", cli_string(edit, "kind"));
    cli_cell(table, "%s", cli_list(edit, "dirty").text);
    cli_cell(table, "%s", cli_string(edit, "group"));
    if (cli_says(edit, "kind", "undo") || cli_says(edit, "kind", "redo")) {
        cli_cell(table, "of step %.0f", cli_number(edit, "step"));
    } else {
        cli_cell(table, "%s", cli_is(edit, "undone") ? "undone" : "");
    }
}

static cli_status list_edits(cli_call *call) {
    return cli_send_list(call, "edits", "REVISION\tTIME\tAUTHOR\tKIND\tWHERE\tGROUP\tSTATE",
                         add_edit);
}

/* clang-format off */
static const cli_option step_options[] = {
    CLI_SCENE,
    CLI_OPTION("--revision", "N", CLI_COUNT, "/revision", "The step that made this revision, whoever's it is."),
    {0},
};

const cli_command cli_history_commands[] = {
    {"undo", "Undo your last step",
     "Every other step stays in force, even those made since. A step is one edit, or all of one "
     "author's under one --group, until that ends.",
     "spinifex undo station\n"
     "spinifex undo station --revision 3 --dry-run",
     step_options,
     .effect = CLI_EDITS, .route = "POST scenes/{SCENE}/undo", .show = show_switch},

    {"redo", "Redo the step that you last undid", NULL,
     "spinifex redo station",
     step_options,
     .effect = CLI_EDITS, .route = "POST scenes/{SCENE}/redo", .show = show_switch},

    {"history", "List a scene's edits, the newest first", NULL,
     "spinifex history station -n 10",
     CLI_OPTIONS(CLI_SCENE, CLI_OPTION("--author", "NAME", CLI_TEXT, "?author", "Only this author's."), CLI_LIMIT),
     .route = "GET scenes/{SCENE}/history", .run = list_edits},
    {0},
};
/* clang-format on */
