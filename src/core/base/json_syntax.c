#include "core/base/json_syntax.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"

enum { END = -1, MAX_NUMBER_LENGTH = 63 /* what cJSON reads */ };

typedef struct scanner {
    const unsigned char *start, *at, *end;
    spx_problem *problem;
} scanner;

static int peek(const scanner *s) {
    return s->at < s->end ? *s->at : END;
}

static bool take(scanner *s, const char *token) {
    size_t length = strlen(token);
    if ((size_t)(s->end - s->at) < length || memcmp(s->at, token, length) != 0) {
        return false;
    }
    s->at += length;
    return true;
}

static void skip_space(scanner *s) {
    while (peek(s) == ' ' || peek(s) == '\n' || peek(s) == '\r' || peek(s) == '\t') {
        s->at++;
    }
}

static spx_err refuse(const scanner *s, const char *cause) {
    size_t line = 1, column = 1;
    for (const unsigned char *c = s->start; c < s->at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    return SPX_FAIL(s->problem, INVALID_JSON, "Invalid JSON at line %zu, column %zu: %s%s.", line,
                    column, peek(s) == END ? "the text ends too soon; " : "", cause);
}

/* Prefers the name of a common slip to what the grammar wanted. */
static spx_err expected(const scanner *s, const char *wanted) {
    if (peek(s) == '/' || peek(s) == '#') {
        return refuse(s, "JSON has no comments; remove this one");
    }
    if (peek(s) == '\'' || peek(s) == 0xe2) {
        return refuse(s, "put text between straight double quotes");
    }
    if (peek(s) == 0xc2) {
        return refuse(s, "replace this character (a no-break space?) with a plain one");
    }
    return refuse(s, wanted);
}

static size_t skip_digits(scanner *s) {
    const unsigned char *first = s->at;
    while (peek(s) >= '0' && peek(s) <= '9') {
        s->at++;
    }
    return (size_t)(s->at - first);
}

static spx_err scan_number(scanner *s) {
    const unsigned char *first = s->at;
    take(s, "-");
    bool valid = take(s, "0") ? skip_digits(s) == 0 : skip_digits(s) > 0;
    if (valid && take(s, ".")) {
        valid = skip_digits(s) > 0;
    }
    if (valid && (take(s, "e") || take(s, "E"))) {
        s->at += peek(s) == '+' || peek(s) == '-';
        valid = skip_digits(s) > 0;
    }
    if (!valid) {
        return refuse(s, "write numbers like 12, -0.5 or 1e3");
    }
    return s->at - first > MAX_NUMBER_LENGTH ? refuse(s, "write the number with fewer digits")
                                             : SPX_OK;
}

/* The value of the "\uXXXX" that comes next, or -1. */
static long take_code_unit(scanner *s) {
    if (!take(s, "\\u")) {
        return -1;
    }
    long unit = 0;
    for (int i = 0; i < 4; i++, s->at++) {
        if (!isxdigit(peek(s))) {
            return -1;
        }
        unit = unit * 16 + (isdigit(*s->at) ? *s->at - '0' : tolower(*s->at) - 'a' + 10);
    }
    return unit;
}

static spx_err scan_escape(scanner *s) {
    if (s->end - s->at >= 2 && s->at[1] && strchr("\"\\/bfnrt", s->at[1])) {
        s->at += 2;
        return SPX_OK;
    }
    long unit = take_code_unit(s);
    if (unit <= 0) {
        return refuse(s, unit ? "unknown escape; write a backslash as \\\\"
                              : "remove \\u0000 from the text");
    }
    bool whole = unit < 0xd800 || unit > 0xdfff;
    if (unit >= 0xd800 && unit < 0xdc00) {
        unit = take_code_unit(s);
        whole = unit >= 0xdc00 && unit <= 0xdfff;
    }
    return whole ? SPX_OK : refuse(s, "write both halves of the surrogate pair");
}

static spx_err scan_string(scanner *s) {
    for (s->at++; peek(s) != '"';) {
        if (peek(s) < ' ') {
            return refuse(s, "close the string, and write line breaks and tabs as \\n and \\t");
        }
        if (peek(s) == '\\') {
            SPX_TRY(scan_escape(s));
            continue;
        }
        size_t length = spx_utf8_length(s->at, (size_t)(s->end - s->at));
        if (!length) {
            return refuse(s, "this character is not UTF-8; save the text as UTF-8");
        }
        s->at += length;
    }
    s->at++;
    return SPX_OK;
}

static spx_err scan_key(scanner *s) {
    if (peek(s) != '"') {
        return expected(s, "expected a field name in double quotes");
    }
    SPX_TRY(scan_string(s));
    skip_space(s);
    return take(s, ":") ? SPX_OK : expected(s, "expected ':' after the field name");
}

static spx_err scan_value(scanner *s, int depth);

static spx_err scan_container(scanner *s, int depth) {
    if (depth > SPX_MAX_JSON_DEPTH) {
        return SPX_FAIL(s->problem, LIMIT_EXCEEDED,
                        "The JSON nests deeper than %d levels (the limit json_depth). Flatten it.",
                        SPX_MAX_JSON_DEPTH);
    }
    bool is_object = *s->at++ == '{';
    const char *closer = is_object ? "}" : "]";
    skip_space(s);
    if (take(s, closer)) {
        return SPX_OK;
    }
    for (;;) {
        if (is_object) {
            SPX_TRY(scan_key(s));
        }
        SPX_TRY(scan_value(s, depth));
        if (take(s, closer)) {
            return SPX_OK;
        }
        if (!take(s, ",")) {
            return expected(s, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
        }
        skip_space(s);
        if (peek(s) == *closer) {
            return refuse(s, "remove the comma before this bracket");
        }
    }
}

/* With the space around it. */
static spx_err scan_value(scanner *s, int depth) {
    skip_space(s);
    int first = peek(s);
    if (first == '{' || first == '[') {
        SPX_TRY(scan_container(s, depth + 1));
    } else if (first == '"') {
        SPX_TRY(scan_string(s));
    } else if (first == '-' || isdigit(first)) {
        SPX_TRY(scan_number(s));
    } else if (!take(s, "true") && !take(s, "false") && !take(s, "null")) {
        return expected(s, "expected a value");
    }
    skip_space(s);
    return SPX_OK;
}

spx_err spx_json_check_syntax(const char *text, size_t size, spx_problem *problem) {
    if (size == 0) {
        return SPX_FAIL(problem, INVALID_JSON, "The text is empty. Give JSON, such as {}.");
    }
    const unsigned char *bytes = (const unsigned char *)text;
    if (size >= 2 && (bytes[0] >= 0xfe || !bytes[0] || !bytes[1])) {
        return SPX_FAIL(problem, INVALID_JSON,
                        "The text is UTF-16 or binary. Save it as JSON in UTF-8.");
    }
    scanner s = {bytes, bytes, bytes + size, problem};
    SPX_TRY(scan_value(&s, 0));
    return peek(&s) == END ? SPX_OK : expected(&s, "remove what follows the value");
}
