#include "document.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json_syntax.h"
#include "core/base/limits.h"
#include "files.h"
#include "terminal.h"

#define STARTS(bytes, mark) \
    ((bytes)->size >= sizeof(mark) - 1 && memcmp((bytes)->data, mark, sizeof(mark) - 1) == 0)

static bool is_utf8(const spx_buffer *bytes) {
    for (size_t at = 0, length; at < bytes->size; at += length) {
        length = spx_utf8_length(bytes->data + at, bytes->size - at);
        if (!length) {
            return false;
        }
    }
    return true;
}

/* Without a mark, wide text shows by the zeros in its first character. */
static const char *encoding_of(const spx_buffer *bytes) {
    const uint8_t *b = bytes->data;
    if (STARTS(bytes, "\xff\xfe\0\0") || STARTS(bytes, "\0\0\xfe\xff")) {
        return b[0] ? "UTF-32LE" : "UTF-32BE";
    }
    if (STARTS(bytes, "\xff\xfe") || (bytes->size > 1 && b[0] && !b[1])) {
        return "UTF-16LE";
    }
    if (STARTS(bytes, "\xfe\xff") || (bytes->size > 1 && !b[0] && b[1])) {
        return "UTF-16BE";
    }
    return is_utf8(bytes) ? NULL : "WINDOWS-1252";
}

/* On failure `out` has the text before the fault. */
static bool convert(const spx_buffer *bytes, const char *encoding, spx_buffer *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return false;
    }
    char chunk[4096], *from = (char *)bytes->data;
    bool is_sound = true;
    for (size_t left = bytes->size; left && is_sound;) {
        char *to = chunk;
        size_t room = sizeof chunk;
        is_sound = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == E2BIG;
        spx_buffer_add(out, chunk, sizeof chunk - room);
    }
    iconv_close(converter);
    return is_sound;
}

/* Drops byte-order marks at the start and DOS's mark at the end, and makes each line end '\n'. */
static void tidy(spx_buffer *text) {
    size_t from = 0, to = 0, end = text->size;
    while (end - from >= 3 && memcmp(text->data + from, "\xef\xbb\xbf", 3) == 0) {
        from += 3;
    }
    end -= end > from && text->data[end - 1] == 0x1a;
    while (from < end) {
        size_t returns = strspn((const char *)text->data + from, "\r");
        from += returns;
        if (returns && text->data[from] != '\n') {
            memset(text->data + to, '\n', returns);
            to += returns;
        } else {
            text->data[to++] = text->data[from++];
        }
    }
    text->size = to;
    if (text->data) {
        text->data[to] = '\0';
    }
}

static size_t line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++) {
        line += *text == '\n';
    }
    return line;
}

cli_status cli_document_read(const char *path, size_t most_bytes, cli_document *out) {
    *out = (cli_document){.name = cli_input_name(path)};
    CLI_TRY(cli_read_file(path, most_bytes, &out->text));
    if (STARTS(&out->text, "PK\3\4") || STARTS(&out->text, "\xd0\xcf\x11\xe0")) {
        return CLI_FAIL(REFUSED,
                        "%s is a workbook or an archive, not text. Save it as CSV or JSON.",
                        out->name);
    }
    out->encoding = encoding_of(&out->text);
    bool is_sound = true;
    if (out->encoding) {
        spx_buffer bytes = out->text;
        out->text = (spx_buffer){0};
        is_sound = convert(&bytes, out->encoding, &out->text);
        spx_buffer_free(&bytes);
    }
    tidy(&out->text);
    const char *text = cli_text_of(&out->text);
    if (!is_sound || strlen(text) < out->text.size) {
        return CLI_FAIL(REFUSED, "%s, line %zu: These bytes are not text. Save the file as UTF-8.",
                        out->name, line_at(text, text + strlen(text)));
    }
    return CLI_OK;
}

static const char *skip_space(const char *at) {
    return at + strspn(at, " \t\n");
}

/* To the comma, colon or bracket that follows the value or key at `at`. */
static const char *skip_value(const char *at) {
    for (size_t depth = 0; *at && (depth || !strchr(",:]}", *at)); at++) {
        if (*at == '"') {
            for (at++; *at != '"'; at += 1 + (*at == '\\')) {
            }
        } else if (strchr("[{", *at)) {
            depth++;
        } else if (strchr("]}", *at)) {
            depth--;
        }
    }
    return at;
}

/* `step` is one step of a JSON pointer, up to its next slash, and `key` starts at its quote. */
static bool is_key(const char *key, const char *step) {
    for (key++; *step && *step != '/'; key++, step++) {
        char wanted = *step == '~' && step[1] ? "~/"[*++step == '1'] : *step;
        if (*key != wanted) {
            return false;
        }
    }
    return *key == '"';
}

/* The member or item of the container at `at` that the step names, or NULL. */
static const char *find_step(const char *at, const char *step, const char **out_value) {
    bool is_object = *at == '{';
    for (size_t index = 0; *at && strchr(index ? "," : "[{", *at); index++) {
        const char *item = skip_space(at + 1);
        if (strchr("]}", *item)) {
            break;
        }
        *out_value = is_object ? skip_space(skip_value(item) + 1) : item;
        if (is_object ? is_key(item, step) : index == strtoul(step, NULL, 10)) {
            return item;
        }
        at = skip_value(*out_value);
    }
    return NULL;
}

size_t cli_document_line(const cli_document *document, const char *pointer) {
    const char *text = cli_text_of(&document->text), *value = skip_space(text), *place = value;
    for (const char *step = strchr(pointer, '/'); step; step = strchr(step + 1, '/')) {
        const char *found = find_step(value, step + 1, &value);
        if (!found) {
            break;
        }
        place = found;
    }
    return line_at(text, place);
}

cli_status cli_document_refuse(const cli_document *document, const char *pointer,
                               const char *detail) {
    return *pointer ? CLI_FAIL(REFUSED, "%s, line %zu (%s): %s", document->name,
                               cli_document_line(document, pointer), pointer, detail)
                    : CLI_FAIL(REFUSED, "%s: %s", document->name, detail);
}

cli_status cli_document_read_json(const char *path, cli_document *out) {
    spx_problem problem = {0};
    CLI_TRY(cli_document_read(path, SPX_MAX_JSON_BYTES, out));
    return spx_json_check_syntax(cli_text_of(&out->text), out->text.size, &problem)
               ? cli_document_refuse(out, "", problem.detail)
               : CLI_OK;
}
