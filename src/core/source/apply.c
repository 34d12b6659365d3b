/* spx_source_apply: importing a source file, as one edit that changes only what differs. */
#include <string.h>

#include "core/base/json_copy.h"
#include "core/base/json_write.h"
#include "core/source/lines.h"
#include "core/source/tile.h"

typedef struct applier {
    const spx_scene *wanted;
    spx_edit *edit;
    const char *map;

    /* What it removes. */
    struct {
        size_t count;
        spx_buffer names; /* an open array, if the kind has a `removed_names_key` */
    } removed[SPX_FACT_KIND_COUNT];
    size_t tiles;
} applier;

enum { NAMES_LISTED = 100 };

static spx_err check_cell(const spx_source *source, const spx_edit *edit) {
    const spx_line *line = spx_lines_find(source, SPX_LINE_SETTING, "cell", 0, 0);
    double cell_m = source->scene->land.cell_m;
    if (!edit->before || edit->before->land.cell_m == cell_m) {
        return SPX_OK;
    }
    spx_problem_set(edit->problem, SPX_ERR_CONFLICT,
                    "The file's 'cell' is %.15g m and the scene's is %.15g m, which cannot change. "
                    "DELETE the scene first, or PUT the file under another name.",
                    cell_m, edit->before->land.cell_m);
    return spx_line_blame(line->number, edit->problem);
}

static void put_sorted(const char *text, spx_buffer *out, spx_problem *problem) {
    spx_json json;
    if (spx_json_parse(text, strlen(text), &json, problem) == SPX_OK) {
        spx_put_canonical(out, NULL, json);
    }
    spx_json_free(&json);
    if (out->failed) {
        spx_no_memory(problem);
    }
}

/* A scene keeps a biome's members in the order that its author wrote them, and a file does not. */
static bool is_same_value(const char *a, const char *b, spx_problem *problem) {
    spx_buffer first = {0}, second = {0};
    put_sorted(a, &first, problem);
    put_sorted(b, &second, problem);
    bool is_same = strcmp(spx_buffer_text(&first), spx_buffer_text(&second)) == 0;
    spx_buffer_free(&first);
    spx_buffer_free(&second);
    return is_same;
}

/* Whether a fact of the scene stays, though perhaps with another value. One with a map of its own
 * stays only if it is unchanged, and is else replaced whole, so that no undo can mix two. */
static bool stays(const applier *a, const spx_fact *fact) {
    const spx_fact_type *type = spx_fact_type_of(fact->kind);
    const spx_fact *wanted = spx_scene_fact(a->wanted, fact->kind, fact->name.text);
    if (!wanted || !type->own_map) {
        return wanted != NULL;
    }
    const spx_box all_cells = {0, 0, SPX_MAX_IMAGE_SIDE, SPX_MAX_IMAGE_SIDE};
    spx_map_name map = type->own_map(fact->name.text);
    spx_digest old_tiles = {0}, new_tiles = {0};
    spx_map_digest(spx_scene_map(a->edit->before, map.text), all_cells, &old_tiles);
    spx_map_digest(spx_scene_map(a->wanted, map.text), all_cells, &new_tiles);
    return spx_digest_equal(old_tiles, new_tiles) &&
           is_same_value(fact->json, wanted->json, a->edit->problem);
}

static spx_err set_facts(const applier *a) {
    for (size_t i = 0; i < a->wanted->facts.count; i++) {
        const spx_fact *fact = a->wanted->facts.items[i];
        const spx_fact_type *type = spx_fact_type_of(fact->kind);
        const char *now = spx_scene_fact_json(a->edit->draft, fact->kind, fact->name.text);
        if (!now && type->own_map) { /* an undo could bring old tiles back into it */
            spx_edit_clear_map(a->edit, type->own_map(fact->name.text).text);
        }
        if (!now || !is_same_value(now, fact->json, a->edit->problem)) {
            spx_edit_fact(a->edit, fact->kind, fact->name.text, fact->json);
        }
        SPX_TRY(a->edit->problem->code);
    }
    return SPX_OK;
}

static spx_err remove_fact(applier *a, spx_fact_kind kind, const char *name) {
    if (a->removed[kind].count++ < NAMES_LISTED && spx_fact_type_of(kind)->removed_names_key) {
        spx_put_string(&a->removed[kind].names, NULL, name);
    }
    return spx_edit_fact(a->edit, kind, name, NULL);
}

static bool set_object(void *user, const spx_object *object) {
    const applier *a = user;
    return !spx_edit_fact(a->edit, spx_fact_kind_of_object(object), object->id, object->json);
}

static bool drop_object(void *user, const spx_object *object) {
    applier *a = user;
    return spx_object_set_get(&a->wanted->objects, object->id) ||
           !remove_fact(a, spx_fact_kind_of_object(object), object->id);
}

static spx_tile_key key_in(const spx_scene *scene, spx_tile_id id) {
    return spx_grid_get(spx_scene_map(scene, id.map), id.x, id.z).key;
}

/* Covers only the cells that differ, so that older strokes beside them can still be undone. */
static spx_err repaint(spx_edit *edit, spx_tile_id id, const uint16_t *cells, spx_tile_key key) {
    const spx_tile *old;
    SPX_TRY(spx_tile_get(edit->tiles, key_in(edit->draft, id), sizeof *cells, &old, edit->problem));
    uint16_t coverage[SPX_TILE_CELLS];
    memcpy(coverage, old->cells, sizeof coverage);
    spx_release(old);
    spx_box tile = spx_box_of_square(id.x, id.z, SPX_TILE_BITS), changed = {0};
    for (int32_t z = tile.z0; z < tile.z1; z++) {
        for (int32_t x = tile.x0; x < tile.x1; x++) {
            size_t i = spx_box_index(tile, x, z);
            coverage[i] = coverage[i] == cells[i] ? 0 : SPX_FULL;
            changed = coverage[i] ? spx_box_join(changed, (spx_box){x, z, x + 1, z + 1}) : changed;
        }
    }
    spx_tile_effect effect = {SPX_BLEND_TOWARDS, .target = key};
    SPX_TRY(spx_tile_put(edit->tiles, coverage, sizeof *coverage, &effect.coverage, edit->problem));
    return spx_edit_tile(edit, id, effect, changed);
}

static spx_err set_cells(spx_edit *edit, spx_tile_id id, const spx_source_cells *cells) {
    bool is_terrain = spx_map_is_terrain(id.map);
    spx_tile_key key;
    SPX_TRY(spx_tile_put(edit->tiles, cells, is_terrain ? sizeof(float) : sizeof(uint16_t), &key,
                         edit->problem));
    return is_terrain || !edit->before ? spx_edit_tile(edit, id, spx_tile_replacement(key),
                                                       spx_box_of_square(id.x, id.z, SPX_TILE_BITS))
                                       : repaint(edit, id, cells->density, key);
}

static spx_err set_tile(const applier *a, const spx_line *line) {
    spx_map_name map = spx_line_map(line);
    spx_tile_id id = {map.text, line->x, line->z};
    if (spx_digest_equal(key_in(a->wanted, id), key_in(a->edit->draft, id))) {
        return SPX_OK;
    }
    if (!a->edit->before && spx_tile_is_constant(key_in(a->wanted, id))) {
        return spx_edit_tile(a->edit, id, spx_tile_replacement(key_in(a->wanted, id)),
                             spx_box_of_square(id.x, id.z, SPX_TILE_BITS));
    }
    spx_source_cells cells;
    spx_json root, value = spx_line_value(line, &root, a->edit->problem);
    bool is_read = spx_source_tile_decode(
        spx_json_string(value, SIZE_MAX, ""),
        line->kind == SPX_LINE_TERRAIN ? sizeof(float) : sizeof(uint16_t), &cells);
    spx_json_free(&root);
    /* The line has been read once, so only memory can fail. */
    return is_read ? set_cells(a->edit, id, &cells) : spx_no_memory(a->edit->problem);
}

static bool drop_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    static const spx_source_cells zeros = {.heights_m = {0}};
    applier *a = user;
    spx_tile_id id = {a->map, x, z};
    a->tiles += !spx_digest_equal(key_in(a->wanted, id), slot.key);
    return !spx_tile_is(key_in(a->wanted, id), 0) || !set_cells(a->edit, id, &zeros);
}

static spx_err drop_paint(applier *a, spx_map_name map) {
    const spx_scene *before = a->edit->before;
    a->map = map.text;
    if (spx_scene_owns_map(a->wanted, map.text)) {
        spx_grid_visit(spx_scene_map(before, map.text), SPX_GRID_ALL, drop_tile, a);
    } else if (spx_scene_owns_map(before, map.text)) {
        spx_edit_clear_map(a->edit, map.text);
    }
    a->map = NULL;
    return a->edit->problem->code;
}

static spx_err drop_fact(applier *a, const spx_fact *fact) {
    const char *name = fact->name.text;
    const spx_fact_type *type = spx_fact_type_of(fact->kind);
    if (type->has_paint) {
        SPX_TRY(drop_paint(a, spx_value_map(name)));
        SPX_TRY(drop_paint(a, spx_weight_map(name)));
    }
    if (stays(a, fact)) {
        return a->edit->problem->code;
    }
    SPX_TRY(type->own_map ? spx_edit_clear_map(a->edit, type->own_map(name).text) : SPX_OK);
    return remove_fact(a, fact->kind, name);
}

static spx_err apply(applier *a, const spx_source *source) {
    const spx_scene *before = a->edit->before;
    SPX_TRY(check_cell(source, a->edit));
    for (size_t i = 0; before && i < before->facts.count; i++) {
        SPX_TRY(drop_fact(a, before->facts.items[i]));
    }
    if (before) {
        spx_object_set_visit_all(&before->objects, drop_object, a);
    }
    SPX_TRY(set_facts(a));
    for (size_t i = 0; i < source->lines.count; i++) {
        const spx_line *line = &source->lines.items[i];
        SPX_TRY(spx_line_is_tile(line->kind) ? set_tile(a, line) : SPX_OK);
    }
    spx_object_set_visit_all(&a->wanted->objects, set_object, a);
    return a->edit->problem->code;
}

/* Closes the array, and frees it. */
static void put_list(spx_buffer *out, const char *key, spx_buffer *list) {
    spx_end_array(list);
    spx_put_raw(out, key, spx_buffer_text(list));
    out->failed |= list->failed;
    spx_buffer_free(list);
}

static void put_removed(applier *a, spx_buffer *out) {
    spx_put_object(out, "removed");
    for (spx_fact_kind kind = 0; kind < SPX_FACT_KIND_COUNT; kind++) {
        const spx_fact_type *type = spx_fact_type_of(kind);
        if (type->removed_count_key) {
            spx_put_integer(out, type->removed_count_key, (int64_t)a->removed[kind].count);
        }
        if (type->removed_names_key) {
            put_list(out, type->removed_names_key, &a->removed[kind].names);
        }
    }
    spx_put_integer(out, "paint_tiles", (int64_t)a->tiles);
    spx_end_object(out);
}

spx_err spx_source_apply(const spx_source *source, spx_edit *edit) {
    applier a = {source->scene, .edit = edit};
    for (spx_fact_kind kind = 0; kind < SPX_FACT_KIND_COUNT; kind++) {
        if (spx_fact_type_of(kind)->removed_names_key) {
            spx_put_array(&a.removed[kind].names, NULL);
        }
    }
    spx_err err = apply(&a, source);
    put_removed(&a, &edit->reply);
    return err;
}
