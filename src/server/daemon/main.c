/* spinifexd, the vegetation and wind server. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/process.h"
#include "platform/signals.h"
#include "platform/terminal.h"
#include "server/daemon/demo.h"
#include "server/daemon/descriptors.h"
#include "server/daemon/embedded.h"
#include "server/daemon/options.h"
#include "server/service/log.h"
#include "server/store/backup.h"

enum { EXIT_USAGE = 2 };

typedef struct daemon_state {
    spx_api *api;
    uv_signal_t signals[SPX_STOP_SIGNAL_COUNT];
    uv_pipe_t input; /* open only with --stop-with-input */
} daemon_state;

/* A second signal finds no handler and ends the process at once, which loses nothing either. */
static void stop(daemon_state *d) {
    spx_api_stop(d->api);
    for (size_t i = 0; i < SPX_COUNT(d->signals); i++) {
        uv_close((uv_handle_t *)&d->signals[i], NULL);
    }
    uv_close((uv_handle_t *)&d->input, NULL);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    daemon_state *d = handle->data;
    spx_log_line(SPX_LOG_INFO, "stop", "on %s", spx_stop_signals[handle - d->signals].name);
    stop(d);
}

static void discard_input(uv_handle_t *handle, size_t wanted, uv_buf_t *out) {
    (void)handle, (void)wanted;
    static char bytes[256];
    *out = uv_buf_init(bytes, sizeof bytes);
}

static void on_input(uv_stream_t *input, ssize_t size, const uv_buf_t *bytes) {
    (void)bytes;
    if (size < 0) {
        spx_log_line(SPX_LOG_INFO, "stop", "on the end of its input");
        stop(input->data);
    }
}

static spx_err watch_input(daemon_state *d, spx_problem *problem) {
    d->input.data = d;
    if (uv_guess_handle(0) != UV_NAMED_PIPE || uv_pipe_open(&d->input, 0) ||
        uv_read_start((uv_stream_t *)&d->input, discard_input, on_input)) {
        return SPX_FAIL(problem, SYSTEM, "--stop-with-input needs a pipe on standard input.");
    }
    return SPX_OK;
}

static void suggest_for_demo(const char *url) {
    bool has_editor = spx_web_files[0].name != NULL;
    printf("\nOpen  %s/%s\n", url, has_editor ? "" : "v1/scenes/" SPX_DEMO_SCENE "/preview.png");
    if (SPX_SHELL_HAS_SINGLE_QUOTES) {
        printf("Try   curl %s/v1/scenes/" SPX_DEMO_SCENE "/paint -d '{\"layer\": \"creek\", "
               "\"stroke\": {\"points\": [[40,6],[170,110]], \"radius\": 24}}'\n",
               url);
    } else {
        printf("Try   spinifex paint " SPX_DEMO_SCENE
               " --layer creek --stroke \"40,6\" \"170,110\" "
               "--radius 24 --url %s\n",
               url);
    }
    printf("      and %s. Ctrl+C stops the server.\n",
           has_editor ? "watch it grow" : "reload the picture");
}

static void announce(const spx_options *options, int port) {
    char url[320];
    bool is_v6 = strchr(options->host, ':') != NULL;
    snprintf(url, sizeof url, "http://%s%s%s:%d", is_v6 ? "[" : "", options->host, is_v6 ? "]" : "",
             port);
    printf("listening on %s\n", url);
    if (options->wants_demo) {
        suggest_for_demo(url);
    }
    fflush(stdout);
}

static spx_err serve(spx_options *options, spx_problem *problem) {
    uv_loop_t loop;
    int failure = uv_loop_init(&loop);
    if (failure) {
        return SPX_FAIL(problem, SYSTEM, "Cannot start the event loop: %s.", uv_strerror(failure));
    }
    daemon_state d = {0};
    for (size_t i = 0; i < SPX_COUNT(d.signals); i++) {
        uv_signal_init(&loop, &d.signals[i]);
        d.signals[i].data = &d;
        uv_signal_start(&d.signals[i], on_signal, spx_stop_signals[i].number);
    }
    uv_pipe_init(&loop, &d.input, false);
    if (spx_api_start(&loop, &options->api, &d.api, problem) ||
        (options->stops_with_input && watch_input(&d, problem)) ||
        (options->wants_demo && spx_demo_make(options->api.service, problem))) {
        stop(&d);
    } else {
        announce(options, spx_api_port(d.api));
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    spx_api_free(d.api);
    uv_loop_close(&loop);
    return problem->code;
}

static void prepare_process(void) {
    spx_process_fill_standard_descriptors();
    spx_signals_ignore_broken_pipes();
    spx_signals_ignore_file_size_limit(); /* which is then reported as a full disk */
}

static void report_omission(const spx_problem *why) {
    fprintf(stderr, "spinifexd: Not copied: %s\n", why->detail);
    fflush(stderr);
}

static bool back_up(const spx_options *options, spx_problem *problem) {
    prepare_process();
    spx_backup backup = {options->service.data_folder, options->backup_folder,
                         .on_omission = report_omission};
    if (spx_backup_run(&backup, problem)) {
        return false;
    }
    printf("copied %zu scene%s to %s\n", backup.scenes_copied, backup.scenes_copied == 1 ? "" : "s",
           backup.copy_folder);
    return backup.omissions == 0;
}

static spx_err run(spx_options *options, spx_problem *problem) {
    prepare_process();
    spx_process_keep_freed_memory(); /* each block that is grown takes and frees a few megabytes */
    options->service.shipped_biomes = spx_shipped_biomes;
    options->api.openapi = spx_openapi;
    options->api.web_files = spx_web_files;
    options->api.access = &options->access;
    SPX_TRY(spx_log_start(options->log_level, problem));
    spx_descriptors_share(options);
    if (spx_service_open(&options->service, &options->api.service, problem) == SPX_OK) {
        serve(options, problem);
        spx_service_close(options->api.service);
    }
    spx_log_stop();
    return problem->code;
}

int main(int argc, char **argv) {
    spx_terminal_start();
    spx_options options;
    spx_problem problem = {0};
    int status = EXIT_SUCCESS;
    if (spx_options_read(argc, spx_process_arguments(argv), &options, &problem)) {
        status = EXIT_USAGE;
    } else if (options.wants_help) {
        spx_options_print_usage();
    } else if (options.wants_version) {
        puts("spinifexd " SPX_VERSION);
    } else if (options.backup_folder) {
        status = back_up(&options, &problem) ? EXIT_SUCCESS : EXIT_FAILURE;
    } else if (run(&options, &problem)) {
        status = EXIT_FAILURE;
    }
    if (problem.code) {
        fprintf(stderr, "spinifexd: %s\n", problem.detail);
    }
    spx_access_free(&options.access);
    return status;
}
