#include "scene/layers.h"

#include <string.h>

#include "base/json_write.h"
#include "scene/settings.h"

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

/* Finds the species of a layer's old biome that must outlive it. */
typedef struct keeper {
    const spx_plan *plan;
    int layer;
    const spx_biome *old, *fresh;
    bool keeps[2 * SPX_MAX_SPECIES];
} keeper;

static void keep_species(keeper *k, const spx_species *species) {
    size_t index = (size_t)(species - k->old->species);
    if (!k->keeps[index] && !spx_biome_species(k->fresh, species->id.text)) {
        k->keeps[index] = true;
        for (size_t i = 0; i < species->gather_count; i++) {
            keep_species(k, &k->old->species[species->gathers[i].species]);
        }
    }
}

static bool keep_for_object(void *user, const spx_object *object) {
    keeper *k = user;
    int index = object->role == SPX_OBJECT_PLANT ? spx_plan_kind(k->plan, object->key) : -1;
    const spx_kind *kind = index < 0 ? NULL : &k->plan->kinds[index];
    if (kind && (kind->layer == k->layer || k->plan->layers[kind->layer].link == k->layer)) {
        keep_species(k, kind->species);
    }
    return true;
}

static void put_kept(const spx_scene *before, const char *layer, const spx_biome *biome,
                     spx_buffer *out) {
    int index = before ? spx_plan_layer(before->land.plan, layer) : -1;
    if (index < 0 || !before->objects.greatest_scale) {
        return;
    }
    keeper k = {before->land.plan, index, before->land.plan->layers[index].biome, biome, {0}};
    spx_object_set_visit_all(&before->objects, keep_for_object, &k);
    size_t count = 0;
    for (size_t i = 0; i < k.old->species_count; i++) {
        if (k.keeps[i] && count++ == 0) {
            spx_put_array(out, "kept");
        }
        if (k.keeps[i]) {
            spx_put_raw(out, NULL, k.old->species[i].json);
        }
    }
    if (count) {
        spx_end_array(out);
    }
}

static spx_err put_biome(spx_edit *edit, const char *layer, const char *name,
                         const spx_biome *biome) {
    const spx_fact *old = spx_scene_fact(edit->draft, SPX_FACT_BIOME, layer);
    bool is_same = old && spx_digest_equal(old->biome->digest, biome->digest);
    spx_buffer json = {0};
    spx_put_object(&json, NULL);
    spx_put_string(&json, "name", name);
    spx_put_raw(&json, "biome", is_same ? old->biome->json : biome->json);
    put_kept(edit->before, layer, biome, &json);
    spx_end_object(&json);
    return spx_edit_fact_from(edit, SPX_FACT_BIOME, layer, &json);
}

/* With `at` absent, a biome that has left the library stays as the scene has it. */
static spx_err take_biome(spx_edit *edit, const char *layer, spx_name name, spx_json at) {
    const spx_biome *biome;
    SPX_TRY(spx_json_status(at));
    SPX_TRY(edit->nursery->find(edit->nursery->user, name.text, at, &biome));
    spx_err err = biome ? put_biome(edit, layer, name.text, biome) : SPX_OK;
    spx_release(biome);
    return err;
}

spx_err spx_edit_biome(spx_edit *edit, const char *layer, spx_json name) {
    return take_biome(edit, layer, spx_json_name(name), name);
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

spx_err spx_edit_renew(spx_edit *edit, spx_json body) {
    const spx_plan *plan = edit->before->land.plan;
    bool updates = spx_json_bool(spx_json_at(&body, "update_biomes"), true);
    spx_json swaps = spx_json_at(&body, "biomes");
    spx_json_object(swaps, NULL);
    SPX_JSON_EACH (swap, &swaps) {
        int index = spx_plan_need_layer(plan, swap, swap.key);
        if (index >= 0 && plan->layers[index].link >= 0) {
            spx_json_fail(
                swap, SPX_ERR_INVALID_VALUE,
                "The layer '%s' follows the biome of '%s'. Swap that one, or PUT the layer "
                "with a 'biome' to unlink it, after which it has only its own paint.",
                swap.key, plan->layers[plan->layers[index].link].name.text);
        }
        spx_edit_biome(edit, swap.key, swap);
    }
    for (size_t i = 0; i < plan->layer_count && updates; i++) {
        const char *layer = plan->layers[i].name.text;
        if (plan->layers[i].link < 0 && !spx_json_at(&swaps, layer).node) {
            SPX_TRY(take_biome(edit, layer, spx_scene_biome_of(edit->before, (int)i)->biome_name,
                               (spx_json){.problem = edit->problem}));
        }
    }
    static const char *const settings[] = {"seed", "generator"};
    for (size_t i = 0; i < SPX_COUNT(settings); i++) {
        if (spx_json_present(spx_json_at(&body, settings[i]))) {
            spx_edit_setting(edit, settings[i], spx_json_at(&body, settings[i]));
        }
    }
    return spx_json_status(body);
}
