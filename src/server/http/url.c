#include "server/http/url.h"

#include <string.h>

typedef enum url_part { PATH, QUERY } url_part;

static int hex_value(char c) {
    if (c >= '0' && c <= '9') {
        return c - '0';
    }
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static spx_err read_escape(const char *escape, url_part part, char *out, spx_problem *problem) {
    int high = hex_value(escape[1]);
    int low = high < 0 ? -1 : hex_value(escape[2]);
    if (low >= 0 && (high || low)) {
        *out = (char)(high << 4 | low);
        return SPX_OK;
    }
    const char *name = part == PATH ? "path" : "query";
    if (low < 0) {
        return SPX_FAIL(problem, BAD_REQUEST,
                        "The %s has '%.3s', but '%%' must be followed by two hexadecimal digits. "
                        "Write a percent sign as %%25.",
                        name, escape);
    }
    return SPX_FAIL(problem, BAD_REQUEST,
                    "The %s has %%00, which no name or value may hold. Remove it.", name);
}

static spx_err decode_in_place(char *text, url_part part, spx_problem *problem) {
    char *to = text;
    for (const char *from = text; *from; from++, to++) {
        if (*from == '%') {
            SPX_TRY(read_escape(from, part, to, problem));
            from += 2;
        } else {
            *to = *from == '+' && part == QUERY ? ' ' : *from;
        }
    }
    *to = '\0';
    return SPX_OK;
}

static size_t count_pieces(const char *text, char separator) {
    size_t count = 1;
    for (; *text; text++) {
        count += *text == separator;
    }
    return count;
}

/* Ends the text at its first separator, and returns what follows; NULL if there is none. */
static char *cut(char *text, char separator) {
    char *at = strchr(text, separator);
    if (at) {
        *at++ = '\0';
    }
    return at;
}

static spx_err parse_path(const char *path, spx_arena *arena, spx_url *url, spx_problem *problem) {
    if (*path != '/') {
        return SPX_FAIL(problem, BAD_REQUEST, "The path '%.64s' must start with '/'.", path);
    }
    if (!*++path) {
        return SPX_OK;
    }
    char *rest = spx_arena_copy(arena, path, strlen(path));
    url->segments = spx_arena_alloc(arena, count_pieces(path, '/'), sizeof *url->segments);
    if (!rest || !url->segments) {
        return spx_no_memory(problem);
    }
    while (rest) {
        char *segment = rest;
        rest = cut(segment, '/');
        SPX_TRY(decode_in_place(segment, PATH, problem));
        url->segments[url->segment_count++] = segment;
    }
    return SPX_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const spx_url_parameter *)a)->name, ((const spx_url_parameter *)b)->name);
}

/* By sorting, since a query may hold thousands of names. */
static spx_err refuse_repeats(const spx_url *url, spx_arena *arena, spx_problem *problem) {
    size_t count = url->parameter_count;
    spx_url_parameter *sorted = spx_arena_copy(arena, url->parameters, count * sizeof *sorted);
    if (!sorted) {
        return spx_no_memory(problem);
    }
    spx_sort(sorted, count, sizeof *sorted, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (compare_names(&sorted[i - 1], &sorted[i]) == 0) {
            return SPX_FAIL(problem, INVALID_PARAMETER,
                            "The query gives '%.64s' more than once. Give it once; a list is "
                            "written with commas.",
                            sorted[i].name);
        }
    }
    return SPX_OK;
}

static spx_err parse_query(const char *query, spx_arena *arena, spx_url *url,
                           spx_problem *problem) {
    if (!*query) {
        return SPX_OK;
    }
    char *rest = spx_arena_copy(arena, query, strlen(query));
    url->parameters = spx_arena_alloc(arena, count_pieces(query, '&'), sizeof *url->parameters);
    if (!rest || !url->parameters) {
        return spx_no_memory(problem);
    }
    while (rest) {
        char *name = rest;
        rest = cut(name, '&');
        if (!*name) {
            continue;
        }
        char *value = cut(name, '=');
        SPX_TRY(decode_in_place(name, QUERY, problem));
        if (value) {
            SPX_TRY(decode_in_place(value, QUERY, problem));
        }
        url->parameters[url->parameter_count++] = (spx_url_parameter){name, value ? value : ""};
    }
    return refuse_repeats(url, arena, problem);
}

spx_err spx_url_parse(const char *path, const char *query, spx_arena *arena, spx_url *out,
                      spx_problem *problem) {
    spx_url url = {0};
    *out = url;
    SPX_TRY(parse_path(path, arena, &url, problem));
    SPX_TRY(parse_query(query, arena, &url, problem));
    *out = url;
    return SPX_OK;
}

const char *spx_url_get(const spx_url *url, const char *name) {
    for (size_t i = 0; i < url->parameter_count; i++) {
        if (strcmp(url->parameters[i].name, name) == 0) {
            return url->parameters[i].value;
        }
    }
    return NULL;
}

void spx_url_add_escaped(spx_buffer *out, const char *text) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~,";
    while (*text) {
        size_t length = strspn(text, plain);
        spx_buffer_add(out, text, length);
        text += length;
        if (*text) {
            spx_buffer_printf(out, "%%%02X", (unsigned char)*text++);
        }
    }
}
