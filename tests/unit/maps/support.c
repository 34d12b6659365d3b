#include "support.h"

#include <stdio.h>

enum { SLOTS = 1 << 15 };

static struct slot {
    spx_tile_key key;
    const spx_tile *tile;
} slots[SLOTS];

static struct slot *slot_of(spx_tile_key key) {
    size_t probe = 0, index = key.low % SLOTS;
    for (; slots[index].tile && !spx_digest_equal(slots[index].key, key); probe++) {
        expect(probe < SLOTS, "the tile store is full");
        index = (index + 1) % SLOTS;
    }
    return &slots[index];
}

static spx_err get_tile(void *user, spx_tile_key key, const spx_tile **out, spx_problem *problem) {
    (void)user;
    *out = spx_retain(slot_of(key)->tile);
    return *out ? SPX_OK : SPX_FAIL(problem, DAMAGED, "The tile was never stored.");
}

static spx_err put_tile(void *user, spx_tile_key key, const spx_tile *tile, spx_problem *problem) {
    (void)user, (void)problem;
    struct slot *slot = slot_of(key);
    if (!slot->tile) {
        *slot = (struct slot){key, spx_retain(tile)};
    }
    return SPX_OK;
}

const spx_tile_store memory_tiles = {NULL, get_tile, put_tile};

spx_json quoted_json_from(spx_problem *problem, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = spx_alloc(size + 1, 1);
    expect(text, "out of memory");
    vsnprintf(text, size + 1, format, args);
    for (size_t i = 0; i < size; i++) {
        text[i] = text[i] == '\'' ? '"' : text[i];
    }
    spx_json json;
    expect(!spx_json_parse(text, size, &json, problem), "%s in %.900s", problem->detail, text);
    spx_free(text);
    return json;
}

spx_json quoted_json(spx_problem *problem, const char *format, ...) {
    va_list args;
    va_start(args, format);
    spx_json json = quoted_json_from(problem, format, args);
    va_end(args);
    return json;
}
