#include "assets/models/name_pattern.h"

#include <ctype.h>
#include <string.h>

#include "core/base/memory.h"

static const struct {
    const char *name;
    int (*has)(int letter);
} classes[] = {
    {"[:alnum:]", isalnum}, {"[:alpha:]", isalpha},   {"[:digit:]", isdigit},
    {"[:lower:]", islower}, {"[:punct:]", ispunct},   {"[:space:]", isspace},
    {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit},
};

static unsigned char take_letter(const char **at) {
    *at += **at == '\\' && (*at)[1];
    return (unsigned char)*(*at)++;
}

/* Takes one class, range or letter of a set, and says whether it has the letter. */
static bool take_member(const char **at, unsigned char letter) {
    for (size_t i = 0; i < SPX_COUNT(classes); i++) {
        if (strncmp(*at, classes[i].name, strlen(classes[i].name)) == 0) {
            *at += strlen(classes[i].name);
            return classes[i].has(letter);
        }
    }
    unsigned char first = take_letter(at), last = first;
    if (**at == '-' && (*at)[1] && (*at)[1] != ']') {
        ++*at;
        last = take_letter(at);
    }
    return first <= letter && letter <= last;
}

/* Takes what stands for one letter, and says whether this is it. A set that never ends is a '['. */
static bool take_match(const char **pattern, unsigned char letter) {
    if (**pattern == '[') {
        const char *at = *pattern + 1;
        bool is_negated = *at == '!' || *at == '^', is_in = false;
        at += is_negated;
        for (const char *first = at; *at && (*at != ']' || at == first);) {
            is_in |= take_member(&at, letter);
        }
        if (*at) {
            *pattern = at + 1;
            return is_in != is_negated;
        }
    }
    bool is_any = **pattern == '?';
    return take_letter(pattern) == letter || is_any;
}

/* After a mismatch only the last star need take one more letter. */
bool spx_name_matches(const char *pattern, const char *name) {
    const char *after_star = NULL, *name_at_star = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            name_at_star = name;
        } else if (*pattern && take_match(&pattern, (unsigned char)*name)) {
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++name_at_star;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}
