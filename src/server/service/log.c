#include "server/service/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "platform/date.h"
#include "platform/libuv.h"
#include "platform/terminal.h"

enum { MESSAGE_BYTES = 1536, LINE_BYTES = 4 * MESSAGE_BYTES + 64, PAGE_BYTES = 256 << 10 };

/* How long a reader that has stalled may delay the exit. */
static const uint64_t PATIENCE_NS = 2000000000;

typedef struct page {
    size_t size;
    char text[PAGE_BYTES];
} page;

/* The writer empties one page, without the lock, while lines go on the other. */
static page pages[2];

static struct {
    uv_thread_t writer;
    int shown_levels; /* set before there are other threads */

    uv_mutex_t lock; /* for the rest */
    uv_cond_t changed;
    page *filling;
    uint64_t lost, lost_unreported;
    bool is_stopping, has_stopped;
} state = {.filling = pages};

static size_t compose(char line[static LINE_BYTES], spx_log_level level, const char *event,
                      const char *text) {
    const unsigned char *message = (const unsigned char *)text;
    int64_t now_ms = (int64_t)(spx_date_s() * 1000);
    struct tm utc = {0};
    spx_date_in_utc((time_t)(now_ms / 1000), &utc);
    size_t used = strftime(line, LINE_BYTES, "%Y-%m-%dT%H:%M:%S", &utc);
    used += (size_t)sprintf(line + used, ".%03dZ %s %.16s ", (int)(now_ms % 1000),
                            spx_words_at(SPX_LOG_LEVELS, (int)level).text, event);
    for (size_t i = 0, size = strlen(text); i < size;) {
        size_t length = spx_utf8_length(message + i, size - i);
        bool is_control = message[i] < ' ' || message[i] == 0x7f ||
                          (length == 2 && message[i] == 0xc2 && message[i + 1] < 0xa0);
        if (!length || is_control) {
            used += (size_t)sprintf(line + used, "\\x%02x", message[i++]);
            continue;
        }
        memcpy(line + used, message + i, length);
        used += length;
        i += length;
    }
    line[used++] = '\n';
    return used;
}

/* ---- The writer ---- */

/* Gives how many lines could not be written. */
static uint64_t write_out(const char *text, size_t size) {
    uint64_t lost = 0;
    for (size_t i = spx_stderr_write(text, size); i < size; i++) {
        lost += text[i] == '\n';
    }
    return lost;
}

static void report_loss(uint64_t count) {
    char message[128], line[LINE_BYTES];
    snprintf(message, sizeof message,
             "%" PRIu64 " lines were lost, since standard error was not read in time", count);
    write_out(line, compose(line, SPX_LOG_ERROR, "log", message));
}

static void write_pages(void *unused) {
    (void)unused;
    uv_mutex_lock(&state.lock);
    while (state.filling->size || !state.is_stopping) {
        if (!state.filling->size) {
            uv_cond_wait(&state.changed, &state.lock);
            continue;
        }
        page *full = state.filling;
        uint64_t unreported = state.lost_unreported;
        state.filling = full == pages ? pages + 1 : pages;
        state.lost_unreported = 0;
        uv_mutex_unlock(&state.lock);
        uint64_t lost = write_out(full->text, full->size);
        full->size = 0;
        if (unreported) {
            report_loss(unreported);
        }
        uv_mutex_lock(&state.lock);
        state.lost += lost;
    }
    state.has_stopped = true;
    uv_cond_broadcast(&state.changed);
    uv_mutex_unlock(&state.lock);
}

spx_err spx_log_start(spx_log_level most, spx_problem *problem) {
    uv_mutex_init(&state.lock);
    uv_cond_init(&state.changed);
    int failure = uv_thread_create(&state.writer, write_pages, NULL);
    if (failure) {
        return SPX_FAIL(problem, SYSTEM, "Cannot start a thread: %s.", uv_strerror(failure));
    }
    state.shown_levels = (int)most + 1;
    return SPX_OK;
}

void spx_log_stop(void) {
    uv_mutex_lock(&state.lock);
    state.is_stopping = true;
    uv_cond_broadcast(&state.changed);
    for (bool is_stalled = false; !state.has_stopped && !is_stalled;) {
        is_stalled =
            uv_cond_timedwait(&state.changed, &state.lock, PATIENCE_NS) && !spx_stderr_has_room();
    }
    bool has_stopped = state.has_stopped;
    uv_mutex_unlock(&state.lock);
    if (has_stopped) { /* else it is left running: it uses nothing that is ever freed */
        uv_thread_join(&state.writer);
    }
}

/* ---- Any thread ---- */

/* No query is logged, but a mistyped URL can put a token in the path, or in a value that a problem
 * quotes. Where the token ends cannot be told, so all that follows goes. */
static void hide_token(char *message) {
    static const char name[] = "access_token";
    for (char *at = message; (at = strstr(at, name));) {
        at += strlen(name);
        if (*at == '=' || *at == '%') {
            snprintf(at, strlen(at) + 1, "=...");
        }
    }
}

bool spx_log_shows(spx_log_level level) {
    return (int)level < state.shown_levels;
}

void spx_log_line(spx_log_level level, const char *event, const char *format, ...) {
    if (!spx_log_shows(level)) {
        return;
    }
    char message[MESSAGE_BYTES], line[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    hide_token(message);
    size_t size = compose(line, level, event, message);

    uv_mutex_lock(&state.lock);
    page *p = state.filling;
    if (size <= sizeof p->text - p->size) {
        memcpy(p->text + p->size, line, size);
        p->size += size;
        uv_cond_broadcast(&state.changed);
    } else {
        state.lost++;
        state.lost_unreported++;
    }
    uv_mutex_unlock(&state.lock);
}

uint64_t spx_log_lost_lines(void) {
    uv_mutex_lock(&state.lock);
    uint64_t lost = state.lost;
    uv_mutex_unlock(&state.lock);
    return lost;
}
