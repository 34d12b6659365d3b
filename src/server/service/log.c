#include "server/service/log.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/base/text.h"

enum { MESSAGE_BYTES = 1536, LINE_BYTES = 4 * MESSAGE_BYTES + 64, PAGE_BYTES = 256 << 10 };

/* How long a reader that has stalled may delay the exit. */
enum { PATIENCE_S = 2 };

typedef struct page {
    size_t size;
    char text[PAGE_BYTES];
} page;

/* The writer empties one page, without the lock, while lines go on the other. */
static page pages[2];

static struct {
    pthread_t writer;
    int shown_levels; /* set before there are other threads */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    page *filling;
    uint64_t lost, lost_untold;
    bool is_stopping, has_stopped;
} the = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .filling = pages};

static size_t compose(char line[static LINE_BYTES], spx_log_level level, const char *event,
                      const char *text) {
    const unsigned char *message = (const unsigned char *)text;
    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t used = strftime(line, LINE_BYTES, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    used += (size_t)sprintf(line + used, ".%03ldZ %s %.16s ", now.tv_nsec / 1000000,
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

/* Also true if a write would fail at once. */
static bool has_room(int timeout_ms) {
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, timeout_ms) != 0;
}

/* Gives how many lines could not be written. */
static uint64_t write_out(const char *text, size_t size) {
    const char *end = text + size;
    while (text < end) {
        ssize_t taken = write(STDERR_FILENO, text, (size_t)(end - text));
        if (taken > 0) {
            text += taken;
        } else if (taken < 0 && (errno == EAGAIN || errno == EINTR)) {
            has_room(-1); /* whoever shares the descriptor has made it non-blocking */
        } else {
            break;
        }
    }
    uint64_t lost = 0;
    for (; text < end; text++) {
        lost += *text == '\n';
    }
    return lost;
}

static void tell_of_loss(uint64_t count) {
    char message[128], line[LINE_BYTES];
    snprintf(message, sizeof message,
             "%" PRIu64 " lines were lost, since standard error was not read in time", count);
    write_out(line, compose(line, SPX_LOG_ERROR, "log", message));
}

static void *write_pages(void *unused) {
    (void)unused;
    pthread_mutex_lock(&the.lock);
    while (the.filling->size || !the.is_stopping) {
        if (!the.filling->size) {
            pthread_cond_wait(&the.changed, &the.lock);
            continue;
        }
        page *full = the.filling;
        uint64_t untold = the.lost_untold;
        the.filling = full == pages ? pages + 1 : pages;
        the.lost_untold = 0;
        pthread_mutex_unlock(&the.lock);
        uint64_t lost = write_out(full->text, full->size);
        full->size = 0;
        if (untold) {
            tell_of_loss(untold);
        }
        pthread_mutex_lock(&the.lock);
        the.lost += lost;
    }
    the.has_stopped = true;
    pthread_cond_broadcast(&the.changed);
    pthread_mutex_unlock(&the.lock);
    return NULL;
}

spx_err spx_log_start(spx_log_level most, spx_problem *problem) {
    int failure = pthread_create(&the.writer, NULL, write_pages, NULL);
    if (failure) {
        return SPX_FAIL(problem, SYSTEM, "Cannot start a thread: %s.", strerror(failure));
    }
    the.shown_levels = (int)most + 1;
    return SPX_OK;
}

void spx_log_stop(void) {
    pthread_mutex_lock(&the.lock);
    the.is_stopping = true;
    pthread_cond_broadcast(&the.changed);
    for (bool is_stalled = false; !the.has_stopped && !is_stalled;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += PATIENCE_S;
        is_stalled = pthread_cond_timedwait(&the.changed, &the.lock, &until) && !has_room(0);
    }
    bool has_stopped = the.has_stopped;
    pthread_mutex_unlock(&the.lock);
    if (has_stopped) {
        pthread_join(the.writer, NULL);
    } else {
        pthread_detach(the.writer); /* it uses nothing that is ever freed */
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
    return (int)level < the.shown_levels;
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

    pthread_mutex_lock(&the.lock);
    page *p = the.filling;
    if (size <= sizeof p->text - p->size) {
        memcpy(p->text + p->size, line, size);
        p->size += size;
        pthread_cond_broadcast(&the.changed);
    } else {
        the.lost++;
        the.lost_untold++;
    }
    pthread_mutex_unlock(&the.lock);
}

uint64_t spx_log_lost_lines(void) {
    pthread_mutex_lock(&the.lock);
    uint64_t lost = the.lost;
    pthread_mutex_unlock(&the.lock);
    return lost;
}
