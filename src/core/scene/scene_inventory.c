#include "core/scene/scene_inventory.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/json_copy.h"

typedef struct listing {
    spx_inventory_item_visitor visit;
    void *user;
    const char *map;
} listing;

static void list(const listing *l, const char *kind, const char *name, uint64_t place,
                 uint64_t value) {
    uint64_t key = spx_hash_with(spx_hash_text(spx_hash_text(0, kind), name), place);
    l->visit(l->user, (spx_inventory_item){key, value | 1}, kind, name);
}

/* A scene keeps members in the order that they were written, and a source file does not. */
static uint64_t hash_json(const char *text, spx_problem *problem) {
    spx_json json;
    spx_buffer sorted = {0};
    if (!spx_json_parse(text, strlen(text), &json, problem)) {
        spx_put_canonical(&sorted, NULL, json);
    }
    uint64_t hash = spx_hash_text(0, spx_buffer_text(&sorted));
    if (sorted.failed) {
        spx_no_memory(problem);
    }
    spx_json_free(&json);
    spx_buffer_free(&sorted);
    return hash;
}

static bool list_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    const listing *l = user;
    list(l, "paint", l->map, spx_hash_at(0, x, z), spx_hash_with(slot.key.low, slot.key.high));
    return true;
}

static bool list_object(void *user, const spx_object *object) {
    list(user, spx_fact_word(spx_fact_kind_of_object(object)), object->id, 0,
         spx_hash_text(0, object->json));
    return true;
}

spx_err spx_scene_visit_items(const spx_scene *scene, const char *wind,
                              spx_inventory_item_visitor visit, void *user, spx_problem *problem) {
    listing l = {visit, .user = user};
    spx_object_set_visit_all(&scene->objects, list_object, &l);
    for (size_t i = 0; i < scene->facts.count; i++) {
        const spx_fact *fact = scene->facts.items[i];
        spx_digest value = {hash_json(fact->json, problem), 0};
        SPX_TRY(problem->code);
        const spx_fact_type *type = spx_fact_type_of(fact->kind);
        if (type->own_map) {
            spx_map_digest(spx_scene_map(scene, type->own_map(fact->name.text).text),
                           fact->own_cells, &value);
        }
        list(&l, spx_fact_word(fact->kind), fact->name.text, 0, value.low);
    }
    list(&l, "wind", "base", 0, spx_hash_text(0, wind));
    for (size_t i = 0; i < scene->maps.count; i++) {
        l.map = scene->maps.items[i].name.text;
        if (!spx_map_is_terrain(l.map)) {
            spx_grid_visit(scene->maps.items[i].tiles, SPX_GRID_ALL, list_tile, &l);
        }
    }
    return SPX_OK;
}

static void add_item(void *user, spx_inventory_item item, const char *kind, const char *name) {
    (void)kind, (void)name;
    spx_buffer_add(user, &item, sizeof item);
}

static int compare_keys(const void *a, const void *b) {
    uint64_t first, second;
    memcpy(&first, a, sizeof first);
    memcpy(&second, b, sizeof second);
    return SPX_COMPARE(first, second);
}

spx_err spx_inventory_make(const spx_scene *scene, const char *wind, const spx_bytes **out,
                           spx_problem *problem) {
    spx_buffer items = {0};
    *out = NULL;
    if (!spx_scene_visit_items(scene, wind, add_item, &items, problem)) {
        spx_sort(items.data, items.size / sizeof(spx_inventory_item), sizeof(spx_inventory_item),
                 compare_keys);
        *out = spx_bytes_take(&items);
    }
    spx_buffer_free(&items);
    return *out ? SPX_OK : spx_no_memory(problem);
}

spx_inventory_item spx_inventory_at(const spx_bytes *inventory, size_t index) {
    spx_inventory_item item;
    memcpy(&item, inventory->data + index * sizeof item, sizeof item);
    return item;
}

ptrdiff_t spx_inventory_find(const spx_bytes *inventory, uint64_t key) {
    const uint8_t *found = spx_inventory_count(inventory)
                               ? bsearch(&key, inventory->data, spx_inventory_count(inventory),
                                         sizeof(spx_inventory_item), compare_keys)
                               : NULL;
    return found ? (found - inventory->data) / (ptrdiff_t)sizeof(spx_inventory_item) : -1;
}
