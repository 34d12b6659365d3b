/* Deleted scenes. */
#include "confirm.h"
#include "send.h"

static void add_scene(cli_table *table, const cJSON *scene) {
    cli_cell(table, "%s", cli_string(scene, "uid"));
    cli_cell(table, "%s", cli_string(scene, "name"));
    cli_cell(table, "%s", cli_time(scene, "deleted").text);
    cli_cell(table, "%s", cli_time(scene, "expires").text);
    cli_cell(table, "%.0f", cli_number(scene, "bytes"));
}

static cli_status list_trash(cli_call *call) {
    return cli_send_list(call, "scenes", "UID\tSCENE\tDELETED\tEXPIRES\tBYTES", add_scene);
}

/* Turns a name into the uid of the one deleted scene that had it. */
static cli_status find_uid(cli_call *call) {
    const char *wanted = cli_get(call, "DELETED"), *uid = NULL;
    cli_names namesakes = {0};
    bool is_uid = false;
    cli_pages pages = cli_pages_from("trash");
    while (cli_pages_next(call, &pages)) {
        CLI_EACH (scene, cli_at(pages.page.json, "scenes")) {
            is_uid |= cli_says(scene, "uid", wanted);
            if (cli_says(scene, "name", wanted)) {
                uid = cli_format("%s", cli_string(scene, "uid"));
                cli_names_add(&namesakes,
                              cli_format("%s (deleted %s)", uid, cli_time(scene, "deleted").text));
            }
        }
    }
    CLI_TRY(cli_pages_end(&pages));
    if (is_uid || !uid) {
        return CLI_OK; /* the server refuses what is neither */
    }
    if (namesakes.count > 1) {
        return CLI_FAIL(CONFLICT, "The trash has %s called '%s'. Give the uid of one: %s.",
                        cli_count(namesakes.count, "scene").text, wanted,
                        cli_names_text(&namesakes));
    }
    cli_set(call, "DELETED", uid);
    return CLI_OK;
}

static cli_status restore_scene(cli_call *call) {
    CLI_TRY(find_uid(call));
    return cli_send_plainly(call);
}

static void show_restored(const cli_call *call, const cJSON *reply) {
    cli_show_edit(call, reply, "restored the scene %s", cli_string(reply, "name"));
}

static cli_status delete_scene(cli_call *call) {
    CLI_TRY(cli_confirm_deletion(call, cli_get(call, "DELETED"), "This cannot be undone."));
    CLI_TRY(find_uid(call));
    return cli_send_plainly(call);
}

/* clang-format off */
#define DELETED CLI_ARGUMENT("DELETED", CLI_NAME, NULL, "The scene's uid, or its name if no other in the trash has that.")

const cli_command cli_trash_commands[] = {
    {"trash list", "List the deleted scenes, the newest first",
     "Each is kept for 30 days.",
     "spinifex trash list",
     .route = "GET trash", .run = list_trash},

    {"trash restore", "Bring back a deleted scene, with its history", NULL,
     "spinifex trash restore first --name second",
     CLI_OPTIONS(DELETED, CLI_OPTION("--name", "NAME", CLI_NAME, "/name", "Give it this name, as when its own has been taken.")),
     .effect = CLI_EDITS_LIBRARY, .route = "POST trash/{DELETED}/restore", .run = restore_scene, .show = show_restored},

    {"trash delete", "Delete a scene from the trash, for good", NULL,
     "spinifex scene delete second --yes\n"
     "spinifex trash delete second --yes",
     CLI_OPTIONS(DELETED, CLI_YES),
     .effect = CLI_EDITS_LIBRARY, .route = "DELETE trash/{DELETED}", .run = delete_scene, .done = "deleted {DELETED} for good"},
    {0},
};
/* clang-format on */
