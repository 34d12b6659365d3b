#include "core/maps/grid.h"

#include <assert.h>
#include <string.h>

#include "core/base/memory.h"

/* A tree of 8 x 8 nodes, five deep. In all but the leaves, a slot's `shared` is a child. */
enum { NODE_BITS = 3, NODE_SIDE = 1 << NODE_BITS, ROOT_SHIFT = 4 * NODE_BITS };
_Static_assert(NODE_SIDE << ROOT_SHIFT == 2 * SPX_GRID_EXTENT, "the root spans the extent");

typedef struct spx_grid_node {
    spx_shared shared;
    int filled;
    spx_slot slots[NODE_SIDE * NODE_SIDE];
} node;

static bool is_filled(spx_slot slot) {
    return slot.shared || slot.key.low || slot.key.high;
}

static int slot_index(int32_t x, int32_t z, int shift) {
    return ((z + SPX_GRID_EXTENT) >> shift & (NODE_SIDE - 1)) * NODE_SIDE +
           ((x + SPX_GRID_EXTENT) >> shift & (NODE_SIDE - 1));
}

static void destroy_node(void *self) {
    const node *dying = self;
    for (size_t i = 0; i < SPX_COUNT(dying->slots); i++) {
        spx_release(dying->slots[i].shared);
    }
}

spx_grid spx_grid_copy(spx_grid grid) {
    return (spx_grid){spx_retain(grid.root)};
}

void spx_grid_free(spx_grid *grid) {
    spx_release(grid->root);
    grid->root = NULL;
}

spx_slot spx_grid_get(spx_grid grid, int32_t x, int32_t z) {
    const node *at = spx_box_has(SPX_GRID_ALL, x, z) ? grid.root : NULL;
    for (int shift = ROOT_SHIFT; at && shift > 0; shift -= NODE_BITS) {
        at = at->slots[slot_index(x, z, shift)].shared;
    }
    return at ? at->slots[slot_index(x, z, 0)] : (spx_slot){0};
}

/* Replaces *link with a node of the same content that nobody else holds. */
static bool own(node **link) {
    if (*link && spx_shared_is_sole(*link)) {
        return true;
    }
    node *copy = spx_shared_new(sizeof *copy, destroy_node);
    if (!copy) {
        return false;
    }
    if (*link) {
        copy->filled = (*link)->filled;
        memcpy(copy->slots, (*link)->slots, sizeof copy->slots);
        for (size_t i = 0; i < SPX_COUNT(copy->slots); i++) {
            spx_retain(copy->slots[i].shared);
        }
        spx_release(*link);
    }
    *link = copy;
    return true;
}

static bool set_below(node **link, int shift, int32_t x, int32_t z, spx_slot value) {
    if (!own(link)) {
        return false;
    }
    node *at = *link;
    spx_slot *slot = &at->slots[slot_index(x, z, shift)];
    bool done = true;
    at->filled -= is_filled(*slot);
    if (shift > 0) {
        node *child = (node *)slot->shared;
        done = set_below(&child, shift - NODE_BITS, x, z, value);
        slot->shared = child;
    } else {
        spx_retain(value.shared);
        spx_release(slot->shared);
        *slot = value;
    }
    at->filled += is_filled(*slot);
    if (at->filled == 0) {
        spx_release(at);
        *link = NULL;
    }
    return done;
}

bool spx_grid_set(spx_grid *grid, int32_t x, int32_t z, spx_slot slot) {
    assert(spx_box_has(SPX_GRID_ALL, x, z));
    return set_below(&grid->root, ROOT_SHIFT, x, z, slot);
}

typedef struct walk {
    spx_box box;
    spx_grid_visitor visit;
    void *user;
} walk;

static bool visit_below(const walk *w, const node *at, int shift, int32_t x0, int32_t z0) {
    spx_box local = {w->box.x0 - x0, w->box.z0 - z0, w->box.x1 - x0, w->box.z1 - z0};
    local = spx_box_clip(spx_box_coarsen(local, shift), (spx_box){0, 0, NODE_SIDE, NODE_SIDE});
    for (int32_t j = local.z0; j < local.z1; j++) {
        for (int32_t i = local.x0; i < local.x1; i++) {
            spx_slot slot = at->slots[j * NODE_SIDE + i];
            if (!is_filled(slot)) {
                continue;
            }
            int32_t x = x0 + (i << shift), z = z0 + (j << shift);
            if (!(shift ? visit_below(w, slot.shared, shift - NODE_BITS, x, z)
                        : w->visit(w->user, x, z, slot))) {
                return false;
            }
        }
    }
    return true;
}

bool spx_grid_visit(spx_grid grid, spx_box box, spx_grid_visitor visit, void *user) {
    walk w = {spx_box_clip(box, SPX_GRID_ALL), visit, user};
    return !grid.root || spx_box_is_empty(w.box) ||
           visit_below(&w, grid.root, ROOT_SHIFT, -SPX_GRID_EXTENT, -SPX_GRID_EXTENT);
}
