/* The wind, its events, and rooms. */
#include "commands/wind.h"

#include "parse.h"
#include "send.h"

const char *cli_wind_in_words(const cJSON *wind, spx_buffer *out) {
    spx_buffer_printf(out, "%g m/s towards %s, gustiness %g", cli_number(wind, "speed"),
                      cli_list(wind, "direction").text, cli_number(wind, "gustiness"));
    const cJSON *clock = cli_at(wind, "clock");
    if (clock && cli_number(clock, "rate") != 1) {
        spx_buffer_printf(out, ", at %g times its pace", cli_number(clock, "rate"));
    }
    return cli_text_of(out);
}

static void show_wind(const cli_call *call, const cJSON *wind) {
    (void)call;
    spx_buffer words = {0};
    cli_print("%s (wind revision %.0f)", cli_wind_in_words(wind, &words),
              cli_number(wind, "revision"));
    spx_buffer_free(&words);
    cli_table table = {"EVENT\tTYPE\tSTART\tDURATION\tPOSITION\tSTATE", .is_for_people = true};
    CLI_EACH (event, cli_at(wind, "events")) {
        cli_cell(&table, "%s", cli_string(event, "id"));
        cli_cell(&table, "%s", cli_string(event, "type"));
        cli_cell(&table, "%.1f", cli_number(event, "start"));
        cli_cell(&table, "%g s", cli_number(event, "duration"));
        cli_cell(&table, "%s", cli_list(event, "position").text);
        cli_cell(&table, "%s", cli_at(event, "cancelled") ? "cancelled" : "");
        cli_end_row(&table);
    }
    cli_end_table(&table);
}

static cli_status set_wind(cli_call *call) {
    if (cli_has(call, "--file")) {
        return cli_send_document(call, cli_get(call, "--file"));
    }
    return cli_body_option(call) ? cli_send_plainly(call)
                                 : cli_misuse(call, "Say what to change, such as --speed 12.");
}

static void show_change(const cli_call *call, const cJSON *wind) {
    spx_buffer words = {0};
    cli_show_edit(call, wind, "set the wind to %s", cli_wind_in_words(wind, &words));
    spx_buffer_free(&words);
}

static void show_event(const cli_call *call, const cJSON *event) {
    cli_show_edit(call, event, "started the %s %s, for %g s", cli_string(event, "type"),
                  cli_string(event, "id"), cli_number(event, "duration"));
}

static void show_samples(const cli_call *call, const cJSON *reply) {
    (void)call;
    cli_table table = {.headings = "VX\tVY\tVZ\tSPEED\tDUST"};
    CLI_EACH (sample, cli_at(reply, "samples")) {
        double speed_mps = 0;
        CLI_EACH (part, cli_at(sample, "velocity")) {
            cli_cell(&table, "%.3f", cli_number(part, NULL));
            speed_mps = hypot(speed_mps, cli_number(part, NULL));
        }
        cli_cell(&table, "%.3f", speed_mps);
        cli_cell(&table, "%.3f", cli_number(sample, "dust"));
        cli_end_row(&table);
    }
    cli_end_table(&table);
}

static void add_room(cli_table *table, const cJSON *room) {
    cli_cell(table, "%s", cli_string(room, "name"));
    cli_cell(table, "%.0f", cli_number(room, "revision"));
    cli_cell(table, "%.10g", cli_number(room, "ttl"));
}

static cli_status list_rooms(cli_call *call) {
    return cli_send_list(call, "rooms", "ROOM\tREVISION\tTTL", add_room);
}

/* clang-format off */
#define ROOM CLI_ARGUMENT("ROOM", CLI_NAME, NULL, "The room's name.")
#define NUMBER(name, value, wire, help) CLI_OPTION(name, value, CLI_NUMBERS, wire, help)
#define STARTS_IN NUMBER("--starts-in", "SECONDS", "/starts_in", "Wait this long first.")

const cli_command cli_wind_commands[] = {
    {"wind show", "Show the wind and its events", NULL,
     "spinifex wind show station",
     CLI_OPTIONS(CLI_SCENE, CLI_IN_ROOM),
     .route = "GET scenes/{SCENE}/wind", .show = show_wind},

    {"wind set", "Ease to another wind",
     "What is left out stays as it is. Wind has a revision of its own, and no undo.",
     "spinifex wind set station --direction -1,0.5 --speed 12 --transition 5",
     CLI_OPTIONS(CLI_SCENE, CLI_IN_ROOM,
        NUMBER("--direction", "X,Z", "/direction", "Where it blows to."),
        NUMBER("--speed", "M/S", "/speed", "Its speed at 10 m."),
        NUMBER("--gustiness", "N", "/gustiness", "From 0 to 1."),
        CLI_OPTION("--seed", "N", CLI_COUNT, "/seed", "The gusts' seed."),
        NUMBER("--transition", "SECONDS", "/transition", "How long the change takes; 3 by default."),
        STARTS_IN,
        NUMBER("--rate", "N", "/clock/rate", "The pace of the wind's clock: 0 pauses it, and 1 is real time."),
        CLI_OPTION("--file", "FILE", CLI_PATH, NULL, "Instead of the options above: a change in JSON, or a saved wind.")),
     .effect = CLI_EDITS_WIND, .route = "PUT scenes/{SCENE}/wind", .run = set_wind, .show = show_change},

    {"wind event", "Start a gust, a dust devil or a dust storm",
     "The type alone gives a good one, which crosses the scene with the wind.",
     "spinifex wind event station dust_storm\n"
     "spinifex wind event station gust --blast --position 10,-5 --strength 30",
     CLI_OPTIONS(CLI_SCENE,
        CLI_OPTION("TYPE", "gust|dust_devil|dust_storm", CLI_CHOICE, "/type", "What to start.", .is_required = true),
        CLI_IN_ROOM,
        NUMBER("--position", "X,Z", "/position", "Where it starts."),
        NUMBER("--direction", "X,Z", "/direction", "Where it travels to."),
        NUMBER("--speed", "M/S", "/speed", "How fast it travels."),
        NUMBER("--strength", "M/S", "/strength", "How hard it blows."),
        NUMBER("--radius", "METRES", "/radius", "Its radius, or the depth of a storm's front."),
        NUMBER("--height", "METRES", "/height", "Its height."),
        NUMBER("--dust", "N", "/dust", "From 0 to 1."),
        NUMBER("--duration", "SECONDS", "/duration", "How long it lasts."),
        NUMBER("--fade-in", "SECONDS", "/fade_in", "How long it takes to rise."),
        NUMBER("--fade-out", "SECONDS", "/fade_out", "How long it takes to die."),
        STARTS_IN,
        NUMBER("--start", "TIME", "/start", "Or start at this wind time."),
        CLI_OPTION("--blast", NULL, CLI_FLAG, "/blast", "A gust that blows outward from its middle."),
        CLI_OPTION("--clockwise", NULL, CLI_FLAG, "/clockwise", "A dust devil that turns clockwise.")),
     .effect = CLI_EDITS_WIND, .route = "POST scenes/{SCENE}/wind/events", .show = show_event},

    {"wind cancel", "Fade an event out", NULL,
     "id=$(spinifex wind event station dust_devil --json | jq -r .id)\n"
     "spinifex wind cancel station \"$id\"",
     CLI_OPTIONS(CLI_SCENE, CLI_ARGUMENT("EVENT", CLI_NAME, NULL, "The event's id."), CLI_IN_ROOM),
     .effect = CLI_EDITS_WIND, .route = "DELETE scenes/{SCENE}/wind/events/{EVENT}", .done = "cancelled the event {EVENT}"},

    {"wind sample", "Give the wind's velocity and dust at some points", NULL,
     "spinifex wind sample station 0,2,0 -40,10,25",
     CLI_OPTIONS(CLI_SCENE,
        CLI_ARGUMENT("X,Y,Z", CLI_POINTS, "/points", "The points.", .is_repeated = true),
        CLI_IN_ROOM,
        NUMBER("--time", "TIME", "/time", "At this wind time; now by default."),
        CLI_OPTION("--y-from", "ground|world", CLI_CHOICE, "/y_from", "What Y is measured from; the ground by default.")),
     .route = "POST scenes/{SCENE}/wind/sample", .show = show_samples},

    {"room create", "Give one match a wind of its own",
     "It starts as a copy of the scene's wind. Select it with --room.",
     "spinifex room create station match-17 --ttl 3600\n"
     "spinifex wind event station dust_storm --room match-17",
     CLI_OPTIONS(CLI_SCENE, ROOM, NUMBER("--ttl", "SECONDS", "/ttl", "It goes after this long unused.")),
     .effect = CLI_EDITS_WIND, .route = "PUT scenes/{SCENE}/rooms/{ROOM}", .done = "opened the room {ROOM}"},

    {"room list", "List a scene's rooms", NULL,
     "spinifex rooms station",
     CLI_OPTIONS(CLI_SCENE, CLI_LIMIT),
     .route = "GET scenes/{SCENE}/rooms", .run = list_rooms},

    {"room delete", "Delete a room", NULL,
     "spinifex room delete station match-17",
     CLI_OPTIONS(CLI_SCENE, ROOM),
     .effect = CLI_EDITS_WIND, .route = "DELETE scenes/{SCENE}/rooms/{ROOM}", .done = "deleted the room {ROOM}"},
    {0},
};
/* clang-format on */
