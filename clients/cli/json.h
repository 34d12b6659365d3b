/* Reading the server's replies. It is lenient, as a client must be: what is absent, or of another
 * type, reads as nothing. Every function takes NULL for `json`, and NULL for `key` to read `json`
 * itself. */
#ifndef SPX_CLI_JSON_H
#define SPX_CLI_JSON_H

#include <cJSON.h>

#include "core/base/geometry.h"
#include "terminal.h"

#define CLI_EACH(item, container) \
    for (const cJSON *(item) = cli_first(container); item; (item) = (item)->next)

const cJSON *cli_at(const cJSON *json, const char *key);
const cJSON *cli_first(const cJSON *container);
const char *cli_string(const cJSON *json, const char *key);
double cli_number(const cJSON *json, const char *key);
bool cli_is(const cJSON *json, const char *key);
bool cli_says(const cJSON *json, const char *key, const char *text);

spx_rect cli_rect_at(const cJSON *json, const char *key);

/* An array of numbers or names as an option would take it: "-64,0,64,32". */
cli_words cli_list(const cJSON *json, const char *key);

/* Seconds since 1970, as a local date and time. */
cli_words cli_time(const cJSON *json, const char *key);

/* Writes it back compactly, with numbers that are exact. NULL is null. */
void cli_put(spx_buffer *out, const char *key, const cJSON *json);

/* Prints each of a reply's `warnings`, after `about` unless that is NULL. Gives their count. */
size_t cli_show_warnings(const cJSON *reply, const char *about);

#endif
