/* Names, lists of words, and suggestions for misspellings. */
#ifndef SPX_BASE_TEXT_H
#define SPX_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { SPX_NAME_LENGTH = 64 };

/* Of a scene, layer, biome, species or object. */
typedef struct spx_name {
    char text[SPX_NAME_LENGTH + 1];
} spx_name;

#define SPX_NAME_RULE "1 to 64 letters, digits, '_', '.' or '-', starting with a letter or digit"

bool spx_name_is_valid(const char *text);

/* Cuts what does not fit. */
spx_name spx_name_of(const char *text);

void spx_names_sort(spx_name *names, size_t count);

/* The length of the valid UTF-8 sequence at the start of `text`, or 0; size > 0. */
size_t spx_utf8_length(const unsigned char *text, size_t size);

/* The whole text as a finite decimal number. */
bool spx_parse_number(const char *text, size_t length, double *out);

/* A list of words is one string, with a space between them: "set add erase". */

/* The word's place in the list, or -1. */
int spx_words_find(const char *words, const char *word);
spx_name spx_words_at(const char *words, int index);

/* Finds the known name that a wrong one most likely meant. */
typedef struct spx_guess {
    const char *wrong;
    spx_name nearest; /* empty until something is offered */
    size_t distance;
} spx_guess;

void spx_guess_offer(spx_guess *guess, const char *known);

/* The end of a problem's detail. */
typedef struct spx_hint {
    char text[384];
} spx_hint;

/* " Did you mean 'x'?", less sure of a distant one, and nothing if no name was offered. */
spx_hint spx_guess_hint(const spx_guess *guess);

/* " Did you mean 'add'? Known: set, add, erase." */
spx_hint spx_words_hint(const char *words, const char *wrong);

/* NULL equals only NULL. */
static inline bool spx_text_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

#endif
