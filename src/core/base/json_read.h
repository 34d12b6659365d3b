/* Strict reading of JSON that people wrote.
 *
 * A spx_json is a place in a document, whether or not anything is there. It knows its JSON pointer
 * and the document's problem. The first fault fills that problem, and from then on every reader
 * returns its fallback. So a parser reads straight through, and checks once before it acts:
 *
 *     spx_json_object(json, "radius points");
 *     stroke.radius_m = spx_json_number(spx_json_need(&json, "radius"), 0, 100, 0);
 *     return spx_json_status(json);
 */
#ifndef SPX_BASE_JSON_READ_H
#define SPX_BASE_JSON_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/base/geometry.h"
#include "core/base/limits.h"
#include "core/base/text.h"

typedef struct spx_json {
    struct cJSON *node;            /* NULL when nothing is there */
    const struct spx_json *parent; /* must outlive this place; NULL at the root */
    const char *key;               /* NULL in an array */
    size_t index;
    spx_problem *problem;
} spx_json;

/* Skips a byte-order mark. Free `out` whether or not it succeeds. */
spx_err spx_json_parse(const void *text, size_t size, spx_json *out, spx_problem *problem);
void spx_json_free(spx_json *root);

/* The most memory that parsing the text takes, which may be 40 times its size. */
size_t spx_json_tree_bytes(const void *text, size_t size);

static inline spx_err spx_json_status(spx_json at) {
    return at.problem->code;
}

/* Whether a value is here, and nothing has failed. */
static inline bool spx_json_present(spx_json at) {
    return at.node && at.problem->code == SPX_OK;
}

bool spx_json_is_null(spx_json at);
bool spx_json_is_array(spx_json at);
bool spx_json_is_object(spx_json at);

/* Fails at this place. */
void spx_json_fail(spx_json at, spx_err code, const char *format, ...) SPX_PRINTF(3);
#define SPX_JSON_FAIL(at, name, ...) \
    (spx_json_fail(at, SPX_ERR_##name, __VA_ARGS__), SPX_ERR_##name)

/* Whether an object is here with each key once, and all among the words of `fields`; NULL allows
 * any keys. Fails if something else is here. */
bool spx_json_object(spx_json at, const char *fields);

/* A member. spx_json_need fails if the object is there and the member is not. */
spx_json spx_json_at(const spx_json *object, const char *key);
spx_json spx_json_need(const spx_json *object, const char *key);

/* Takes a member out of the document, once it has been read. */
void spx_json_remove(spx_json object, const char *key);

/* The one member among the words of `keys`, with its place in them. Fails if there are two; with
 * none it fails only if `required`, and *out_index is -1. */
spx_json spx_json_one_of(const spx_json *object, const char *keys, bool required, int *out_index);

/* The length of the array here, which must be from min to max; 0 if none is. */
size_t spx_json_array(spx_json at, size_t min, size_t max);

/* Gives `at` back. But first it fails, naming the limit, if a number here, or the length of an
 * array, is past it. */
spx_json spx_json_within(spx_json at, spx_limit limit);

spx_json spx_json_first(const spx_json *container);
spx_json spx_json_next(spx_json item);

/* Visits an array's items or an object's members, until something fails. */
#define SPX_JSON_EACH(item, container)                                      \
    for (spx_json item = spx_json_first(container); spx_json_present(item); \
         (item) = spx_json_next(item))

/* Each returns the value here, or `fallback` if there is none or it is refused. */
double spx_json_number(spx_json at, double min, double max, double fallback);
double spx_json_positive(spx_json at, double max, double fallback);
int64_t spx_json_integer(spx_json at, int64_t min, int64_t max, int64_t fallback);
bool spx_json_bool(spx_json at, bool fallback);
const char *spx_json_string(spx_json at, size_t max_bytes, const char *fallback); /* borrowed */
spx_name spx_json_name(spx_json at);                               /* empty for a fallback */
int spx_json_choice(spx_json at, const char *words, int fallback); /* its place in the words */
spx_point spx_json_point(spx_json at, spx_point fallback);         /* [x, z] */
spx_rect spx_json_rect(spx_json at, spx_rect fallback);            /* [x0, z0, x1, z1] */

/* Reads an array of exactly `count` numbers, and says whether it did. */
bool spx_json_numbers(spx_json at, size_t count, double min, double max, double *out);
bool spx_json_coordinates(spx_json at, size_t count, double *out);

#endif
