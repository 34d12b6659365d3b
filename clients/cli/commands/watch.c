/* watch: follows a scene's Server-Sent Events, and resumes where it was when the link drops. */
#include <string.h>

#include "commands/wind.h"
#include "core/base/sse.h"
#include "platform/steady_clock.h"
#include "send.h"

#define RECONNECT_S 0.25

typedef struct watcher {
    const cli_call *call;
    double left;       /* messages still wanted */
    char last_id[128]; /* of the last event that was shown */
    bool has_heard;
    spx_sse_reader events;
    spx_buffer wind; /* the last shown, since each connection starts with it again */
} watcher;

static void show_message(const cJSON *message) {
    double revision = cli_number(message, "revision");
    if (cli_says(message, "type", "change")) {
        const char *author = cli_string(message, "author");
        cli_words dirty = cli_list(message, "dirty");
        cli_print("change %.0f: %s%s%s%s%s", revision, cli_string(message, "kind"),
                  *author ? " by " : "", author, *dirty.text ? " in " : "", dirty.text);
    } else if (cli_says(message, "type", "wind")) {
        spx_buffer words = {0};
        cli_wind_in_words(message, &words);
        CLI_EACH (event, cli_at(message, "events")) {
            spx_buffer_printf(&words, "; %s %s", cli_string(event, "type"),
                              cli_string(event, "id"));
        }
        cli_print("wind %.0f: %s", revision, cli_text_of(&words));
        spx_buffer_free(&words);
    } else if (cli_says(message, "type", "resync")) {
        cli_print("resync %.0f: following from this revision", revision);
    }
}

static void take_event(watcher *w) {
    const char *text = cli_text_of(&w->events.data);
    cJSON *message = cJSON_Parse(text);
    bool is_news = message && !cli_says(message, "type", "heartbeat");
    if (cli_says(message, "type", "wind")) {
        is_news = strcmp(text, cli_text_of(&w->wind)) != 0;
        spx_buffer_free(&w->wind);
        spx_buffer_add_text(&w->wind, text);
    }
    if (is_news && cli_has(w->call, "--json")) {
        cli_print_document(text);
    } else if (is_news) {
        show_message(message);
    }
    w->left -= is_news;
    w->has_heard |= message != NULL;
    cli_flush();
    cJSON_Delete(message);
    memcpy(w->last_id, w->events.id, sizeof w->last_id);
}

static bool take_line(void *user, const char *line) {
    watcher *w = user;
    if (spx_sse_read_line(&w->events, line, strlen(line))) {
        take_event(w);
    }
    cli_need(!w->events.data.failed);
    return w->left > 0;
}

static cli_status follow(watcher *w, const char *first_path) {
    spx_buffer path = {0};
    spx_buffer_add_text(&path, first_path);
    if (*w->last_id) {
        spx_buffer_add_text(&path, strchr(first_path, '?') ? "&after=" : "?after=");
        cli_http_escape(&path, w->last_id);
    }
    memcpy(w->events.id, w->last_id, sizeof w->events.id);
    cli_request request = {"GET",
                           cli_text_of(&path),
                           .accept = "text/event-stream",
                           .on_line = take_line,
                           .user = w,
                           .is_patient = w->has_heard && !cli_has(w->call, "--retries"),
                           .is_endless = true};
    cli_reply reply;
    cli_status status = cli_fetch(w->call, &request, &reply);
    if (!status && !w->has_heard && !cli_has(w->call, "--after")) {
        status = CLI_FAIL(UNREACHABLE, "%s gave no stream of events.", cli_http_address());
    }
    cli_reply_free(&reply);
    spx_buffer_free(&path);
    spx_buffer_free(&w->events.data);
    return status;
}

static cli_status watch(cli_call *call) {
    watcher w = {call, .left = cli_get_number(call, "--limit", INFINITY)};
    snprintf(w.last_id, sizeof w.last_id, "%s",
             cli_has(call, "--after") ? cli_get(call, "--after") : "");
    const char *path = cli_request_of(call).path;
    cli_status status = CLI_OK;
    while (w.left > 0 && !(status = follow(&w, path)) && w.left > 0) {
        cli_note("The stream ended. Reconnecting.");
        spx_sleep(RECONNECT_S);
    }
    spx_buffer_free(&w.wind);
    return status;
}

/* clang-format off */
const cli_command cli_watch_commands[] = {
    {"watch", "Print a scene's changes and wind as they happen",
     "It starts with the present wind and revision, and runs until it is interrupted or the scene "
     "is deleted. If the link drops, it reconnects, however long that takes, and misses no change. With --json, each message "
     "is one line.",
     "spinifex watch station --topics wind --json -n 1",
     CLI_OPTIONS(CLI_SCENE,
        CLI_OPTION("--topics", "changes|wind", CLI_WORDS, "?topics", "Only these."),
        CLI_IN_ROOM,
        CLI_OPTION("--after", "UID:REVISION", CLI_TEXT, NULL, "Start with the changes that followed this one."),
        CLI_LIMIT),
     .route = "GET scenes/{SCENE}/stream", .run = watch},
    {0},
};
/* clang-format on */
