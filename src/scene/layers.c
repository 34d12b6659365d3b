#include "scene/layers.h"

#include <string.h>

#include "base/json_write.h"
#include "scene/biomes.h"

static void read_replaces(spx_json json, spx_layer_def *out) {
    out->replaces_count = spx_json_array(json, 0, SPX_MAX_LAYERS);
    SPX_JSON_EACH (name, &json) {
        out->replaces[name.index] = spx_json_name(name);
    }
}

spx_err spx_layer_def_read(spx_json json, spx_layer_def *out) {
    spx_json_object(json, "kind link replaces");
    out->set = (spx_set)spx_json_choice(spx_json_need(&json, "kind"), SPX_LAYER_KINDS, 0);
    out->link = spx_json_name(spx_json_at(&json, "link"));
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

/* Leaves `without`, and repeats, out of the layers that it replaces. */
static spx_err put_def(spx_edit *edit, const char *name, spx_layer_def *def, const char *without) {
    spx_buffer json = {0};
    spx_put_object(&json, NULL);
    spx_put_string(&json, "kind", spx_words_at(SPX_LAYER_KINDS, (int)def->set).text);
    if (def->link.text[0]) {
        spx_put_string(&json, "link", def->link.text);
    }
    spx_names_sort(def->replaces, def->replaces_count);
    const char *last = "";
    for (size_t i = 0; i < def->replaces_count; i++) {
        const char *other = def->replaces[i].text;
        if (strcmp(other, without) != 0 && strcmp(other, last) != 0) {
            if (!*last) {
                spx_put_array(&json, "replaces");
            }
            spx_put_string(&json, NULL, last = other);
        }
    }
    if (*last) {
        spx_end_array(&json);
    }
    spx_end_object(&json);
    return spx_edit_fact_from(edit, SPX_FACT_LAYER, name, &json);
}

spx_err spx_edit_layer_def(spx_edit *edit, const char *name, spx_layer_def *def) {
    return put_def(edit, name, def, "");
}

static void check_other_layers(const spx_plan *plan, const char *name, const spx_json *body,
                               const spx_layer_def *def) {
    spx_json link = spx_json_at(body, "link"), replaces = spx_json_at(body, "replaces");
    int linked = spx_json_present(link) ? spx_plan_need_layer(plan, link, def->link.text) : -1;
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
        if (index >= 0 && plan->layers[index].set < def->set) {
            spx_json_fail(item, SPX_ERR_INVALID_VALUE,
                          "Grass grows last, so it cannot replace the vegetation layer '%s'. Name "
                          "a grass layer.",
                          other);
        }
    }
}

/* A scene shows a layer with a null link, or with its link's biome, and takes it back so. */
static void drop_redundant(const spx_scene *scene, spx_json body) {
    if (spx_json_is_null(spx_json_at(&body, "link"))) {
        spx_json_remove(body, "link");
    }
    int link = spx_plan_layer(scene->land.plan, spx_json_name(spx_json_at(&body, "link")).text);
    spx_name biome = spx_json_name(spx_json_at(&body, "biome"));
    if (link >= 0 && strcmp(biome.text, spx_scene_biome_of(scene, link)->biome_name.text) == 0) {
        spx_json_remove(body, "biome");
    }
}

spx_err spx_edit_put_layer(spx_edit *edit, const char *name, spx_json body) {
    const spx_plan *plan = edit->before->land.plan;
    int index = spx_plan_layer(plan, name), source;
    bool exists = index >= 0;
    const spx_layer *old = &plan->layers[exists ? index : 0];
    enum { FROM_BIOME, FROM_LINK };
    spx_json_object(body, "kind biome link replaces");
    drop_redundant(edit->before, body);
    spx_json grows_from = spx_json_one_of(&body, "biome link", !exists, &source);
    spx_name source_name = spx_json_name(grows_from);

    spx_layer_def def = {.set = source == FROM_LINK ? SPX_SET_GRASS : SPX_SET_PLANTS};
    def.set = (spx_set)spx_json_choice(spx_json_at(&body, "kind"), SPX_LAYER_KINDS,
                                       (int)(exists ? old->set : def.set));
    if (exists && old->set != def.set) {
        return SPX_JSON_FAIL(
            spx_json_at(&body, "kind"), CONFLICT,
            "The layer '%s' is of the other kind. Delete it first, or use another name.", name);
    }
    if (source == FROM_LINK) {
        def.link = source_name;
    } else if (source < 0 && exists && old->link >= 0) {
        def.link = plan->layers[old->link].name;
    }
    read_replaces(spx_json_at(&body, "replaces"), &def);
    check_other_layers(plan, name, &body, &def);
    SPX_TRY(spx_json_status(body));
    SPX_TRY(put_def(edit, name, &def, ""));

    const spx_fact *biome = spx_scene_fact(edit->draft, SPX_FACT_BIOME, name);
    if (source == FROM_LINK) {
        return spx_edit_fact(edit, SPX_FACT_BIOME, name, NULL);
    }
    /* Naming the biome that it has keeps the scene's copy: only a regeneration updates one. */
    bool stays = source < 0 || (biome && strcmp(biome->biome_name.text, source_name.text) == 0);
    return stays ? SPX_OK : spx_edit_biome(edit, name, grows_from);
}

int spx_scene_need_layer(const spx_scene *scene, const char *name, spx_problem *problem) {
    int index = spx_plan_need_layer(scene->land.plan, (spx_json){.problem = problem}, name);
    if (problem->code == SPX_ERR_UNKNOWN_LAYER) {
        problem->code = SPX_ERR_NOT_FOUND;
    }
    return index;
}

spx_err spx_edit_delete_layer(spx_edit *edit, const char *name) {
    const spx_plan *plan = edit->before->land.plan;
    spx_scene_need_layer(edit->before, name, edit->problem);
    SPX_TRY(edit->problem->code);
    for (size_t i = 0; i < plan->layer_count; i++) {
        const char *other = plan->layers[i].name.text;
        spx_layer_def def;
        SPX_TRY(spx_layer_def_parse(spx_scene_fact_json(edit->draft, SPX_FACT_LAYER, other), &def,
                                    edit->problem));
        SPX_TRY(put_def(edit, other, &def, name));
    }
    SPX_TRY(spx_edit_clear_map(edit, spx_value_map(name).text));
    SPX_TRY(spx_edit_clear_map(edit, spx_weight_map(name).text));
    SPX_TRY(spx_edit_fact(edit, SPX_FACT_BIOME, name, NULL));
    return spx_edit_fact(edit, SPX_FACT_LAYER, name, NULL);
}
