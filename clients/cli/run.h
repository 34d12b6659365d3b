/* How a run of the program ends, and memory that lasts until it does.
 * A function that returns a failing cli_status has already told the user why. */
#ifndef SPX_CLI_RUN_H
#define SPX_CLI_RUN_H

#include "core/base/buffer.h"

/* X(name, meaning). The exit code is the place in this list. */
#define CLI_STATUS_MAP(X)                                                                 \
    X(OK, "Done.")                                                                        \
    X(FOUND, "A check found something: a level would change, or --strict met a warning.") \
    X(USAGE, "The command line or a variable is wrong.")                                  \
    X(REFUSED, "A file or a value was refused, or what it names is not there.")           \
    X(CONFLICT, "It conflicts with what is there, or the scene has moved on.")            \
    X(DENIED, "The token is missing, wrong, or of too low a role.")                       \
    X(UNREACHABLE, "No server answered, even after retries.")                             \
    X(FAILED, "The server failed, or a file could not be written.")

typedef enum cli_status {
#define X(name, meaning) CLI_##name,
    CLI_STATUS_MAP(X)
#undef X
} cli_status;

/* Returns from the calling function if `call` fails. */
#define CLI_TRY(call)                    \
    do {                                 \
        cli_status try_status_ = (call); \
        if (try_status_) {               \
            return try_status_;          \
        }                                \
    } while (0)

/* Running out of memory ends the run, as an interrupt would: no output is left half written. */
_Noreturn void cli_out_of_memory(void);

static inline void cli_need(bool has_memory) {
    if (!has_memory) {
        cli_out_of_memory();
    }
}

/* A buffer's text, if all of it was written. */
const char *cli_text_of(const spx_buffer *buffer);

/* These are never freed, so they are not for loops without a bound. cli_keep empties the buffer. */
char *cli_format(const char *format, ...) SPX_PRINTF(1);
char *cli_keep(spx_buffer *buffer);

/* Appends to a buffer. */
void cli_vprintf(spx_buffer *out, const char *format, va_list args) SPX_VPRINTF(2);

/* Random bits, which differ with each call and each run. */
uint64_t cli_random(void);

#endif
