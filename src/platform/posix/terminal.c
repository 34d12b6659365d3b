#include "platform/terminal.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

void spx_terminal_start(void) {
}

bool spx_is_terminal(FILE *stream) {
    return uv_guess_handle(fileno(stream)) == UV_TTY;
}

int spx_terminal_columns(FILE *stream) {
    struct winsize window = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &window);
    return window.ws_col;
}

static bool wait_for_room(int timeout_ms) {
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, timeout_ms) != 0;
}

bool spx_stderr_has_room(void) {
    return wait_for_room(0);
}

size_t spx_stderr_write(const char *text, size_t size) {
    size_t written = 0;
    while (written < size) {
        ssize_t taken = write(STDERR_FILENO, text + written, size - written);
        if (taken > 0) {
            written += (size_t)taken;
        } else if (taken < 0 && (errno == EAGAIN || errno == EINTR)) {
            wait_for_room(-1); /* whoever shares the descriptor has made it non-blocking */
        } else {
            break;
        }
    }
    return written;
}
