#include "core/scene/derived_paint.h"

#include <string.h>

#include "core/scene/layers.h"

enum { MAX_AROUND = 3 * SPX_TILE_SIDE };

bool spx_operation_derives(const spx_operation *operation, const char *map) {
    return operation->kind == SPX_OPERATION_UNLINK ||
           (operation->kind == SPX_OPERATION_SMOOTH && !strchr(map, ':'));
}

/* Just enough of a land to read one layer's density about one tile. */
typedef struct patch {
    spx_plan plan;
    spx_land land;
    spx_layer_def defs[SPX_MAX_LAYERS];
    spx_problem *problem;
    uint16_t around[MAX_AROUND * MAX_AROUND], target[SPX_TILE_CELLS];
} patch;

static spx_err add_layer(void *user, const char *name, const char *json) {
    patch *p = user;
    size_t index = p->plan.layer_count;
    if (index == SPX_MAX_LAYERS) {
        return SPX_FAIL(p->problem, CONFLICT, "The scene would have had over %d layers.",
                        SPX_MAX_LAYERS);
    }
    p->plan.layers[p->plan.layer_count++] = (spx_layer){.name = spx_name_of(name), .link = -1};
    return spx_layer_def_parse(json, &p->defs[index], p->problem);
}

static uint32_t replacers_of(const patch *p, int layer) {
    uint32_t bits = 0;
    for (size_t i = 0; i < p->plan.layer_count; i++) {
        for (size_t j = 0; j < p->defs[i].replaces_count; j++) {
            if (strcmp(p->defs[i].replaces[j].text, p->plan.layers[layer].name.text) == 0) {
                bits |= 1u << i;
            }
        }
    }
    return bits;
}

static spx_err fetch_map(const patch *p, const spx_past *past, spx_map_name map, spx_box tiles,
                         spx_grid *out) {
    for (int32_t z = tiles.z0; z < tiles.z1; z++) {
        for (int32_t x = tiles.x0; x < tiles.x1; x++) {
            spx_slot slot = {0};
            SPX_TRY(past->tile(past->user, (spx_tile_id){map.text, x, z}, &slot.key));
            if (!spx_grid_set(out, x, z, slot)) {
                return spx_no_memory(p->problem);
            }
        }
    }
    return SPX_OK;
}

/* Smoothing works on paint as it was painted. Unlinking keeps the cards, so it also takes in the
 * thinning that the grass had only through its link. */
static spx_err fetch_maps(patch *p, const spx_operation *operation, const spx_past *past, int layer,
                          spx_box tiles) {
    int link = p->plan.layers[layer].link = spx_plan_layer(&p->plan, p->defs[layer].link.text);
    uint32_t wanted = 1u << layer;
    if (link >= 0) {
        if (operation->kind == SPX_OPERATION_UNLINK) {
            p->plan.layers[link].thinned_by = replacers_of(p, link) & ~replacers_of(p, layer);
        }
        wanted |= 1u << link | p->plan.layers[link].thinned_by;
        SPX_TRY(fetch_map(p, past, spx_weight_map(operation->layer.text), tiles,
                          &p->land.maps[layer].weight));
    }
    for (size_t i = 0; i < p->plan.layer_count; i++) {
        if (wanted >> i & 1) {
            SPX_TRY(fetch_map(p, past, spx_value_map(p->plan.layers[i].name.text), tiles,
                              &p->land.maps[i].value));
        }
    }
    return SPX_OK;
}

/* Where there is grass, it now counts as painted by hand, should the layer be linked again. */
static spx_err take_over(patch *p, const spx_past *past, spx_tile_id id, bool was_linked,
                         const spx_tile_store *tiles) {
    spx_tile_key key;
    const spx_tile *old;
    SPX_TRY(past->tile(past->user, id, &key));
    SPX_TRY(spx_tile_get(tiles, key, sizeof *p->target, &old, p->problem));
    memcpy(p->target, old->cells, sizeof p->target);
    spx_release(old);
    for (int i = 0; i < SPX_TILE_CELLS && was_linked; i++) {
        p->target[i] = p->around[i] ? SPX_FULL : p->target[i];
    }
    return SPX_OK;
}

static spx_err derive(patch *p, const spx_operation *operation, const spx_past *past,
                      spx_tile_id id, const spx_tile_store *tiles) {
    SPX_TRY(past->layers(past->user, add_layer, p));
    int layer = spx_plan_layer(&p->plan, operation->layer.text);
    if (layer < 0) {
        return SPX_OK; /* it paints nothing */
    }
    /* Beyond the scene its edge is repeated, so that smoothing does not thin the border. */
    int radius = operation->blur_cells;
    spx_box cells = spx_box_grow(spx_box_of_square(id.x, id.z, SPX_TILE_BITS), radius);
    spx_box within = radius ? operation->scene_cells : cells;
    int32_t columns[MAX_AROUND], rows[MAX_AROUND], side = cells.x1 - cells.x0;
    for (int32_t i = 0; i < side; i++) {
        columns[i] = (int32_t)spx_clamp(cells.x0 + i, within.x0, within.x1 - 1);
        rows[i] = (int32_t)spx_clamp(cells.z0 + i, within.z0, within.z1 - 1);
    }
    spx_box read = {columns[0], rows[0], columns[side - 1] + 1, rows[side - 1] + 1};
    SPX_TRY(fetch_maps(p, operation, past, layer, spx_box_coarsen(read, SPX_TILE_BITS)));
    spx_probe probe = {columns, rows, (size_t)side, (size_t)side};
    SPX_TRY(spx_land_read_density(&p->land, tiles, layer, &probe, p->around, p->problem));
    if (strchr(id.map, ':')) {
        return take_over(p, past, id, p->plan.layers[layer].link >= 0, tiles);
    }
    spx_map_blur(p->around, radius, p->target);
    return SPX_OK;
}

spx_err spx_derive_target(const spx_operation *operation, const spx_past *past, spx_tile_id id,
                          const spx_tile_store *tiles, spx_tile_key *out, spx_problem *problem) {
    patch *p = spx_alloc(1, sizeof *p);
    if (!p) {
        return spx_no_memory(problem);
    }
    p->land.plan = &p->plan;
    p->problem = problem;
    spx_err err = derive(p, operation, past, id, tiles);
    err = err ? err : spx_tile_put(tiles, p->target, sizeof *p->target, out, problem);
    for (size_t i = 0; i < p->plan.layer_count; i++) {
        spx_grid_free(&p->land.maps[i].value);
        spx_grid_free(&p->land.maps[i].weight);
    }
    spx_free(p);
    return err;
}

static spx_err visit_layers(void *user, spx_layer_visitor visit, void *visitor) {
    spx_facts layers = spx_scene_facts(user, SPX_FACT_LAYER);
    for (size_t i = 0; i < layers.count; i++) {
        SPX_TRY(visit(visitor, layers.items[i]->name.text, layers.items[i]->json));
    }
    return SPX_OK;
}

static spx_err get_tile(void *user, spx_tile_id id, spx_tile_key *out) {
    *out = spx_grid_get(spx_scene_map(user, id.map), id.x, id.z).key;
    return SPX_OK;
}

spx_past spx_edit_past(const spx_edit *edit, const spx_scene *unchanged) {
    return edit->journal ? edit->journal->past
                         : (spx_past){(void *)unchanged, visit_layers, get_tile};
}
