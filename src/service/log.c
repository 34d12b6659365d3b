#include "service/log.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

enum { MESSAGE_BYTES = 1536 };

static bool is_silent;

void spx_log_silence(void) {
    is_silent = true;
}

void spx_log_line(const char *event, const char *format, ...) {
    if (is_silent) {
        return;
    }
    unsigned char message[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf((char *)message, sizeof message, format, args);
    va_end(args);

    char line[4 * MESSAGE_BYTES + 64];
    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t used = strftime(line, sizeof line, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    used += (size_t)sprintf(line + used, ".%03ldZ %.16s ", now.tv_nsec / 1000000, event);
    for (size_t i = 0, size = strlen((char *)message); i < size;) {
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
    fwrite(line, 1, used, stderr);
}
