#include "platform/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/memory.h"

const spx_stop_signal spx_stop_signals[SPX_STOP_SIGNAL_COUNT] = {{SIGINT, "SIGINT"},
                                                                 {SIGTERM, "SIGTERM"}};

static const char *_Atomic path_to_remove;

void spx_signals_ignore_broken_pipes(void) {
    signal(SIGPIPE, SIG_IGN);
}

void spx_signals_ignore_file_size_limit(void) {
    signal(SIGXFSZ, SIG_IGN);
}

void spx_signals_end_if_output_is_unread(void) {
    if (errno == EPIPE) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
}

/* Not through libuv, which does not promise that its calls are safe in a signal handler. */
static void remove_file(void) {
    const char *path = path_to_remove;
    if (path) {
        unlink(path);
    }
}

static void on_signal(int number) {
    remove_file();
    signal(number, SIG_DFL);
    raise(number);
}

void spx_remove_at_exit(const char *path) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    static bool has_handlers;
    path_to_remove = path;
    if (has_handlers || !path) {
        return;
    }
    has_handlers = true;
    atexit(remove_file);
    for (size_t i = 0; i < SPX_COUNT(endings); i++) {
        if (signal(endings[i], on_signal) == SIG_IGN) { /* as under nohup */
            signal(endings[i], SIG_IGN);
        }
    }
}
