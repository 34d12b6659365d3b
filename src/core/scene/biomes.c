#include "core/scene/biomes.h"

#include <string.h>

#include "core/base/json_write.h"
#include "core/scene/settings.h"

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

static spx_err copy_biome(spx_edit *edit, const char *layer, const char *name,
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

spx_err spx_edit_biome(spx_edit *edit, const char *layer, spx_json name) {
    const spx_biome *biome;
    spx_name text = spx_json_name(name);
    SPX_TRY(spx_json_status(name));
    SPX_TRY(edit->provider->find(edit->provider->user, text.text, name, &biome));
    spx_err err = copy_biome(edit, layer, text.text, biome);
    spx_release(biome);
    return err;
}

spx_err spx_edit_own_biome(spx_edit *edit, const char *layer, const spx_fact *from) {
    const spx_biome *biome; /* without its kept species */
    SPX_TRY(spx_biome_parse(from->biome->json, strlen(from->biome->json), &biome, edit->problem));
    spx_err err = copy_biome(edit, layer, from->biome_name.text, biome);
    spx_release(biome);
    return err;
}

/* A biome that the request holds becomes the layer's copy, under the name that it had. */
static spx_err take_given_biome(spx_edit *edit, spx_json swap) {
    spx_json_object(swap, "biome if_hash");
    spx_json if_hash = spx_json_at(&swap, "if_hash"), given = spx_json_need(&swap, "biome");
    const char *hash = spx_json_string(if_hash, SIZE_MAX, NULL);
    SPX_TRY(spx_json_status(swap));
    const spx_fact *old = spx_scene_fact(edit->before, SPX_FACT_BIOME, swap.key);
    if (hash && strcmp(hash, spx_hash_hex(old->biome->digest.low).text) != 0) {
        return SPX_JSON_FAIL(if_hash, PRECONDITION_FAILED,
                             "The biome of the layer '%s' has changed. Read it again.", swap.key);
    }
    const spx_biome *biome;
    SPX_TRY(spx_biome_read(given, (spx_json){.problem = edit->problem}, &biome));
    spx_err err = copy_biome(edit, swap.key, old->biome_name.text, biome);
    spx_release(biome);
    return err;
}

static void swap_biomes(spx_edit *edit, spx_json swaps) {
    const spx_plan *plan = edit->before->land.plan;
    spx_json_object(swaps, NULL);
    SPX_JSON_EACH (swap, &swaps) {
        int index = spx_plan_need_layer(plan, swap, swap.key);
        if (index >= 0 && plan->layers[index].set == SPX_SET_OF_MASK) {
            spx_json_fail(swap, SPX_ERR_INVALID_VALUE,
                          "The layer '%s' is a mask, and has no biome. Name another.", swap.key);
        } else if (index >= 0 && plan->layers[index].link >= 0) {
            spx_json_fail(swap, SPX_ERR_INVALID_VALUE,
                          "The layer '%s' follows the biome of '%s'. Swap that one, or PUT the "
                          "layer with a 'biome' to unlink it.",
                          swap.key, plan->layers[plan->layers[index].link].name.text);
        }
        if (spx_json_is_object(swap)) {
            take_given_biome(edit, swap);
        } else {
            spx_edit_biome(edit, swap.key, swap);
        }
    }
}

/* With no later version it still drops the kept species that no object needs any more. */
static spx_err update_biome(spx_edit *edit, const spx_fact *fact) {
    const spx_biome_provider *provider = edit->provider;
    const char *name = fact->biome_name.text;
    const spx_biome *later = NULL;
    if (provider->find_later) {
        SPX_TRY(provider->find_later(provider->user, name, fact->biome, &later, edit->problem));
    }
    spx_err err = later ? copy_biome(edit, fact->name.text, name, later)
                        : spx_edit_own_biome(edit, fact->name.text, fact);
    spx_release(later);
    return err;
}

static void list_taken(spx_edit *edit) {
    spx_put_array(&edit->reply, "biomes_taken");
    for (size_t i = 0; i < edit->draft->facts.count; i++) {
        const spx_fact *now = edit->draft->facts.items[i];
        const spx_fact *old = spx_scene_fact(edit->before, now->kind, now->name.text);
        if (now->biome && (strcmp(now->biome_name.text, old->biome_name.text) != 0 ||
                           !spx_digest_equal(now->biome->digest, old->biome->digest))) {
            spx_put_object(&edit->reply, NULL);
            spx_put_string(&edit->reply, "layer", now->name.text);
            spx_put_string(&edit->reply, "biome", now->biome_name.text);
            spx_put_string(&edit->reply, "hash", spx_hash_hex(now->biome->digest.low).text);
            spx_end_object(&edit->reply);
        }
    }
    spx_end_array(&edit->reply);
}

spx_err spx_edit_regenerate(spx_edit *edit, spx_json body, const spx_point *wind) {
    static const char *const settings[] = {"seed", "generator"};
    spx_json swaps = spx_json_at(&body, "biomes");
    bool asks_for_more = spx_json_present(spx_json_first(&swaps));
    swap_biomes(edit, swaps);
    for (size_t i = 0; i < SPX_COUNT(settings); i++) {
        if (spx_json_present(spx_json_at(&body, settings[i]))) {
            spx_edit_setting(edit, settings[i], spx_json_at(&body, settings[i]));
            asks_for_more = true;
        }
    }
    bool updates = spx_json_bool(spx_json_at(&body, "update_biomes"), !asks_for_more);
    SPX_TRY(spx_json_status(body));
    for (size_t i = 0; i < edit->before->facts.count && updates; i++) {
        const spx_fact *fact = edit->before->facts.items[i];
        if (fact->biome && !spx_json_at(&swaps, fact->name.text).node) {
            SPX_TRY(update_biome(edit, fact));
        }
    }
    list_taken(edit);
    bool takes_biomes = updates || spx_json_present(spx_json_first(&swaps));
    return wind && takes_biomes ? spx_edit_take_wind(edit, *wind) : SPX_OK;
}
