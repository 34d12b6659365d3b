/* All that is printed. Results go to standard output, and all else to standard error.
 * Whatever these are given is made safe, so text from a server or a file cannot move the cursor,
 * forge a line or reorder one. */
#ifndef SPX_CLI_TERMINAL_H
#define SPX_CLI_TERMINAL_H

#include "run.h"

/* Turns off cli_tell, cli_note and progress bars. */
void cli_be_quiet(void);

/* Each prints one line. */
void cli_print(const char *format, ...) SPX_PRINTF(1); /* what was asked for */
void cli_tell(const char *format, ...) SPX_PRINTF(1);  /* what was done */
void cli_note(const char *format, ...) SPX_PRINTF(1);  /* what is going on */
void cli_warn(const char *format, ...) SPX_PRINTF(1);
void cli_error(const char *format, ...) SPX_PRINTF(1);

/* A macro, so that static analysis sees that the result is not CLI_OK. */
#define CLI_FAIL(status, ...) (cli_error(__VA_ARGS__), CLI_##status)

/* The bytes as they are, but for control characters when it goes to a terminal. */
void cli_print_json(const char *json);

/* The same, ending its line. */
void cli_print_document(const char *json);

/* Ends the run if standard output cannot be written. */
void cli_flush(void);

/* Draws a bar on a terminal, until the next thing is printed. A total of 0 is an unknown one. */
void cli_progress(const char *label, double done, double total, bool is_bytes);
void cli_progress_end(void);

typedef struct cli_words {
    char text[128];
} cli_words;

cli_words cli_size(double bytes);                  /* "1.5 MB" */
cli_words cli_count(double count, const char *of); /* "1 bin", "12,000 bins" */

/* Names for a message, which gives only the first few. */
typedef struct cli_names {
    const char *first; /* with commas between */
    double count;
} cli_names;

void cli_names_add(cli_names *names, const char *name);
const char *cli_names_text(const cli_names *names); /* "hut, fire and 3 more" */

/* Columns under headings for a person. For a pipe, unless `is_for_people`, each row is printed at
 * once, with tabs between its cells and no headings. */
typedef struct cli_table {
    const char *headings; /* with tabs between */
    bool is_for_people;
    spx_buffer rows;
    size_t column;
} cli_table;

void cli_cell(cli_table *table, const char *format, ...) SPX_PRINTF(2);
void cli_end_row(cli_table *table);
void cli_end_table(cli_table *table);

#endif
