/* Mutations that put in extreme numbers, and keep JSON well formed wherever it stands in an input.
 * Changing bytes at random nearly always breaks its syntax, and leaves the readers behind untried.
 */
#include <ctype.h>
#include <string.h>

#include "core/base/endian.h"
#include "core/base/hash.h"
#include "core/base/memory.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* At and around the edges of types and of limits. */
static const char *const numbers[] = {
    "0",     "-0",    "1",      "-1",      "2",          "3",          "4",
    "7",     "8",     "16",     "32",      "64",         "100",        "255",
    "360",   "1000",  "4096",   "65535",   "65536",      "86400",      "100000",
    "0.5",   "0.25",  "0.001",  "0.99999", "15.999",     "131071.999", "200000",
    "1e-7",  "1e-30", "1e-46",  "1e-160",  "5e-324",     "131072",     "-131072",
    "1e7",   "1e9",   "1e15",   "1e20",    "2147483647", "2147483648", "4294967295",
    "3e38",  "-3e38", "1e39",   "1e160",   "1e308",      "-1e308",     "1e999",
    "-1e-7", "-1e9",  "-1e-46", "-100000", "2000000",    "4294967296", "9007199254740993",
};
static const char *const others[] = {"null", "true", "false", "\"\"", "[]", "{}", "[0,0]"};

/* The same as 32 bits: integers, and then floats up to infinity and NaN. */
static const uint32_t words[] = {0,          1,          0xffff,     0x10000,    0x7fffffff,
                                 0x80000000, 0xffffffff, 0x0da24260, 0x3f800000, 0xbf800000,
                                 0x60ad78ec, 0x7f7fffff, 0xff7fffff, 0x7f800000, 0x7fc00000};

typedef struct span {
    size_t start, end;
} span;

typedef struct text {
    uint8_t *data;
    size_t size, room;
    uint64_t random;
} text;

static size_t below(text *t, size_t count) {
    return spx_hash_mix(t->random += SPX_HASH_STEP) % count;
}

static bool is_among(uint8_t byte, const char *set) {
    return byte && strchr(set, byte);
}

/* To the comma or closing bracket after the value or member that starts here. */
static size_t end_of_item(const text *t, size_t at) {
    bool is_quoted = false;
    for (size_t depth = 0; at < t->size; at++) {
        uint8_t byte = t->data[at];
        if (is_quoted || byte == '"') {
            at += byte == '\\' && at + 1 < t->size;
            is_quoted ^= byte == '"';
        } else if (!depth && is_among(byte, ",]}\n")) {
            break;
        } else {
            depth += is_among(byte, "[{") - is_among(byte, "]}");
        }
    }
    return at;
}

/* One at random that follows a byte of `after`, and starts with one of `starts`; or else empty. */
static span pick(text *t, const char *after, const char *starts) {
    size_t from = below(t, t->size);
    for (size_t i = 0; i < t->size; i++) {
        size_t at = (from + i) % t->size + 1;
        if (is_among(t->data[at - 1], after)) {
            while (at < t->size && isspace(t->data[at])) {
                at++;
            }
            if (at < t->size && is_among(t->data[at], starts)) {
                return (span){at, end_of_item(t, at)};
            }
        }
    }
    return (span){0};
}

static bool replace(text *t, span old, const void *with, size_t length) {
    uint8_t copy[2048]; /* `with` may lie in the text */
    size_t size = t->size - (old.end - old.start) + length;
    if (!old.end || length > sizeof copy || size > t->room) {
        return false;
    }
    memcpy(copy, with, length);
    memmove(t->data + old.start + length, t->data + old.end, t->size - old.end);
    memcpy(t->data + old.start, copy, length);
    t->size = size;
    return true;
}

static bool set(text *t, span old, const char *word) {
    return replace(t, old, word, strlen(word));
}

static bool copy_over(text *t, span old, span from) {
    return from.end && replace(t, old, t->data + from.start, from.end - from.start);
}

static bool copy_before(text *t, span place, span from) {
    place.end = place.start;
    return copy_over(t, place, from) &&
           set(t, (span){place.start + from.end - from.start, place.start + from.end - from.start},
               ",");
}

#define NUMBER "-0123456789"
#define VALUE NUMBER "\"[{tfn"

static bool mutate_json(text *t) {
    span item = pick(t, "[{,", VALUE);
    span member = pick(t, ":", VALUE);
    span number = pick(t, ":[,", NUMBER);
    switch (below(t, 10)) {
    case 0:
        return set(t, member, others[below(t, SPX_COUNT(others))]);
    case 1:
        return copy_over(t, member, pick(t, ":", VALUE));
    case 2:
        return copy_before(t, item, item);
    case 3:
        return copy_before(t, item, pick(t, "{,", "\"{"));
    case 4:
        return item.end < t->size && t->data[item.end] == ','
                   ? set(t, (span){item.start, item.end + 1}, "")
                   : item.end && set(t, (span){item.start - 1, item.end}, "");
    case 5:
        return copy_over(t, number, pick(t, ":[,", NUMBER));
    default:
        return set(t, number, numbers[below(t, SPX_COUNT(numbers))]);
    }
}

/* Binary data follows a NUL, and lines up with that or with the end. */
static bool mutate_word(text *t) {
    uint8_t *nul = t->size ? memchr(t->data, 0, t->size) : NULL, *end = t->data + t->size;
    size_t count = nul ? (size_t)(end - nul - 1) / 4 : 0;
    if (count == 0) {
        return false;
    }
    uint8_t *first = below(t, 2) ? nul + 1 : end - 4 * count;
    spx_store_u32(first + 4 * below(t, count), words[below(t, SPX_COUNT(words))]);
    return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    text t = {data, size, room, seed};
    size_t choice = below(&t, 8);
    bool is_done = (choice == 0 && mutate_word(&t)) ||
                   (choice < 6 && size && memchr(data, '{', size) && mutate_json(&t));
    return is_done ? t.size : LLVMFuzzerMutate(data, t.size, room);
}
