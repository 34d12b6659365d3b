/* Reading a command line against the table. Options may stand anywhere, and "--" ends them.
 * A word like -64,0 is a value, never an option. */
#ifndef SPX_CLI_PARSE_H
#define SPX_CLI_PARSE_H

#include "command.h"

/* `words` ends with NULL. The caller frees out->values.items either way. */
cli_status cli_parse(char **words, cli_call *out);

/* Reads what there is of an unfinished line, and says nothing. Gives the option that the next word
 * would be the value of, or NULL. *out_noun is the first word of a command that lacks its second.
 */
const cli_option *cli_parse_start(char **words, cli_call *out, const char **out_noun);

/* The first word of some command, for that word or its plural; else NULL. */
const char *cli_noun_of(const char *word);

/* Says that there is no such command, and which is nearest. `noun` may be NULL. */
cli_status cli_refuse_command(const char *noun, const char *word);

/* Says what is wrong with the line, and where help is. */
cli_status cli_misuse(const cli_call *call, const char *format, ...) SPX_PRINTF(2);

/* Reads numbers with commas between, up to a space or the end. Gives their count, or 0 if the text
 * is something else or holds more than `most`. */
size_t cli_read_numbers(const char *text, double *out, size_t most);

/* The words of a choice's `value`, with spaces between, as core/base/text.h takes them. */
const char *cli_choices(const cli_option *option);

/* What help and messages call the option's value, with bars between its choices; or NULL. */
const char *cli_value_label(const cli_option *option);

#endif
