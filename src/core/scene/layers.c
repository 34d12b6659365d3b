#include "core/scene/layers.h"

#include <string.h>

#include "core/base/json_write.h"
#include "core/scene/biomes.h"
#include "core/scene/derived_paint.h"

static void read_replaces(spx_json json, spx_layer_def *out) {
    out->replaces_count = spx_json_array(json, 0, SPX_MAX_LAYERS);
    SPX_JSON_EACH (name, &json) {
        out->replaces[name.index] = spx_json_name(name);
    }
}

spx_err spx_layer_def_read(spx_json json, spx_layer_def *out) {
    spx_json_object(json, "kind link patches replaces");
    out->set = (spx_set)spx_json_choice(spx_json_need(&json, "kind"), SPX_LAYER_KINDS, 0);
    out->link = spx_json_name(spx_json_at(&json, "link"));
    out->patches = spx_json_name(spx_json_at(&json, "patches"));
    read_replaces(spx_json_at(&json, "replaces"), out);
    return spx_json_status(json);
}

spx_err spx_layer_def_parse(const char *text, spx_layer_def *out, spx_problem *problem) {
    spx_json json;
    spx_json_parse(text, strlen(text), &json, problem);
    spx_layer_def_read(json, out);
    spx_json_free(&json);
    return problem->code;
}

void spx_layer_def_write(spx_layer_def *def, const char *without, spx_buffer *out) {
    spx_put_object(out, NULL);
    spx_put_string(out, "kind", spx_words_at(SPX_LAYER_KINDS, (int)def->set).text);
    if (def->link.text[0]) {
        spx_put_string(out, "link", def->link.text);
    } else if (def->patches.text[0]) {
        spx_put_string(out, "patches", def->patches.text);
    }
    spx_names_sort(def->replaces, def->replaces_count);
    const char *last = "";
    for (size_t i = 0; i < def->replaces_count; i++) {
        const char *other = def->replaces[i].text;
        if (strcmp(other, without) != 0 && strcmp(other, last) != 0) {
            if (!*last) {
                spx_put_array(out, "replaces");
            }
            spx_put_string(out, NULL, last = other);
        }
    }
    if (*last) {
        spx_end_array(out);
    }
    spx_end_object(out);
}

spx_err spx_edit_layer_def(spx_edit *edit, const char *name, spx_layer_def *def) {
    spx_buffer json = {0};
    spx_layer_def_write(def, "", &json);
    return spx_edit_fact_from(edit, SPX_FACT_LAYER, name, &json);
}

static void check_other_layers(const spx_plan *plan, const char *name, const spx_json *body,
                               const spx_layer_def *def) {
    spx_json link = spx_json_at(body, "link"), replaces = spx_json_at(body, "replaces");
    int linked = *def->link.text ? spx_plan_need_layer(plan, link, def->link.text) : -1;
    if (linked >= 0 && (def->set != SPX_SET_GRASS || plan->layers[linked].set != SPX_SET_PLANTS)) {
        spx_json_fail(link, SPX_ERR_INVALID_VALUE,
                      "Only a grass layer has a link, and only to a vegetation layer. Give a "
                      "'biome' instead.");
    }
    SPX_JSON_EACH (item, &replaces) {
        const char *other = def->replaces[item.index].text;
        if (strcmp(other, name) == 0) {
            spx_json_fail(item, SPX_ERR_INVALID_VALUE,
                          "A layer cannot replace itself. Name another.");
        }
        int index = spx_plan_need_layer(plan, item, other);
        if (index >= 0 && plan->layers[index].set == SPX_SET_OF_MASK) {
            spx_json_fail(item, SPX_ERR_INVALID_VALUE,
                          "'%s' is a mask, which grows nothing to replace. Name another layer.",
                          other);
        } else if (index >= 0 && !spx_layer_may_replace(def->set, plan->layers[index].set)) {
            spx_json_fail(item, SPX_ERR_INVALID_VALUE,
                          "Grass grows last, so it cannot replace the vegetation layer '%s'. Name "
                          "a grass layer.",
                          other);
        }
    }
}

/* GET shows a layer with a null link, or with its link's biome. PUT accepts the same back. */
static void drop_redundant(const spx_scene *scene, spx_json body) {
    if (spx_json_is_null(spx_json_at(&body, "link"))) {
        spx_json_remove(body, "link");
    }
    int link = spx_plan_layer(scene->land.plan, spx_json_name(spx_json_at(&body, "link")).text);
    spx_name biome = spx_json_name(spx_json_at(&body, "biome"));
    if (link >= 0 && spx_scene_biome_of(scene, link) &&
        strcmp(biome.text, spx_scene_biome_of(scene, link)->biome_name.text) == 0) {
        spx_json_remove(body, "biome");
    }
}

typedef struct unlinking {
    spx_edit *edit;
    spx_operation operation;
    spx_past past;
} unlinking;

static bool keep_tile(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)slot;
    const unlinking *u = user;
    const char *layer = u->operation.layer.text;
    const spx_map_name maps[] = {spx_value_map(layer), spx_weight_map(layer)};
    for (size_t i = 0; i < SPX_COUNT(maps); i++) {
        spx_tile_id id = {maps[i].text, x, z};
        spx_tile_key target;
        if (spx_derive_target(&u->operation, &u->past, id, u->edit->tiles, &target,
                              u->edit->problem) ||
            spx_edit_tile(u->edit, id, spx_tile_replacement(target),
                          spx_box_of_square(x, z, SPX_TILE_BITS))) {
            return false;
        }
    }
    return true;
}

/* Paints on a grass layer what it has had from its link. */
static spx_err keep_linked_grass(spx_edit *edit, const char *name) {
    if (!edit->tiles->put) { /* the edit is only being tried, and can store no tiles */
        return SPX_OK;
    }
    unlinking u = {edit,
                   {SPX_OPERATION_UNLINK, .layer = spx_name_of(name)},
                   spx_edit_past(edit, edit->before)};
    spx_grid tiles;
    if (!spx_edit_paintable_tiles(edit, NULL, &tiles) &&
        !spx_edit_operation(edit, &u.operation, NULL)) {
        spx_grid_visit(tiles, SPX_GRID_ALL, keep_tile, &u);
    }
    spx_grid_free(&tiles);
    return edit->problem->code;
}

/* Naming the biome that it has keeps the scene's copy: only a regeneration updates one. `name` is
 * absent to keep that too. */
static spx_err give_biome(spx_edit *edit, const char *layer, int index, spx_json name) {
    const spx_fact *old = index < 0 ? NULL : spx_scene_biome_of(edit->before, index);
    if (!old || (name.node && strcmp(old->biome_name.text, spx_json_name(name).text) != 0)) {
        return spx_edit_biome(edit, layer, name);
    }
    return strcmp(old->name.text, layer) == 0 ? SPX_OK : spx_edit_own_biome(edit, layer, old);
}

static spx_err refuse_other_kind(spx_json body, const char *name) {
    return SPX_JSON_FAIL(spx_json_at(&body, "kind"), CONFLICT,
                         "The layer '%s' is of another kind. Delete it first, or use another name.",
                         name);
}

/* GET shows a mask with these as null or empty, and PUT accepts the same back. */
static spx_err put_mask(spx_edit *edit, const char *name, spx_json body) {
    SPX_JSON_EACH (member, &body) {
        bool is_empty = spx_json_is_null(member) ||
                        (spx_json_is_array(member) && !spx_json_first(&member).node);
        if (strcmp(member.key, "kind") != 0 && !is_empty) {
            spx_json_fail(member, SPX_ERR_INVALID_VALUE,
                          "A mask grows nothing, so it has no '%s'. Leave that out.", member.key);
        }
    }
    SPX_TRY(spx_json_status(body));
    return spx_edit_layer_def(edit, name, &(spx_layer_def){.set = SPX_SET_OF_MASK});
}

static spx_err add_linked_grass(spx_edit *edit, const char *layer, spx_set set, spx_json json) {
    spx_name grass = spx_json_name(json);
    SPX_TRY(spx_json_status(json));
    if (set != SPX_SET_PLANTS) {
        return SPX_JSON_FAIL(json, INVALID_VALUE,
                             "Grass can follow only a vegetation layer. Leave 'grass' out.");
    }
    if (strcmp(grass.text, layer) == 0 || spx_scene_fact(edit->draft, SPX_FACT_LAYER, grass.text)) {
        return SPX_JSON_FAIL(json, CONFLICT, "There is a layer '%s' already. Give another name.",
                             grass.text);
    }
    return spx_edit_layer_def(edit, grass.text,
                              &(spx_layer_def){.set = SPX_SET_GRASS, .link = spx_name_of(layer)});
}

spx_err spx_edit_put_layer(spx_edit *edit, const char *name, spx_json body) {
    const spx_plan *plan = edit->before->land.plan;
    int index = spx_plan_layer(plan, name), source = -1;
    bool exists = index >= 0;
    const spx_layer *old = &plan->layers[exists ? index : 0];
    bool is_linked = exists && old->link >= 0;
    enum { FROM_BIOME, FROM_LINK };
    spx_json_object(body, "kind biome link replaces grass");
    int kind =
        spx_json_choice(spx_json_at(&body, "kind"), SPX_LAYER_KINDS, exists ? (int)old->set : -1);
    SPX_TRY(spx_json_status(body));
    if (exists && kind != (int)old->set) {
        return refuse_other_kind(body, name);
    }
    if (kind == SPX_SET_OF_MASK) {
        return put_mask(edit, name, body);
    }
    spx_json grows_from = spx_json_at(&body, "biome");
    bool only_unlinks =
        is_linked && !grows_from.node && spx_json_is_null(spx_json_at(&body, "link"));
    if (!only_unlinks) {
        drop_redundant(edit->before, body);
        grows_from = spx_json_one_of(&body, "biome link", !exists, &source);
    }
    spx_name source_name = spx_json_name(grows_from);

    spx_layer_def def = {.set = source == FROM_LINK ? SPX_SET_GRASS : SPX_SET_PLANTS};
    def.set = kind < 0 ? def.set : (spx_set)kind;
    if (source == FROM_LINK) {
        def.link = source_name;
    } else if (source < 0 && is_linked && !only_unlinks) {
        def.link = plan->layers[old->link].name;
    } else if (exists) {
        def.patches = is_linked ? plan->layers[old->link].name : old->patches_of;
    }
    read_replaces(spx_json_at(&body, "replaces"), &def);
    check_other_layers(plan, name, &body, &def);
    SPX_TRY(spx_json_status(body));
    SPX_TRY(is_linked && !*def.link.text ? keep_linked_grass(edit, name) : SPX_OK);
    spx_json grass = spx_json_at(&body, "grass");
    SPX_TRY(grass.node ? add_linked_grass(edit, name, def.set, grass) : SPX_OK);
    SPX_TRY(spx_edit_layer_def(edit, name, &def));
    return *def.link.text ? spx_edit_fact(edit, SPX_FACT_BIOME, name, NULL)
                          : give_biome(edit, name, index, grows_from);
}

int spx_scene_need_layer(const spx_scene *scene, const char *name, spx_problem *problem) {
    int index = spx_plan_need_layer(scene->land.plan, (spx_json){.problem = problem}, name);
    if (problem->code == SPX_ERR_UNKNOWN_LAYER) {
        problem->code = SPX_ERR_NOT_FOUND;
    }
    return index;
}

spx_err spx_scene_check_link(const spx_scene *scene, const char *name, spx_problem *problem) {
    const spx_plan *plan = scene->land.plan;
    int layer = spx_plan_layer(plan, name);
    if (layer >= 0 && plan->layers[layer].link >= 0 &&
        spx_scene_fact(scene, SPX_FACT_BIOME, name)) {
        return SPX_FAIL(problem, CONFLICT,
                        "The layer '%s' would have both a link and a biome. Undo its later changes "
                        "first.",
                        name);
    }
    return SPX_OK;
}

/* Takes `gone` off the layer's `replaces`. That is logged even if it is not on the list, since an
 * undo might put it there. */
static spx_err stop_replacing(spx_edit *edit, const char *layer, const char *gone) {
    spx_layer_def def;
    SPX_TRY(spx_layer_def_parse(spx_scene_fact_json(edit->draft, SPX_FACT_LAYER, layer), &def,
                                edit->problem));
    spx_buffer base = {0}, json = {0};
    if (def.replaces_count < SPX_MAX_LAYERS) {
        def.replaces[def.replaces_count++] = spx_name_of(gone);
    }
    spx_layer_def_write(&def, "", &base);
    spx_layer_def_write(&def, gone, &json);
    spx_err err = base.failed || json.failed
                      ? spx_no_memory(edit->problem)
                      : spx_edit_fact_over(edit, SPX_FACT_LAYER, layer, spx_buffer_text(&base),
                                           spx_buffer_text(&json));
    spx_buffer_free(&base);
    spx_buffer_free(&json);
    return err;
}

spx_err spx_edit_delete_layer(spx_edit *edit, const char *name) {
    const spx_plan *plan = edit->before->land.plan;
    int index = spx_scene_need_layer(edit->before, name, edit->problem);
    SPX_TRY(edit->problem->code);
    for (int i = 0; i < (int)plan->layer_count; i++) {
        const char *other = plan->layers[i].name.text;
        bool stays = i != index && spx_scene_fact(edit->draft, SPX_FACT_LAYER, other);
        SPX_TRY(stays ? stop_replacing(edit, other, name) : SPX_OK);
    }
    SPX_TRY(spx_edit_clear_map(edit, spx_value_map(name).text));
    SPX_TRY(spx_edit_clear_map(edit, spx_weight_map(name).text));
    SPX_TRY(spx_edit_fact_over(edit, SPX_FACT_BIOME, name,
                               spx_scene_fact_json(edit->draft, SPX_FACT_BIOME, name), NULL));
    return spx_edit_fact(edit, SPX_FACT_LAYER, name, NULL);
}

spx_err spx_edit_delete_layer_and_grass(spx_edit *edit, const char *name) {
    const spx_plan *plan = edit->before->land.plan;
    int index = spx_scene_need_layer(edit->before, name, edit->problem);
    for (size_t i = 0; i < plan->layer_count && index >= 0; i++) {
        if (plan->layers[i].link == index) {
            SPX_TRY(spx_edit_delete_layer(edit, plan->layers[i].name.text));
        }
    }
    return spx_edit_delete_layer(edit, name);
}
