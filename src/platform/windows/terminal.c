#include "platform/terminal.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <uv.h>

static HANDLE handle_of(FILE *stream) {
    return uv_get_osfhandle(_fileno(stream));
}

bool spx_is_terminal(FILE *stream) {
    return uv_guess_handle(_fileno(stream)) == UV_TTY;
}

int spx_terminal_columns(FILE *stream) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(handle_of(stream), &screen)
               ? screen.srWindow.Right - screen.srWindow.Left + 1
               : 0;
}

/* ---- The console's settings, which outlast the process unless it puts them back ---- */

static struct {
    UINT code_page;
    DWORD mode;
} before;

static void restore_console(void) {
    SetConsoleOutputCP(before.code_page);
    SetConsoleMode(handle_of(stderr), before.mode);
}

static void flush_and_restore_console(void) {
    fflush(NULL);
    restore_console();
}

static BOOL WINAPI on_console_event(DWORD event) {
    (void)event;
    restore_console();
    return FALSE;
}

/* Progress bars, on standard error, use an escape sequence. */
static void set_up_console(void) {
    before.code_page = GetConsoleOutputCP();
    GetConsoleMode(handle_of(stderr), &before.mode);
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleMode(handle_of(stderr), before.mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    atexit(flush_and_restore_console);
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void spx_terminal_start(void) {
    /* A console's input stays text, so that Ctrl+Z ends it. */
    if (!spx_is_terminal(stdin)) {
        _setmode(_fileno(stdin), _O_BINARY);
    }
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* Without a buffer, printf would write a byte at a time, and so split characters. */
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    setvbuf(stderr, NULL, _IOFBF, 1 << 16);
    if (spx_is_terminal(stdout) || spx_is_terminal(stderr)) {
        set_up_console();
    }
}

/* ---- The log's writes ---- */

/* Windows cannot be asked whether a write would wait, only seen to be waiting in one. */
static _Atomic bool is_writing;

bool spx_stderr_has_room(void) {
    return !is_writing;
}

size_t spx_stderr_write(const char *text, size_t size) {
    size_t written = 0;
    DWORD taken;
    is_writing = true;
    while (written < size &&
           WriteFile(handle_of(stderr), text + written, (DWORD)(size - written), &taken, NULL) &&
           taken > 0) {
        written += taken;
    }
    is_writing = false;
    return written;
}
