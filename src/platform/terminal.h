/* Standard input, output and error, and the terminal that they may lead to. */
#ifndef SPX_PLATFORM_TERMINAL_H
#define SPX_PLATFORM_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Whether the system's usual shells quote with '. */
#ifdef _WIN32
enum { SPX_SHELL_HAS_SINGLE_QUOTES = false };
#else
enum { SPX_SHELL_HAS_SINGLE_QUOTES = true };
#endif

/* For the start of main. From then on the three streams carry bytes unchanged, and a terminal shows
 * them as UTF-8. What must be seen before the process ends has to be flushed, on stderr too. */
void spx_terminal_start(void);

bool spx_is_terminal(FILE *stream);

/* 0 if it is not known. */
int spx_terminal_columns(FILE *stream);

/* Whether a write would return at once, if only to fail. */
bool spx_stderr_has_room(void);

/* Waits for room, and bypasses stdio and its lock. Gives how many bytes were written, which is less
 * than `size` only if standard error has failed. */
size_t spx_stderr_write(const char *text, size_t size);

#endif
