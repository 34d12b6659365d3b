/* An inventory of a scene: for each fact, tile of paint and the wind, a hash of its name and a hash
 * of its value. Two inventories show what differs between two scenes, at 16 bytes an item. */
#ifndef SPX_SCENE_SCENE_INVENTORY_H
#define SPX_SCENE_SCENE_INVENTORY_H

#include "core/base/buffer.h"
#include "core/scene/scene.h"

/* These are stored, as they lie in memory. */
typedef struct spx_inventory_item {
    uint64_t key, value; /* a value is never 0 */
} spx_inventory_item;

/* `kind` is the word of a fact's kind, or "paint" for a tile of the map `name`, or "wind". */
typedef void (*spx_inventory_item_visitor)(void *user, spx_inventory_item item, const char *kind,
                                           const char *name);

/* `wind` is the canonical JSON of the scene's base wind. */
spx_err spx_scene_visit_items(const spx_scene *scene, const char *wind,
                              spx_inventory_item_visitor visit, void *user, spx_problem *problem);

/* The items, sorted by key. Retained for the caller. */
spx_err spx_inventory_make(const spx_scene *scene, const char *wind, const spx_bytes **out,
                           spx_problem *problem);

static inline size_t spx_inventory_count(const spx_bytes *inventory) {
    return inventory ? inventory->size / sizeof(spx_inventory_item) : 0;
}

spx_inventory_item spx_inventory_at(const spx_bytes *inventory, size_t index);

/* The index of the item with this key, or -1. NULL has none. */
ptrdiff_t spx_inventory_find(const spx_bytes *inventory, uint64_t key);

/* 0 if there is no such item. */
static inline uint64_t spx_inventory_value(const spx_bytes *inventory, uint64_t key) {
    ptrdiff_t index = spx_inventory_find(inventory, key);
    return index < 0 ? 0 : spx_inventory_at(inventory, (size_t)index).value;
}

#endif
