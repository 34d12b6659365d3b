#include "core/world/tile_table.h"

typedef struct slot {
    spx_tile_key key;
    const spx_tile *tile; /* NULL if it is free */
} slot;

/* Open addressing, at most half full. A key is a hash already. */
struct spx_tile_table {
    spx_shared shared;
    slot *slots;
    size_t room, count; /* the room is 0 or a power of two */
};

static void destroy(void *self) {
    spx_tile_table *table = self;
    for (size_t i = 0; i < table->room; i++) {
        spx_release(table->slots[i].tile);
    }
    spx_free(table->slots);
}

static slot *slot_for(slot *slots, size_t room, spx_tile_key key) {
    size_t index = key.low & (room - 1);
    while (slots[index].tile && !spx_digest_equal(slots[index].key, key)) {
        index = (index + 1) & (room - 1);
    }
    return &slots[index];
}

const spx_tile *spx_tile_table_find(const spx_tile_table *table, spx_tile_key key) {
    return table && table->room ? slot_for(table->slots, table->room, key)->tile : NULL;
}

static bool widen(spx_tile_table *table) {
    size_t room = table->room ? 2 * table->room : 16;
    slot *slots = spx_alloc(room, sizeof *slots);
    if (!slots) {
        return false;
    }
    for (size_t i = 0; i < table->room; i++) {
        if (table->slots[i].tile) {
            *slot_for(slots, room, table->slots[i].key) = table->slots[i];
        }
    }
    spx_free(table->slots);
    table->slots = slots;
    table->room = room;
    return true;
}

bool spx_tile_table_add(spx_tile_table *table, spx_tile_key key, const spx_tile *tile) {
    if (2 * table->count >= table->room && !widen(table)) {
        return false;
    }
    slot *place = slot_for(table->slots, table->room, key);
    if (!place->tile) {
        *place = (slot){key, spx_retain(tile)};
        table->count++;
    }
    return true;
}

spx_tile_table *spx_tile_table_new(const spx_tile_table *from) {
    spx_tile_table *table = spx_shared_new(sizeof *table, destroy);
    for (size_t i = 0; table && from && i < from->room; i++) {
        if (from->slots[i].tile &&
            !spx_tile_table_add(table, from->slots[i].key, from->slots[i].tile)) {
            spx_release(table);
            table = NULL;
        }
    }
    return table;
}

size_t spx_tile_table_count(const spx_tile_table *table) {
    return table->count;
}
