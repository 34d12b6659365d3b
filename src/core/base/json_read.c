#include "core/base/json_read.h"

#include <cJSON.h>
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "core/base/json_syntax.h"
#include "core/base/memory.h"

spx_err spx_json_parse(const void *text, size_t size, spx_json *out, spx_problem *problem) {
    *out = (spx_json){.problem = problem};
    const char *start = text;
    if (size >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0) {
        start += 3;
        size -= 3;
    }
    SPX_TRY(spx_json_check_syntax(start, size, problem));
    out->node = cJSON_ParseWithLength(start, size);
    return out->node ? SPX_OK : spx_no_memory(problem);
}

size_t spx_json_tree_bytes(const void *text, size_t size) {
    enum { NODE_BYTES = sizeof(cJSON) + 16, STRING_BYTES = 32 }; /* with the heap's overheads */
    size_t nodes = 1, quotes = 0;
    for (const char *at = text; at < (const char *)text + size; at++) {
        nodes += (*at == ',') + (*at == '[') + (*at == '{');
        quotes += *at == '"';
    }
    return size + nodes * NODE_BYTES + quotes / 2 * STRING_BYTES;
}

void spx_json_free(spx_json *root) {
    cJSON_Delete(root->node);
    root->node = NULL;
}

bool spx_json_is_null(spx_json at) {
    return cJSON_IsNull(at.node);
}

bool spx_json_is_array(spx_json at) {
    return cJSON_IsArray(at.node);
}

bool spx_json_is_object(spx_json at) {
    return cJSON_IsObject(at.node);
}

static void append(char *text, size_t room, const char *more) {
    size_t used = strlen(text);
    snprintf(text + used, room - used, "%s", more);
}

static void write_pointer(const spx_json *at, char *text, size_t room) {
    if (!at->parent) {
        text[0] = '\0';
        return;
    }
    write_pointer(at->parent, text, room);
    append(text, room, "/");
    if (!at->key) {
        size_t used = strlen(text);
        snprintf(text + used, room - used, "%zu", at->index);
        return;
    }
    for (size_t i = 0; at->key[i] && i < room; i++) {
        char plain[2] = {at->key[i], '\0'};
        const char *escaped = plain[0] == '~' ? "~0" : "~1";
        append(text, room, plain[0] == '~' || plain[0] == '/' ? escaped : plain);
    }
}

void spx_json_fail(spx_json at, spx_err code, const char *format, ...) {
    if (at.problem->code == SPX_OK) {
        write_pointer(&at, at.problem->pointer, sizeof at.problem->pointer);
        va_list args;
        va_start(args, format);
        spx_problem_vset(at.problem, code, format, args);
        va_end(args);
    }
}

typedef struct label {
    char text[112];
} label;

/* How a sentence starts when it is about this place. */
static label label_of(spx_json at) {
    label made = {"The document"};
    if (at.key) {
        snprintf(made.text, sizeof made.text, "'%.64s'", at.key);
    } else if (at.parent && at.parent->key) {
        snprintf(made.text, sizeof made.text, "Item %zu of '%.64s'", at.index, at.parent->key);
    } else if (at.parent) {
        snprintf(made.text, sizeof made.text, "Item %zu", at.index);
    }
    return made;
}

static const char *type_name(int type) {
    switch (type) {
    case cJSON_Number:
        return "a number";
    case cJSON_String:
        return "a string";
    case cJSON_Array:
        return "an array";
    case cJSON_Object:
        return "an object";
    case cJSON_NULL:
        return "null";
    default:
        return "true or false";
    }
}

/* Whether a value of one of these types is here. Fails if one of another type is. */
static bool holds(spx_json at, int types) {
    if (!spx_json_present(at)) {
        return false;
    }
    if (!(at.node->type & types)) {
        spx_json_fail(at, SPX_ERR_WRONG_TYPE, "%s must be %s, but is %s.", label_of(at).text,
                      type_name(types), type_name(at.node->type));
        return false;
    }
    return true;
}

static void fail_repeated(const spx_json *object, const char *key) {
    spx_json_fail(spx_json_at(object, key), SPX_ERR_INVALID_JSON,
                  "'%.64s' appears twice in one object. Keep one.", key);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void check_keys_differ(const spx_json *object) {
    SPX_ARRAY(const char *) keys = {0};
    SPX_JSON_EACH (member, object) {
        if (!SPX_PUSH(&keys, member.key)) {
            spx_no_memory(object->problem);
        }
    }
    spx_sort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    for (size_t i = 1; i < keys.count && spx_json_present(*object); i++) {
        if (strcmp(keys.items[i - 1], keys.items[i]) == 0) {
            fail_repeated(object, keys.items[i]);
        }
    }
    spx_free(keys.items);
}

bool spx_json_object(spx_json at, const char *fields) {
    if (!holds(at, cJSON_Object)) {
        return false;
    }
    if (!fields) {
        check_keys_differ(&at);
        return spx_json_present(at);
    }
    SPX_JSON_EACH (member, &at) {
        if (spx_words_find(fields, member.key) < 0) {
            spx_json_fail(member, SPX_ERR_UNKNOWN_FIELD, "Unknown field '%.64s'.%s", member.key,
                          spx_words_hint(fields, member.key).text);
        } else if (spx_json_at(&at, member.key).node != member.node) {
            fail_repeated(&at, member.key);
        }
    }
    return spx_json_present(at);
}

spx_json spx_json_at(const spx_json *object, const char *key) {
    cJSON *node =
        cJSON_IsObject(object->node) ? cJSON_GetObjectItemCaseSensitive(object->node, key) : NULL;
    return (spx_json){.node = node, .parent = object, .key = key, .problem = object->problem};
}

spx_json spx_json_need(const spx_json *object, const char *key) {
    spx_json member = spx_json_at(object, key);
    if (object->node && !member.node) {
        spx_json_fail(member, SPX_ERR_MISSING_FIELD, "'%s' is required. Add it.", key);
    }
    return member;
}

void spx_json_remove(spx_json object, const char *key) {
    if (cJSON_IsObject(object.node)) {
        cJSON_DeleteItemFromObjectCaseSensitive(object.node, key);
    }
}

spx_json spx_json_one_of(const spx_json *object, const char *keys, bool required, int *out_index) {
    spx_json found = {.parent = object, .problem = object->problem};
    *out_index = -1;
    SPX_JSON_EACH (member, object) {
        int index = member.key ? spx_words_find(keys, member.key) : -1;
        if (index >= 0 && found.node) {
            spx_json_fail(member, SPX_ERR_INVALID_VALUE, "Give '%s' or '%s', not both.", found.key,
                          member.key);
        } else if (index >= 0) {
            found = member;
            *out_index = index;
        }
    }
    if (required && object->node && !found.node) {
        spx_json_fail(*object, SPX_ERR_MISSING_FIELD, "%s needs one of these fields: %s.",
                      label_of(*object).text, keys);
    }
    return found;
}

size_t spx_json_array(spx_json at, size_t min, size_t max) {
    if (!holds(at, cJSON_Array)) {
        return 0;
    }
    size_t count = (size_t)cJSON_GetArraySize(at.node);
    if (count >= min && count <= max) {
        return count;
    }
    if (min == max) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s must have %zu items, but has %zu.",
                      label_of(at).text, min, count);
    } else if (count < min) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s must have at least %zu, but has %zu.",
                      label_of(at).text, min, count);
    } else {
        spx_json_fail(at, SPX_ERR_LIMIT_EXCEEDED, "%s has %zu items. The limit is %zu.",
                      label_of(at).text, count, max);
    }
    return 0;
}

spx_json spx_json_within(spx_json at, spx_limit limit) {
    int most = spx_limit_value(limit);
    if (cJSON_IsArray(at.node) && cJSON_GetArraySize(at.node) > most) {
        spx_json_fail(at, SPX_ERR_LIMIT_EXCEEDED,
                      "%s has %d items. Give at most %d (the limit %s).", label_of(at).text,
                      cJSON_GetArraySize(at.node), most, spx_limit_name(limit));
    } else if (cJSON_IsNumber(at.node) && spx_limit_is_passed(limit, at.node->valuedouble)) {
        double value = at.node->valuedouble;
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s is %.12g. Give at %s%d (the limit %s).",
                      label_of(at).text, value, value < 0 ? "least -" : "most ", most,
                      spx_limit_name(limit));
    }
    return at;
}

spx_json spx_json_first(const spx_json *container) {
    cJSON *node = container->node ? container->node->child : NULL;
    return (spx_json){node, container, node ? node->string : NULL, 0, container->problem};
}

spx_json spx_json_next(spx_json item) {
    item.node = item.node ? item.node->next : NULL;
    item.key = item.node ? item.node->string : NULL;
    item.index++;
    return item;
}

double spx_json_number(spx_json at, double min, double max, double fallback) {
    if (!holds(at, cJSON_Number)) {
        return fallback;
    }
    double value = at.node->valuedouble;
    if (value >= min && value <= max) {
        return value + 0.0; /* -0 becomes 0 */
    }
    char given[32] = "too large for any number";
    if (isfinite(value)) {
        snprintf(given, sizeof given, "%.12g", value);
    }
    spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s is %s. Give a number from %.12g to %.12g.",
                  label_of(at).text, given, min, max);
    return fallback;
}

double spx_json_positive(spx_json at, double max, double fallback) {
    if (holds(at, cJSON_Number) && at.node->valuedouble < FLT_MIN) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s must be above 0, and at most %.12g.",
                      label_of(at).text, max);
    }
    return spx_json_number(at, 0, max, fallback);
}

int64_t spx_json_integer(spx_json at, int64_t min, int64_t max, int64_t fallback) {
    /* From 2^53 on, a double may not be the integer that was written. */
    const double exact = 0x1p53 - 1;
    double value = spx_json_number(at, fmax((double)min, -exact), fmin((double)max, exact), 0);
    if (value != floor(value)) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s is %.12g. Give a whole number.",
                      label_of(at).text, value);
    }
    return spx_json_present(at) ? (int64_t)value : fallback;
}

bool spx_json_bool(spx_json at, bool fallback) {
    return holds(at, cJSON_True | cJSON_False) ? cJSON_IsTrue(at.node) : fallback;
}

const char *spx_json_string(spx_json at, size_t max_bytes, const char *fallback) {
    if (!holds(at, cJSON_String)) {
        return fallback;
    }
    if (strlen(at.node->valuestring) > max_bytes) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s is too long. Keep it to %zu bytes.",
                      label_of(at).text, max_bytes);
        return fallback;
    }
    return at.node->valuestring;
}

spx_name spx_json_name(spx_json at) {
    const char *text = spx_json_string(at, SIZE_MAX, NULL);
    if (text && !spx_name_is_valid(text)) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "'%.80s' is not a name. Use " SPX_NAME_RULE ".",
                      text);
        text = NULL;
    }
    return spx_name_of(text ? text : "");
}

int spx_json_choice(spx_json at, const char *words, int fallback) {
    const char *text = spx_json_string(at, SIZE_MAX, NULL);
    int index = text ? spx_words_find(words, text) : -1;
    if (text && index < 0) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE, "%s cannot be '%.64s'.%s", label_of(at).text, text,
                      spx_words_hint(words, text).text);
    }
    return index < 0 ? fallback : index;
}

bool spx_json_numbers(spx_json at, size_t count, double min, double max, double *out) {
    spx_json_array(at, count, count);
    SPX_JSON_EACH (item, &at) {
        out[item.index] = spx_json_number(item, min, max, 0);
    }
    return spx_json_present(at);
}

bool spx_json_coordinates(spx_json at, size_t count, double *out) {
    spx_json_array(at, count, count);
    SPX_JSON_EACH (item, &at) {
        out[item.index] = spx_json_number(spx_json_within(item, SPX_LIMIT_COORDINATE_M),
                                          -SPX_MAX_COORDINATE_M, SPX_MAX_COORDINATE_M, 0);
    }
    return spx_json_present(at);
}

spx_point spx_json_point(spx_json at, spx_point fallback) {
    double n[2] = {0};
    return spx_json_coordinates(at, 2, n) ? (spx_point){n[0], n[1]} : fallback;
}

spx_rect spx_json_rect(spx_json at, spx_rect fallback) {
    double n[4] = {0};
    if (!spx_json_coordinates(at, 4, n)) {
        return fallback;
    }
    spx_rect rect = {n[0], n[1], n[2], n[3]};
    if (spx_rect_is_empty(rect)) {
        spx_json_fail(at, SPX_ERR_INVALID_VALUE,
                      "%s is empty. Give [x0, z0, x1, z1] with x0 < x1 and z0 < z1.",
                      label_of(at).text);
        return fallback;
    }
    return rect;
}
