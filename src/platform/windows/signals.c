#include "platform/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <uv.h>

#include "platform/files.h"

/* libuv has the console's events stand for these. After the last, Windows allows about 5 s. */
const spx_stop_signal spx_stop_signals[SPX_STOP_SIGNAL_COUNT] = {
    {SIGINT, "Ctrl+C"}, {SIGBREAK, "Ctrl+Break"}, {SIGHUP, "the closing of its console"}};

static const char *_Atomic path_to_remove;

/* Such writes only ever fail here. */
void spx_signals_ignore_broken_pipes(void) {
}

void spx_signals_ignore_file_size_limit(void) {
}

/* The C library reports it as EINVAL, but a pipe fails in no other way. */
void spx_signals_end_if_output_is_unread(void) {
    enum { EXIT_AS_BY_SIGPIPE = 141 };
    if (GetFileType(GetStdHandle(STD_OUTPUT_HANDLE)) == FILE_TYPE_PIPE) {
        exit(EXIT_AS_BY_SIGPIPE);
    }
}

static void remove_file(void) {
    const char *path = path_to_remove;
    if (path) {
        spx_fs_remove(path);
    }
}

/* On a thread of its own. The next handler ends the process. */
static BOOL WINAPI on_console_event(DWORD event) {
    (void)event;
    remove_file();
    return FALSE;
}

void spx_remove_at_exit(const char *path) {
    static bool has_handlers;
    path_to_remove = path;
    if (path && !has_handlers) {
        has_handlers = true;
        atexit(remove_file);
        SetConsoleCtrlHandler(on_console_event, TRUE);
    }
}
