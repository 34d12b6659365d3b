#include "core/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/exact.h"
#include "core/base/memory.h"

/* In ASCII, whatever the locale. */
static bool is_alphanumeric(char c) {
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

bool spx_name_is_valid(const char *text) {
    const char *at = text;
    while (is_alphanumeric(*at) || *at == '_' || *at == '.' || *at == '-') {
        at++;
    }
    return is_alphanumeric(*text) && at - text <= SPX_NAME_LENGTH && !*at;
}

static spx_name name_of_span(const char *text, size_t length) {
    spx_name name = {{0}};
    memcpy(name.text, text, SPX_MIN(length, (size_t)SPX_NAME_LENGTH));
    return name;
}

spx_name spx_name_of(const char *text) {
    return name_of_span(text, strlen(text));
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const spx_name *)a)->text, ((const spx_name *)b)->text);
}

void spx_names_sort(spx_name *names, size_t count) {
    spx_sort(names, count, sizeof *names, compare_names);
}

size_t spx_utf8_length(const unsigned char *text, size_t size) {
    if (text[0] < 0x80) {
        return 1;
    }
    size_t length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    if (text[0] < 0xc2 || text[0] > 0xf4 || length > size) {
        return 0;
    }
    uint32_t point = text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        point = point << 6 | (text[i] & 0x3f);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= least[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

bool spx_parse_number(const char *text, size_t length, double *out) {
    char copy[64] = {0};
    if (length == 0 || length >= sizeof copy) {
        return false;
    }
    memcpy(copy, text, length);
    char *end;
    *out = strtod(copy, &end);
    return strspn(copy, "0123456789+-.eE") == length && !*end && isfinite(*out);
}

static const char *next_word(const char *words) {
    words += strcspn(words, " ");
    return *words ? words + 1 : words;
}

int spx_words_find(const char *words, const char *word) {
    size_t length = strlen(word);
    for (int index = 0; *words; words = next_word(words), index++) {
        if (strcspn(words, " ") == length && memcmp(words, word, length) == 0) {
            return index;
        }
    }
    return -1;
}

spx_name spx_words_at(const char *words, int index) {
    for (; index > 0; index--) {
        words = next_word(words);
    }
    return name_of_span(words, strcspn(words, " "));
}

/* Levenshtein distance without regard to case. */
static size_t edit_distance(const spx_name *a, const spx_name *b) {
    size_t length = strlen(b->text);
    size_t row[SPX_NAME_LENGTH + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; a->text[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            bool same = tolower((unsigned char)a->text[i]) == tolower((unsigned char)b->text[j]);
            size_t replaced = diagonal + !same;
            size_t shifted = SPX_MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = SPX_MIN(replaced, shifted);
        }
    }
    return row[length];
}

void spx_guess_offer(spx_guess *guess, const char *known) {
    spx_name wrong = spx_name_of(guess->wrong);
    spx_name offered = spx_name_of(known);
    size_t distance = edit_distance(&wrong, &offered);
    if (!guess->nearest.text[0] || distance < guess->distance) {
        guess->nearest = offered;
        guess->distance = distance;
    }
}

spx_hint spx_guess_hint(const spx_guess *guess) {
    spx_hint hint = {{0}};
    if (guess->nearest.text[0]) {
        bool is_slip = 2 * guess->distance <= strlen(guess->wrong);
        snprintf(hint.text, sizeof hint.text,
                 is_slip ? " Did you mean '%s'?" : " The nearest is '%s'.", guess->nearest.text);
    }
    return hint;
}

spx_hint spx_words_hint(const char *words, const char *wrong) {
    if (!*words) {
        return (spx_hint){" None is taken here."};
    }
    spx_guess guess = {.wrong = wrong};
    for (const char *word = words; *word; word = next_word(word)) {
        spx_guess_offer(&guess, spx_words_at(word, 0).text);
    }
    spx_hint hint = spx_guess_hint(&guess);
    for (const char *word = words; *word; word = next_word(word)) {
        size_t used = strlen(hint.text);
        if (used + strcspn(word, " ") + sizeof ",  and more." > sizeof hint.text) {
            snprintf(hint.text + used, sizeof hint.text - used, " and more.");
            break;
        }
        snprintf(hint.text + used, sizeof hint.text - used, "%s %s%s",
                 word == words ? " Known:" : ",", spx_words_at(word, 0).text,
                 *next_word(word) ? "" : ".");
    }
    return hint;
}
