#include "server/service/edit_summary.h"

#include <stdio.h>
#include <string.h>

#include "core/base/json_patch.h"
#include "core/base/json_write.h"

#define CHANGES "change delete add"
/* The members that say where an object is. Each holds x and z by turns. */
#define PLACE_FIELDS "position center points rect polygon"
/* The members that say what an object is, and the word for each. */
#define FORM_FIELDS "position along grid path box circle rect polygon"
#define FORMS "plant row grid road box circle rect polygon"

/* Editors round what they move to the centimetre. */
#define ROUNDING_M 0.015

void spx_edit_notes_add_fact(spx_edit_notes *notes, spx_fact_kind kind, const char *name,
                             const char *before, const char *after) {
    if (spx_text_equal(before, after)) {
        return;
    }
    spx_fact_notes *facts = &notes->facts[kind];
    spx_fact_fate change = !before ? SPX_FACT_ADDED : after ? SPX_FACT_CHANGED : SPX_FACT_DELETED;
    facts->counts[change]++;
    if (change >= facts->change) {
        facts->change = change;
        snprintf(facts->name, sizeof facts->name, "%s", name);
    }
}

void spx_edit_notes_add_operation(spx_edit_notes *notes, const spx_operation *operation) {
    if (notes->operation_count++ == 0) {
        notes->first_operation = *operation;
    }
}

void spx_edit_notes_write_counts(const spx_edit_notes *notes, spx_buffer *out) {
    static const char *const keys[SPX_FACT_KIND_COUNT] = {
        [SPX_FACT_SETTING] = "settings", [SPX_FACT_OBJECT] = "objects",
        [SPX_FACT_REMOVAL] = "removals", [SPX_FACT_LAYER] = "layers",
        [SPX_FACT_BIOME] = "biomes",     [SPX_FACT_HEIGHTMAP] = "heightmaps",
    };
    spx_put_object(out, "differences");
    for (size_t kind = 0; kind < SPX_FACT_KIND_COUNT; kind++) {
        const size_t *counts = notes->facts[kind].counts;
        spx_put_object(out, keys[kind] ? keys[kind] : spx_fact_word((spx_fact_kind)kind));
        spx_put_integer(out, "added", (int64_t)counts[SPX_FACT_ADDED]);
        spx_put_integer(out, "changed", (int64_t)counts[SPX_FACT_CHANGED]);
        spx_put_integer(out, "deleted", (int64_t)counts[SPX_FACT_DELETED]);
        spx_end_object(out);
    }
    spx_end_object(out);
    spx_put_integer(out, "paint_tiles", (int64_t)notes->paint_tiles);
}

static size_t count_of(const spx_fact_notes *facts) {
    return facts->counts[SPX_FACT_ADDED] + facts->counts[SPX_FACT_CHANGED] +
           facts->counts[SPX_FACT_DELETED];
}

static void put_phrase(spx_buffer *out, const char *action, const char *subject, const char *name,
                       size_t count) {
    spx_put_string(out, "action", action);
    spx_put_string(out, "subject", subject);
    spx_put_string(out, "name", count == 1 ? name : NULL);
    spx_put_integer(out, "count", (int64_t)count);
}

/* ---- One object ---- */

/* How the places of an object differ from what they were. */
typedef struct movement {
    size_t count; /* of the numbers so far */
    double offset_m[2];
    bool is_uneven;
} movement;

static void compare_places(spx_json before, spx_json after, movement *m) {
    if (!spx_json_is_array(before) && !spx_json_is_object(before)) {
        m->is_uneven |= spx_json_is_array(after) || spx_json_is_object(after);
        if (!m->is_uneven) {
            double offset_m = spx_json_number(after, -HUGE_VAL, HUGE_VAL, 0) -
                              spx_json_number(before, -HUGE_VAL, HUGE_VAL, 0);
            m->offset_m[m->count % 2] = m->count < 2 ? offset_m : m->offset_m[m->count % 2];
            m->is_uneven = fabs(offset_m - m->offset_m[m->count++ % 2]) > ROUNDING_M;
        }
        return;
    }
    spx_json a = spx_json_first(&before), b = spx_json_first(&after);
    for (; a.node && b.node; a = spx_json_next(a), b = spx_json_next(b)) {
        compare_places(a, b, m);
    }
    m->is_uneven |= a.node || b.node;
}

/* Lists the keys of a patch, but for those of places, which it compares. */
static void list_fields(spx_json patch, spx_json before, movement *m, spx_buffer *out) {
    SPX_JSON_EACH (member, &patch) {
        spx_json old = spx_json_at(&before, member.key);
        bool was_there = old.node && !spx_json_is_null(member);
        if (was_there && spx_words_find(PLACE_FIELDS, member.key) >= 0) {
            compare_places(old, member, m);
        } else if (was_there && spx_words_find(FORM_FIELDS, member.key) >= 0) {
            list_fields(member, old, m, out);
        } else if (spx_words_find(FORM_FIELDS, member.key) >= 0) {
            m->is_uneven = true; /* it has become another kind of object */
        } else {
            spx_put_string(out, NULL, member.key);
        }
    }
}

/* Writes `fields`, and gives the action. */
static const char *put_object_change(spx_json before, spx_json after, spx_buffer *out) {
    spx_buffer text = {0};
    spx_json patch = {0};
    movement m = {0};
    spx_put_difference(&text, NULL, before, after);
    out->failed |= text.failed;
    if (!text.failed && !spx_json_parse(text.data, text.size, &patch, before.problem)) {
        spx_put_array(out, "fields");
        list_fields(patch, before, &m, out);
        spx_end_array(out);
    }
    spx_json_free(&patch);
    spx_buffer_free(&text);
    return m.is_uneven ? "reshape" : m.count ? "move" : "change";
}

static spx_json parse_object(const spx_scene *scene, const char *id, spx_problem *problem) {
    const char *text = spx_scene_fact_json(scene, SPX_FACT_OBJECT, id);
    spx_json json = {.problem = problem};
    if (text) {
        spx_json_parse(text, strlen(text), &json, problem);
    }
    return json;
}

static void put_object(const spx_edit *edit, const spx_fact_notes *objects, spx_buffer *out) {
    spx_json before = parse_object(edit->before, objects->name, edit->problem);
    spx_json after = parse_object(edit->draft, objects->name, edit->problem);
    const spx_json *object = after.node ? &after : &before;
    int form;
    spx_json_one_of(object, FORM_FIELDS, false, &form);
    spx_name action = spx_words_at(CHANGES, (int)objects->change);
    if (form >= 0) {
        put_phrase(out,
                   before.node && after.node ? put_object_change(before, after, out) : action.text,
                   spx_words_at(FORMS, form).text, objects->name, 1);
    }
    if (spx_json_at(object, "species").node) {
        spx_put_json(out, "species", spx_json_at(object, "species"));
    }
    spx_json_free(&before);
    spx_json_free(&after);
}

/* ---- Each kind of edit ---- */

static void put_objects(const spx_edit *edit, const spx_fact_notes *objects, spx_buffer *out) {
    size_t count = count_of(objects);
    if (count == 1) {
        put_object(edit, objects, out);
    } else {
        bool is_alike = objects->counts[objects->change] == count;
        put_phrase(out, is_alike ? spx_words_at(CHANGES, (int)objects->change).text : "change",
                   "object", NULL, count);
    }
}

static void put_removal(const spx_fact_notes *removals, bool is_pin, spx_buffer *out) {
    char key[SPX_KEY_SIZE];
    int32_t x, z;
    const char *action = removals->change == SPX_FACT_ADDED ? "remove" : "restore";
    put_phrase(out, is_pin ? "pin" : action, "plant", removals->name, 1);
    if (spx_instance_id_parse(removals->name, key, &x, &z)) {
        spx_put_string(out, "species", key);
    }
}

static void put_heightmaps(const spx_edit *edit, const spx_fact_notes *maps, spx_buffer *out) {
    bool is_deletion = maps->change == SPX_FACT_DELETED;
    const spx_fact *fact =
        spx_scene_fact(is_deletion ? edit->before : edit->draft, SPX_FACT_HEIGHTMAP, maps->name);
    put_phrase(out, is_deletion ? "delete" : "import", "heightmap",
               fact ? fact->heightmap_name.text : NULL, maps->counts[maps->change]);
}

static void put_biomes(const spx_edit *edit, const spx_fact_notes *biomes, spx_buffer *out) {
    const spx_fact *old = spx_scene_fact(edit->before, SPX_FACT_BIOME, biomes->name);
    const spx_fact *now = spx_scene_fact(edit->draft, SPX_FACT_BIOME, biomes->name);
    bool is_swap = !old || strcmp(old->biome_name.text, now->biome_name.text) != 0;
    put_phrase(out, is_swap ? "swap" : "change", "biome", now->biome_name.text, 1);
    spx_put_string(out, "layer", biomes->name);
}

static void put_summary(const spx_edit *edit, const spx_edit_notes *notes, const char *kind,
                        spx_buffer *out) {
    const spx_fact_notes *facts = notes->facts;
    const spx_operation *operation = &notes->first_operation;
    bool is_density = strcmp(kind, "density") == 0;
    if (is_density || operation->action) {
        put_phrase(out, is_density ? "import" : operation->action, "paint", operation->layer.text,
                   1);
    } else if (count_of(&facts[SPX_FACT_REMOVAL])) {
        put_removal(&facts[SPX_FACT_REMOVAL], strcmp(kind, "pin") == 0, out);
    } else if (count_of(&facts[SPX_FACT_OBJECT])) {
        put_objects(edit, &facts[SPX_FACT_OBJECT], out);
    } else if (count_of(&facts[SPX_FACT_HEIGHTMAP])) {
        put_heightmaps(edit, &facts[SPX_FACT_HEIGHTMAP], out);
    } else if (count_of(&facts[SPX_FACT_LAYER])) {
        put_phrase(out, spx_words_at(CHANGES, (int)facts[SPX_FACT_LAYER].change).text, "layer",
                   facts[SPX_FACT_LAYER].name, 1);
    } else if (count_of(&facts[SPX_FACT_BIOME])) {
        put_biomes(edit, &facts[SPX_FACT_BIOME], out);
    } else {
        put_phrase(out, "change", "setting", facts[SPX_FACT_SETTING].name,
                   count_of(&facts[SPX_FACT_SETTING]));
    }
}

spx_err spx_edit_summarise(const spx_edit *edit, const spx_edit_notes *notes, const char *kind,
                           spx_buffer *out) {
    if (spx_words_find("create source undo redo", kind) >= 0) {
        return SPX_OK;
    }
    spx_put_object(out, NULL);
    put_summary(edit, notes, kind, out);
    spx_put_rect_or_null(out, "rect", edit->touched);
    spx_end_object(out);
    return out->failed ? spx_no_memory(edit->problem) : edit->problem->code;
}
