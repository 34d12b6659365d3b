#include "terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/exact.h"
#include "core/base/text.h"
#include "platform/process.h"
#include "platform/signals.h"
#include "platform/steady_clock.h"
#include "platform/terminal.h"
#include "platform/whole_file.h"

#define REDRAW_S 0.1
enum { BAR_CELLS = 24, MAX_COLUMNS = 12, NAMES_SHOWN = 20 };

static bool is_quiet, has_bar;

void cli_be_quiet(void) {
    is_quiet = true;
}

static bool prints_to_terminal(void) {
    static int answer = -1;
    answer = answer < 0 ? spx_is_terminal(stdout) : answer;
    return answer;
}

/* Control characters, line separators, and the marks that reorder text. */
static bool is_unsafe(uint32_t point) {
    return point < 0x20 || (point >= 0x7f && point < 0xa0) ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

/* Escapes as JSON does, so that a document stays the same document. */
static void add_safely(spx_buffer *out, const char *text, const char *allowed) {
    const unsigned char *at = (const unsigned char *)text, *end = at + strlen(text);
    while (at < end) {
        size_t length = spx_utf8_length(at, (size_t)(end - at));
        uint32_t point = length > 1 ? at[0] & (0x7fu >> length) : at[0];
        for (size_t i = 1; i < length; i++) {
            point = point << 6 | (at[i] & 0x3f);
        }
        if (!length || (is_unsafe(point) && !strchr(allowed, *at))) {
            spx_buffer_printf(out, "\\u%04x", length ? point : 0xfffd);
        } else {
            spx_buffer_add(out, at, length);
        }
        at += length ? length : 1;
    }
}

SPX_VPRINTF(2) static void format_safely(spx_buffer *out, const char *format, va_list args) {
    spx_buffer text = {0};
    cli_vprintf(&text, format, args);
    add_safely(out, cli_text_of(&text), "");
    spx_buffer_free(&text);
}

SPX_VPRINTF(3)
static void put_line(FILE *stream, const char *prefix, const char *format, va_list args) {
    spx_buffer line = {0};
    format_safely(&line, format, args);
    cli_progress_end();
    if (stream == stderr) {
        fflush(stdout); /* keeps their order when both go to one log */
    }
    fprintf(stream, "%s%s\n", prefix, cli_text_of(&line));
    if (stream == stderr || prints_to_terminal()) {
        fflush(stream);
    }
    spx_buffer_free(&line);
}

#define LINE_FUNCTION(name, is_wanted, stream, prefix) \
    void name(const char *format, ...) {               \
        va_list args;                                  \
        va_start(args, format);                        \
        if (is_wanted) {                               \
            put_line(stream, prefix, format, args);    \
        }                                              \
        va_end(args);                                  \
    }

LINE_FUNCTION(cli_print, true, stdout, "")
LINE_FUNCTION(cli_tell, !is_quiet, stdout, "")
LINE_FUNCTION(cli_note, !is_quiet, stderr, "")
LINE_FUNCTION(cli_warn, true, stderr, "warning: ")
LINE_FUNCTION(cli_error, true, stderr, "spinifex: ")

void cli_print_json(const char *json) {
    spx_buffer safe = {0};
    cli_progress_end();
    if (prints_to_terminal()) {
        add_safely(&safe, json, "\n\t");
        json = cli_text_of(&safe);
    }
    fputs(json, stdout);
    spx_buffer_free(&safe);
}

void cli_print_document(const char *json) {
    cli_print_json(json);
    if (*json && json[strlen(json) - 1] != '\n') {
        putchar('\n');
    }
}

void cli_flush(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return;
    }
    spx_signals_end_if_output_is_unread(); /* libcurl ignores SIGPIPE while it runs */
    exit(
        CLI_FAIL(FAILED, "Standard output cannot be written: %s.", spx_errno_describe(errno).text));
}

static bool shows_bars(void) {
    const char *kind = spx_process_variable("TERM");
    return !is_quiet && spx_is_terminal(stderr) && !(kind && strcmp(kind, "dumb") == 0);
}

void cli_progress(const char *label, double done, double total, bool is_bytes) {
    static double next_s;
    if (spx_steady_s() < next_s) {
        return;
    }
    next_s = spx_steady_s() + REDRAW_S;
    if (!shows_bars()) {
        return;
    }
    char line[256] = "";
    if (total > 0) {
        double share = spx_clamp(done / total, 0, 1);
        char bar[BAR_CELLS + 1] = "";
        memset(bar, '#', (size_t)(share * BAR_CELLS));
        snprintf(line, sizeof line, "[%-*s] %3.0f%% ", BAR_CELLS, bar, share * 100);
    }
    snprintf(line + strlen(line), sizeof line - strlen(line), "%s %s", label,
             is_bytes ? cli_size(done).text : "");
    int columns = spx_terminal_columns(stderr);
    fflush(stdout);
    fprintf(stderr, "\r%.*s\033[K", columns ? columns - 1 : 79, line);
    fflush(stderr);
    has_bar = true;
}

void cli_progress_end(void) {
    if (has_bar) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    has_bar = false;
}

cli_words cli_size(double bytes) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    cli_words words = cli_count(bytes, "byte");
    for (size_t i = 0; i < SPX_COUNT(units) && bytes >= 999.95; i++) {
        bytes /= 1000;
        snprintf(words.text, sizeof words.text, "%.1f %s", bytes, units[i]);
    }
    return words;
}

cli_words cli_count(double count, const char *of) {
    cli_words words;
    char digits[24];
    size_t used = 0,
           length = (size_t)snprintf(digits, sizeof digits, "%.0f", spx_clamp(count, 0, 1e18));
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) {
            words.text[used++] = ',';
        }
        words.text[used++] = digits[i];
    }
    snprintf(words.text + used, sizeof words.text - used, "%s%s%s", *of ? " " : "", of,
             count == 1 || !*of ? "" : "s");
    return words;
}

void cli_names_add(cli_names *names, const char *name) {
    if (names->count++ < NAMES_SHOWN) {
        names->first =
            names->first ? cli_format("%s, %s", names->first, name) : cli_format("%s", name);
    }
}

const char *cli_names_text(const cli_names *names) {
    const char *first = names->first ? names->first : "";
    return names->count > NAMES_SHOWN
               ? cli_format("%s and %s more", first, cli_count(names->count - NAMES_SHOWN, "").text)
               : first;
}

static bool is_aligned(const cli_table *table) {
    return table->is_for_people || prints_to_terminal();
}

void cli_cell(cli_table *table, const char *format, ...) {
    if (!table->rows.size && is_aligned(table) && table->headings) {
        spx_buffer_printf(&table->rows, "%s\n", table->headings);
    }
    spx_buffer_add_text(&table->rows, table->column++ ? "\t" : "");
    va_list args;
    va_start(args, format);
    format_safely(&table->rows, format, args);
    va_end(args);
}

void cli_end_row(cli_table *table) {
    spx_buffer_add_text(&table->rows, "\n");
    table->column = 0;
    if (!is_aligned(table)) {
        fputs(cli_text_of(&table->rows), stdout);
        table->rows.size = 0;
        table->rows.data[0] = '\0';
    }
}

/* Measures the cells into `widths`, or prints them in those. */
static void lay_out(const char *rows, size_t widths[static MAX_COLUMNS], bool is_printing) {
    size_t column = 0, gap = 0;
    for (const char *cell = rows; *cell; cell++) {
        size_t length = strcspn(cell, "\t\n"), width = 0;
        for (size_t i = 0; i < length; i++) {
            width += (cell[i] & 0xc0) != 0x80;
        }
        widths[column] = SPX_MAX(widths[column], width);
        if (is_printing && length) {
            printf("%*s%.*s", (int)gap, "", (int)length, cell);
        }
        gap = (length ? 0 : gap) + widths[column] - width + 2;
        column = SPX_MIN(column + 1, (size_t)MAX_COLUMNS - 1);
        cell += length;
        if (*cell == '\n') {
            column = gap = 0;
            fputs(is_printing ? "\n" : "", stdout);
        }
    }
}

void cli_end_table(cli_table *table) {
    size_t widths[MAX_COLUMNS] = {0};
    cli_progress_end();
    lay_out(cli_text_of(&table->rows), widths, false);
    lay_out(cli_text_of(&table->rows), widths, true);
    spx_buffer_free(&table->rows);
}
