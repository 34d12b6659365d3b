#include "server/daemon/options.h"

#include <stdio.h>
#include <string.h>

#include "platform/host.h"
#include "platform/process.h"
#include "platform/threads.h"

/* Each option: its id, its name, what its value is called ("" if it takes none), and its help. */
/* clang-format off */
#define OPTIONS(X) \
    X(LISTEN, "--listen", "HOST:PORT", "where to listen (127.0.0.1:7470); port 0 picks a free one") \
    X(DATA, "--data", "DIR", "where scenes are kept (" SPX_DATA_FOLDER_IN_HELP ")") \
    X(BIOMES, "--biomes", "DIR", "a folder of NAME.json biomes, read again when they change") \
    X(DEMO, "--demo", "", "make a painted scene named demo, and say what to try") \
    X(THREADS, "--threads", "N", "threads that generate (one a core)") \
    X(CACHE_MB, "--cache-mb", "N", "memory for buffers and tiles (512)") \
    X(OPEN_SCENES, "--open-scenes", "N", "scenes kept open while nobody uses them (64)") \
    X(TOKEN_FILE, "--token-file", "FILE", "lines of \"ROLE TOKEN\", with roles read, wind and edit;\n" \
        "                      needed to listen off loopback") \
    X(ALLOW_ORIGIN, "--allow-origin", "URL", "let pages from this origin use the server; may be repeated") \
    X(ALLOW_HOST, "--allow-host", "NAME", "without tokens, answer to this name too; may be repeated") \
    X(PUBLIC_CACHE, "--public-cache", "", "let shared caches keep instance buffers") \
    X(LIMIT, "--limit", "NAME=VALUE", "lower a limit that /v1/health lists; may be repeated") \
    X(UNDO_DEPTH, "--undo-depth", "N", "steps that can be undone in a scene (10000)") \
    X(TIMEOUT, "--timeout", "SECONDS", "drop a request that stops arriving, or a reader that stalls (30)") \
    X(HEARTBEAT, "--heartbeat", "SECONDS", "between heartbeats on a stream (10)") \
    X(LOG_LEVEL, "--log-level", "LEVEL", "error, warn, info or debug, which adds a line a request (info)") \
    X(STOP_WITH_INPUT, "--stop-with-input", "", "stop when the pipe on standard input closes, and so with its owner") \
    X(BACKUP, "--backup", "DIR", "do not serve, but copy the data to this new folder, in use or not") \
    X(HELP, "--help", "", "show this") \
    X(VERSION, "--version", "", "show the version")
/* clang-format on */

#define AS_ID(id, name, value, help) id,
#define AS_WORD(id, name, value, help) " " name
#define AS_ROW(id, name, value, help) {name " " value, help, sizeof(value) > 1},

typedef enum option { OPTIONS(AS_ID) } option;

static const char *const option_names = &OPTIONS(AS_WORD)[1];

static const struct {
    const char *label, *help;
    bool takes_value;
} options[] = {OPTIONS(AS_ROW)};

void spx_options_print_usage(void) {
    puts("Usage: spinifexd [OPTION]...\nServes vegetation and wind for games over HTTP.\n");
    for (size_t i = 0; i < SPX_COUNT(options); i++) {
        printf("  %-19s %s\n", options[i].label, options[i].help);
    }
}

enum {
    DEFAULT_PORT = 7470,
    DEFAULT_CACHE_MB = 512,
    DEFAULT_OPEN_SCENES = 64,
    DEFAULT_HEARTBEAT_MS = 10000,
    MAX_THREADS = 1024
};

static double read_number(const char *name, const char *text, double min, double max,
                          spx_problem *problem) {
    double value;
    bool is_whole = min == floor(min);
    if (!spx_parse_number(text, strlen(text), &value) || value < min || value > max ||
        (is_whole && value != floor(value))) {
        spx_problem_set(problem, SPX_ERR_INVALID_PARAMETER,
                        "%s is '%.64s'. Give a %snumber from %g to %.0f.", name, text,
                        is_whole ? "whole " : "", min, max);
        return min;
    }
    return value;
}

static void read_listen(const char *text, spx_options *out, spx_problem *problem) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text) {
        spx_problem_set(
            problem, SPX_ERR_INVALID_PARAMETER,
            "--listen is '%.64s'. Give HOST:PORT, such as 127.0.0.1:7470 or [::1]:7470.", text);
        return;
    }
    int brackets = *text == '[' && colon[-1] == ']';
    snprintf(out->host, sizeof out->host, "%.*s", (int)(colon - text) - 2 * brackets,
             text + brackets);
    out->api.http.port =
        (int)read_number("The port of --listen", colon + 1, 0, UINT16_MAX, problem);
}

static void add_origin(char *origin, spx_options *out, spx_problem *problem) {
    const char *authority = strstr(origin, "://");
    char *path = authority ? strchr(authority + 3, '/') : NULL;
    if (!authority || !authority[3] || (path && path[1])) {
        spx_problem_set(
            problem, SPX_ERR_INVALID_PARAMETER,
            "--allow-origin is '%.100s'. Give a scheme and host, such as http://localhost:5173.",
            origin);
    } else if (path) {
        *path = '\0'; /* browsers send none */
    }
    if (!SPX_PUSH(&out->access.origins, origin)) {
        spx_no_memory(problem);
    }
}

/* Most limits are read where they apply. These few are handed to the part that keeps them. */
static void lower_limit(const char *setting, spx_options *out, spx_problem *problem) {
    spx_limit limit;
    if (spx_limit_lower(setting, &limit, problem)) {
        return;
    }
    if (limit == SPX_LIMIT_UNDO_DEPTH) {
        out->service.undo_depth = SPX_LIMIT(UNDO_DEPTH);
    } else if (limit == SPX_LIMIT_CONNECTIONS) {
        out->api.http.max_connections = (size_t)SPX_LIMIT(CONNECTIONS);
    } else if (limit == SPX_LIMIT_READER_STALL_S) {
        out->api.http.stall_timeout_ms = (uint64_t)SPX_LIMIT(READER_STALL_S) * 1000;
    }
}

static spx_log_level read_log_level(const char *text, spx_problem *problem) {
    int level = spx_words_find(SPX_LOG_LEVELS, text);
    if (level < 0) {
        spx_problem_set(problem, SPX_ERR_INVALID_PARAMETER, "--log-level is '%.64s'.%s", text,
                        spx_words_hint(SPX_LOG_LEVELS, text).text);
        return SPX_LOG_INFO;
    }
    return (spx_log_level)level;
}

static void apply(option which, const char *name, char *value, spx_options *out,
                  spx_problem *problem) {
    switch (which) {
    case LISTEN:
        read_listen(value, out, problem);
        break;
    case DATA:
        out->service.data_folder = value;
        break;
    case BIOMES:
        out->service.biome_folder = value;
        break;
    case THREADS:
        out->service.threads = (int)read_number(name, value, 1, MAX_THREADS, problem);
        break;
    case CACHE_MB:
        out->service.cache_bytes = (size_t)read_number(name, value, 0, 1 << 20, problem) << 20;
        break;
    case OPEN_SCENES:
        out->service.open_scenes = (size_t)read_number(name, value, 1, 1 << 20, problem);
        break;
    case TOKEN_FILE:
        out->token_file = value;
        break;
    case ALLOW_ORIGIN:
        add_origin(value, out, problem);
        break;
    case ALLOW_HOST:
        if (!SPX_PUSH(&out->access.hosts, value)) {
            spx_no_memory(problem);
        }
        break;
    case LIMIT:
        lower_limit(value, out, problem);
        break;
    case UNDO_DEPTH:
        out->service.undo_depth = (int64_t)read_number(name, value, 1, SPX_MAX_UNDO_DEPTH, problem);
        break;
    case TIMEOUT:
        out->api.http.stall_timeout_ms =
            (uint64_t)(read_number(name, value, 0.1, 3600, problem) * 1000);
        out->api.http.head_timeout_ms = out->api.http.stall_timeout_ms;
        break;
    case HEARTBEAT:
        out->api.heartbeat_ms = (uint64_t)(read_number(name, value, 0.05, 3600, problem) * 1000);
        break;
    case BACKUP:
        out->backup_folder = value;
        break;
    case LOG_LEVEL:
        out->log_level = read_log_level(value, problem);
        break;
    default:
        out->wants_demo |= which == DEMO;
        out->api.is_cache_public |= which == PUBLIC_CACHE;
        out->stops_with_input |= which == STOP_WITH_INPUT;
        out->wants_help |= which == HELP;
        out->wants_version |= which == VERSION;
    }
}

static int core_count(void) {
#if UV_VERSION_HEX >= 0x012c00
    return (int)SPX_MIN(uv_available_parallelism(), (unsigned)MAX_THREADS);
#else
    return (int)spx_clamp(spx_core_count(), 1, MAX_THREADS);
#endif
}

spx_err spx_options_read(int argc, char **argv, spx_options *out, spx_problem *problem) {
    *out = (spx_options){
        .host = "127.0.0.1",
        .log_level = SPX_LOG_INFO,
        .service = {spx_process_data_folder(), .threads = core_count(),
                    .cache_bytes = (size_t)DEFAULT_CACHE_MB << 20, .undo_depth = SPX_MAX_UNDO_DEPTH,
                    .open_scenes = DEFAULT_OPEN_SCENES},
        .api = {.http = spx_http_defaults(), .heartbeat_ms = DEFAULT_HEARTBEAT_MS},
    };
    out->api.http.port = DEFAULT_PORT;
    for (int i = 1; i < argc && !problem->code; i++) {
        char *equals = strchr(argv[i], '=');
        spx_name name = spx_name_of(strcmp(argv[i], "-h") == 0 ? "--help" : argv[i]);
        name.text[strcspn(name.text, "=")] = '\0';
        int which = spx_words_find(option_names, name.text);
        if (which < 0) {
            return SPX_FAIL(problem, UNKNOWN_PARAMETER, "Unknown option '%s'.%s", name.text,
                            spx_words_hint(option_names, name.text).text);
        }
        bool takes_value = options[which].takes_value;
        if (takes_value ? !equals && i + 1 == argc : equals != NULL) {
            return SPX_FAIL(problem, INVALID_PARAMETER, "%s %s value. See --help.", name.text,
                            takes_value ? "needs a" : "takes no");
        }
        apply((option)which, name.text, equals ? equals + 1 : argv[i += takes_value], out, problem);
    }
    out->api.http.host = out->host;
    out->api.http.spool_folder = out->service.data_folder;
    if (problem->code || out->wants_help || out->wants_version || out->backup_folder) {
        return problem->code;
    }
    if (!out->token_file && !spx_host_is_loopback(out->host)) {
        return SPX_FAIL(
            problem, INVALID_PARAMETER,
            "Other machines could reach %s, so it needs --token-file. Give a file with lines "
            "like \"edit SECRET\", or listen on 127.0.0.1.",
            out->host);
    }
    return out->token_file ? spx_access_read_tokens(&out->access, out->token_file, problem)
                           : SPX_OK;
}
