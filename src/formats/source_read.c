/* spx_source_read: from lines to a scene. Whatever settling that scene would refuse is checked
 * here first, while the line at fault is known. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_copy.h"
#include "base/json_write.h"
#include "formats/source_lines.h"
#include "formats/source_tile.h"
#include "scene/crowding.h"
#include "scene/import.h"
#include "scene/layers.h"
#include "scene/objects.h"
#include "scene/settings.h"

enum { SHEET_DIGITS = 10 };

typedef struct reader {
    spx_source *source;
    spx_problem *problem;
    spx_edit edit; /* of an empty scene, so that facts get the text that edits give them */
    const spx_line *line;
    size_t place;                            /* of the line among those of its kind */
    uint64_t checks[SPX_MAX_TERRAIN_SHEETS]; /* from each sheet's tiles */
} reader;

typedef spx_err (*value_reader)(reader *r, spx_json value);

static bool has_line(const reader *r, spx_line_kind kind, const char *name) {
    return spx_lines_find(r->source, kind, name, 0, 0) != NULL;
}

static spx_err read_setting(reader *r, spx_json value) {
    value.key = r->line->name;
    return spx_edit_setting(&r->edit, r->line->name, value);
}

static spx_err read_wind(reader *r, spx_json value) {
    if (strcmp(r->line->name, "base") != 0) {
        return SPX_FAIL(r->problem, INVALID_SOURCE, "The only wind is 'base'. Name it so.");
    }
    spx_json_object(value, SPX_WIND_BASE_FIELDS);
    static const char *const fields[] = {"direction", "speed", "gustiness", "seed"};
    for (size_t i = 0; i < SPX_COUNT(fields); i++) {
        spx_json_need(&value, fields[i]);
    }
    spx_wind trial = spx_wind_default(0, 0);
    bool has_changed;
    SPX_TRY(spx_wind_change(&trial, value, 0, &has_changed));
    return spx_json_parse(r->line->text, r->line->size, &r->source->wind, r->problem);
}

static spx_err set_fact(reader *r, spx_fact_kind kind, spx_json value) {
    spx_buffer text = {0};
    spx_put_canonical(&text, NULL, value);
    return spx_edit_fact_from(&r->edit, kind, r->line->name, &text);
}

static spx_err read_layer(reader *r, spx_json value) {
    if (r->place == SPX_MAX_LAYERS) {
        return SPX_FAIL(r->problem, LIMIT_EXCEEDED,
                        "A scene has at most %d layers (the limit layers). Delete one.",
                        SPX_MAX_LAYERS);
    }
    spx_layer_def def;
    SPX_TRY(spx_layer_def_read(value, &def));
    return spx_edit_layer_def(&r->edit, r->line->name, &def);
}

/* The set that a layer grows, or -1 if there is no such layer. */
static int set_of(const reader *r, const char *layer) {
    const char *json = spx_scene_fact_json(r->edit.draft, SPX_FACT_LAYER, layer);
    spx_layer_def def;
    return json && !spx_layer_def_parse(json, &def, r->problem) ? (int)def.set : -1;
}

static spx_err check_layer(reader *r, spx_json value) {
    const char *name = r->line->name;
    spx_layer_def def;
    SPX_TRY(spx_layer_def_read(value, &def));
    if (*def.link.text &&
        (def.set != SPX_SET_GRASS || set_of(r, def.link.text) != SPX_SET_PLANTS)) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "The layer '%s' cannot follow '%s'. Only a grass layer has a link, and "
                        "only to a vegetation layer in the file.",
                        name, def.link.text);
    }
    if ((*def.link.text != '\0') == has_line(r, SPX_LINE_BIOME, name)) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "The layer '%s' needs either a 'link' or a biome line. Give it one alone.",
                        name);
    }
    for (size_t i = 0; i < def.replaces_count; i++) {
        const char *other = def.replaces[i].text;
        if (strcmp(other, name) == 0 || set_of(r, other) < (int)def.set) {
            return SPX_FAIL(r->problem, INVALID_SOURCE,
                            "The layer '%s' cannot replace '%s'. Name another layer in the file; "
                            "grass replaces only grass.",
                            name, other);
        }
    }
    return r->problem->code;
}

static spx_err refuse_layer(const reader *r) {
    return SPX_FAIL(r->problem, UNKNOWN_LAYER,
                    "The file has no layer '%s'. Restore that layer, or delete this line.",
                    r->line->name);
}

static spx_line *find_species(const reader *r, spx_json id) {
    char key[SPX_KEY_SIZE];
    snprintf(key, sizeof key, "%s/%s", r->line->name, spx_json_name(id).text);
    return spx_lines_find(r->source, SPX_LINE_SPECIES, key, 0, 0);
}

static spx_err take_in_species(const reader *r, spx_json id, spx_buffer *out) {
    spx_line *line = find_species(r, id);
    if (!line || line->is_listed) {
        return SPX_JSON_FAIL(id, INVALID_SOURCE, "The species '%s' %s. Take it off this list.",
                             spx_json_name(id).text,
                             line ? "is listed twice" : "has no line of its own");
    }
    line->is_listed = true;
    spx_json root, value = spx_line_value(line, &root, r->problem);
    spx_json_object(value, NULL);
    if (strcmp(spx_json_name(spx_json_need(&value, "id")).text, spx_json_name(id).text) != 0) {
        spx_problem_set(r->problem, SPX_ERR_INVALID_SOURCE,
                        "The species '%s' has another 'id'. Make the two agree.", line->name);
    } else if (out->size + line->size > 2 * (size_t)SPX_MAX_JSON_BYTES) {
        spx_problem_set(r->problem, SPX_ERR_LIMIT_EXCEEDED,
                        "The biome is too long (the limit json_bytes). Shorten its species.");
    } else {
        spx_put_canonical(out, NULL, value);
    }
    spx_json_free(&root);
    return spx_line_blame(line->number, r->problem);
}

static void take_in_list(const reader *r, spx_json ids, spx_buffer *out) {
    spx_put_array(out, ids.key);
    SPX_JSON_EACH (id, &ids) {
        take_in_species(r, id, out);
    }
    spx_end_array(out);
}

/* A fault within one of the list's species belongs to that species' line. */
static void blame_species(const reader *r, spx_json ids, const char *list_pointer) {
    char *pointer = r->problem->pointer, *rest;
    if (strncmp(pointer, list_pointer, strlen(list_pointer)) != 0) {
        return;
    }
    size_t index = strtoul(pointer + strlen(list_pointer), &rest, 10);
    ids.problem = &(spx_problem){0};
    SPX_JSON_EACH (id, &ids) {
        const spx_line *line = id.index == index ? find_species(r, id) : NULL;
        if (line) {
            memmove(pointer, rest, strlen(rest) + 1);
            spx_line_blame(line->number, r->problem);
        }
    }
}

static spx_err read_biome(reader *r, spx_json value) {
    if (!has_line(r, SPX_LINE_LAYER, r->line->name)) {
        return refuse_layer(r);
    }
    spx_json_object(value, "name biome kept");
    spx_name name = spx_json_name(spx_json_need(&value, "name"));
    spx_json biome = spx_json_need(&value, "biome"), kept = spx_json_at(&value, "kept");
    spx_json_object(biome, NULL);
    spx_json species = spx_json_need(&biome, "species");
    spx_json_array(spx_json_within(species, SPX_LIMIT_SPECIES), 0, SPX_MAX_SPECIES);

    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    spx_put_string(&text, "name", name.text);
    spx_put_object(&text, "biome");
    SPX_JSON_EACH (member, &biome) {
        if (member.node == species.node) {
            take_in_list(r, species, &text);
        } else {
            spx_put_canonical(&text, member.key, member);
        }
    }
    spx_end_object(&text);
    if (spx_json_array(spx_json_within(kept, SPX_LIMIT_SPECIES), 0, SPX_MAX_SPECIES)) {
        take_in_list(r, kept, &text);
    }
    spx_end_object(&text);
    if (!r->problem->code && spx_edit_fact_from(&r->edit, SPX_FACT_BIOME, r->line->name, &text)) {
        blame_species(r, species, "/biome/species/");
        blame_species(r, kept, "/kept/");
    }
    spx_buffer_free(&text);
    return r->problem->code;
}

static spx_err check_species(reader *r, spx_json value) {
    (void)value;
    return r->line->is_listed
               ? SPX_OK
               : SPX_FAIL(r->problem, INVALID_SOURCE,
                          "No biome lists the species '%s'. Add its id to 'species' in the biome "
                          "line of its layer, or delete this line.",
                          r->line->name);
}

static spx_err read_models(reader *r, spx_json value) {
    spx_json_object(value, NULL);
    SPX_JSON_EACH (model, &value) {
        const char *hash = spx_json_string(model, SIZE_MAX, "");
        if (strlen(hash) != sizeof(spx_hex) - 1 || hash[strspn(hash, "0123456789abcdef")]) {
            spx_json_fail(model, SPX_ERR_INVALID_VALUE,
                          "A model's hash is 16 hex digits. Restore this line, or delete it.");
        }
    }
    return r->problem->code;
}

static spx_err read_sheet(reader *r, spx_json value) {
    const char *number = r->line->name;
    if (strlen(number) != SHEET_DIGITS || strspn(number, "0123456789") != SHEET_DIGITS) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "'%s' is not a sheet's number. Give ten digits, such as 0000000002.",
                        number);
    }
    if (r->place == SPX_MAX_TERRAIN_SHEETS) {
        return SPX_FAIL(r->problem, LIMIT_EXCEEDED,
                        "A scene has at most %d sheets (the limit terrain_sheets). Delete one.",
                        SPX_MAX_TERRAIN_SHEETS);
    }
    spx_json_object(value, "rect width height low high range check");
    spx_json_remove(value, "check");
    SPX_TRY(spx_json_status(value));
    SPX_TRY(set_fact(r, SPX_FACT_SHEET, value)); /* which checks it */
    const spx_fact *fact = spx_scene_fact(r->edit.draft, SPX_FACT_SHEET, number);
    return spx_edit_sheet(&r->edit, number, &fact->sheet,
                          spx_json_at(&value, "range").node ? fact->range_m : NULL);
}

static spx_box tiles_of(const spx_sheet *sheet) {
    return spx_box_coarsen((spx_box){0, 0, sheet->width, sheet->height}, SPX_TILE_BITS);
}

static spx_err read_cells(reader *r, spx_json value, size_t cell_bytes, spx_source_cells *out) {
    if (!spx_source_tile_decode(spx_json_string(value, SIZE_MAX, ""), cell_bytes, out)) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "The cells of this tile are damaged. Restore the whole line from a "
                        "version of the file that imports.");
    }
    return spx_scene_set_tile(r->edit.draft, spx_line_map(r->line).text, r->line->x, r->line->z,
                              spx_tile_key_of(out, cell_bytes), r->problem);
}

#define ONE_SHEET "Take a sheet's line and all its terrain lines from one version of the file."

static spx_err read_terrain(reader *r, spx_json value) {
    const spx_line *line = r->line;
    const spx_fact *fact = spx_scene_fact(r->edit.draft, SPX_FACT_SHEET, line->name);
    if (!fact || !spx_box_has(tiles_of(&fact->sheet), line->x, line->z)) {
        return SPX_FAIL(r->problem, INVALID_SOURCE, "Tile (%d, %d) %s '%s'. " ONE_SHEET, line->x,
                        line->z, fact ? "lies outside the sheet" : "is of the missing sheet",
                        line->name);
    }
    spx_source_cells cells;
    SPX_TRY(read_cells(r, value, sizeof(float), &cells));
    for (size_t i = 0; i < SPX_TILE_CELLS; i++) {
        float y_m = cells.heights_m[i];
        if (!(y_m >= fact->sheet.low_m && y_m <= fact->sheet.high_m)) {
            return SPX_FAIL(r->problem, INVALID_SOURCE,
                            "A height here is %.9g, and its sheet's are finite, from 'low' %.9g to "
                            "'high' %.9g. " ONE_SHEET,
                            y_m, fact->sheet.low_m, fact->sheet.high_m);
        }
    }
    /* Sheets are the last of a scene's facts. */
    size_t place = r->edit.draft->land.terrain.count - 1;
    for (size_t i = r->edit.draft->facts.count - 1; r->edit.draft->facts.items[i] != fact; i--) {
        place--;
    }
    const char *text = spx_json_string(value, SIZE_MAX, "");
    r->checks[place] ^= spx_source_tile_check(line->x, line->z, text, strlen(text));
    return SPX_OK;
}

static spx_err check_sheet(reader *r, spx_json value) {
    const char *number = r->line->name;
    spx_box tiles = tiles_of(&r->edit.draft->land.terrain.sheets[r->place]);
    for (int32_t z = 0; z < tiles.z1; z++) {
        for (int32_t x = 0; x < tiles.x1; x++) {
            if (!spx_lines_find(r->source, SPX_LINE_TERRAIN, number, x, z)) {
                return SPX_FAIL(r->problem, INVALID_SOURCE,
                                "The sheet '%s' lacks its tile (%d, %d). " ONE_SHEET, number, x, z);
            }
        }
    }
    spx_hex check = spx_hash_hex(r->checks[r->place]);
    if (strcmp(spx_json_string(spx_json_at(&value, "check"), SIZE_MAX, check.text), check.text) !=
        0) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "The tiles of the sheet '%s' do not match its 'check', as when a merge "
                        "mixes two heightmaps. " ONE_SHEET " If the mix is meant, delete 'check'.",
                        number);
    }
    return r->problem->code;
}

static spx_err read_paint(reader *r, spx_json value) {
    const spx_line *line = r->line;
    const spx_scene *draft = r->edit.draft;
    if (!has_line(r, SPX_LINE_LAYER, line->name)) {
        return refuse_layer(r);
    }
    if (!spx_scene_owns_map(draft, spx_line_map(line).text)) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "Only a grass layer has weights, and '%s' is none. Delete this line.",
                        line->name);
    }
    spx_rect rect =
        spx_box_rect(spx_box_of_square(line->x, line->z, SPX_TILE_BITS), draft->land.cell_m);
    if (!spx_rect_touches(rect, spx_rect_around((spx_point){0}, SPX_MAX_COORDINATE_M + 1))) {
        return SPX_FAIL(r->problem, INVALID_SOURCE,
                        "Tile (%d, %d) lies more than %d m out (the limit coordinate). Delete it.",
                        line->x, line->z, SPX_MAX_COORDINATE_M);
    }
    spx_source_cells cells;
    return read_cells(r, value, sizeof(uint16_t), &cells);
}

/* Finding a plant's twin means looking at its neighbours, so first those are known to be few. */
static spx_err check_places(const reader *r) {
    const spx_scene *draft = r->edit.draft;
    spx_rect world = spx_rect_around((spx_point){0}, SPX_MAX_COORDINATE_M);
    if (spx_crowding_check(&draft->objects, world, r->problem)) {
        return spx_line_blame(r->source->end_number, r->problem);
    }
    for (size_t i = 0; i < r->source->lines.count; i++) {
        SPX_TRY(spx_allowance_check(r->source->allowance, r->problem));
        const spx_line *line = &r->source->lines.items[i];
        const spx_object *object =
            line->kind == SPX_LINE_OBJECT ? spx_object_set_get(&draft->objects, line->name) : NULL;
        const spx_object *first =
            object && object->role == SPX_OBJECT_PLANT
                ? spx_scene_placed_at(draft, object->key, object->x, object->z)
                : object;
        if (first != object) {
            spx_problem_set(
                r->problem, SPX_ERR_INVALID_SOURCE,
                "The objects '%s' and '%s' are the same species at the same place. Delete one.",
                first->id, object->id);
            return spx_line_blame(line->number, r->problem);
        }
    }
    return SPX_OK;
}

static spx_err read_object(reader *r, spx_json value) {
    spx_object_set *objects = &r->edit.draft->objects;
    if (objects->count == SPX_MAX_OBJECTS) {
        return SPX_FAIL(r->problem, LIMIT_EXCEEDED,
                        "A scene has at most %d objects and removals (the limit objects). Delete "
                        "some.",
                        SPX_MAX_OBJECTS);
    }
    const spx_object *object;
    SPX_TRY(r->line->kind == SPX_LINE_OBJECT ? spx_object_read(r->line->name, value, &object)
                                             : spx_removal_read(r->line->name, value, &object));
    if (object->role == SPX_OBJECT_PLANT) {
        spx_plan_need_kind(r->edit.draft->land.plan, (spx_json){.problem = r->problem},
                           object->key);
    }
    if (!r->problem->code && !spx_object_set_put(objects, object->id, object)) {
        spx_no_memory(r->problem);
    }
    spx_release(object);
    return r->problem->code;
}

static spx_err read_each(reader *r, spx_line_kind kind, value_reader read) {
    r->place = 0;
    for (size_t i = 0; i < r->source->lines.count && !r->problem->code; i++) {
        if (r->source->lines.items[i].kind == kind) {
            SPX_TRY(spx_allowance_check(r->source->allowance, r->problem));
            r->line = &r->source->lines.items[i];
            spx_json root, value = spx_line_value(r->line, &root, r->problem);
            if (spx_json_present(value)) {
                read(r, value);
            }
            spx_json_free(&root);
            spx_line_blame(r->line->number, r->problem);
            r->place++;
        }
    }
    return r->problem->code;
}

static spx_err need_line(const reader *r, spx_line_kind kind, const char *name) {
    if (!has_line(r, kind, name)) {
        spx_problem_set(r->problem, SPX_ERR_INVALID_SOURCE,
                        "The file ends without the %s '%s'. Restore that line.",
                        spx_words_at(SPX_LINE_KINDS, (int)kind).text, name);
    }
    return spx_line_blame(r->source->end_number, r->problem);
}

static spx_err read_facts(reader *r) {
    SPX_TRY(read_each(r, SPX_LINE_SETTING, read_setting));
    for (int i = 0; i < SPX_SETTING_COUNT; i++) {
        SPX_TRY(need_line(r, SPX_LINE_SETTING, spx_words_at(SPX_SETTINGS, i).text));
    }
    SPX_TRY(read_each(r, SPX_LINE_WIND, read_wind));
    SPX_TRY(need_line(r, SPX_LINE_WIND, "base"));
    SPX_TRY(read_each(r, SPX_LINE_SHEET, read_sheet));
    SPX_TRY(read_each(r, SPX_LINE_LAYER, read_layer));
    SPX_TRY(read_each(r, SPX_LINE_LAYER, check_layer));
    SPX_TRY(read_each(r, SPX_LINE_BIOME, read_biome));
    uint32_t last_biome = r->line->number; /* what is left to refuse is the biomes together */
    SPX_TRY(read_each(r, SPX_LINE_SPECIES, check_species));
    spx_scene_settle(r->edit.draft, r->edit.nursery, r->problem);
    return spx_line_blame(last_biome, r->problem);
}

static spx_err read_scene(reader *r) {
    SPX_TRY(spx_edit_begin(&r->edit));
    SPX_TRY(read_facts(r));
    SPX_TRY(read_each(r, SPX_LINE_MODELS, read_models));
    SPX_TRY(read_each(r, SPX_LINE_TERRAIN, read_terrain));
    SPX_TRY(read_each(r, SPX_LINE_SHEET, check_sheet));
    SPX_TRY(read_each(r, SPX_LINE_DENSITY, read_paint));
    SPX_TRY(read_each(r, SPX_LINE_WEIGHT, read_paint));
    SPX_TRY(read_each(r, SPX_LINE_OBJECT, read_object));
    SPX_TRY(check_places(r));
    SPX_TRY(read_each(r, SPX_LINE_REMOVAL, read_object));
    return spx_scene_settle(r->edit.draft, r->edit.nursery, r->problem);
}

spx_err spx_source_read(const void *text, size_t size, const spx_nursery *nursery,
                        spx_allowance *allowance, spx_source **out, spx_problem *problem) {
    *out = NULL;
    spx_source *source = spx_alloc(1, sizeof *source);
    if (!source) {
        return spx_no_memory(problem);
    }
    source->allowance = allowance;
    reader r = {source, problem, .edit = {.nursery = nursery, .problem = problem}};
    spx_err err = spx_lines_scan(source, text, size, problem);
    err = err ? err : read_scene(&r);
    spx_buffer_free(&r.edit.reply);
    source->scene = r.edit.draft;
    if (err) {
        spx_source_free(source);
        return err;
    }
    *out = source;
    return SPX_OK;
}

void spx_source_free(spx_source *source) {
    if (source) {
        spx_free(source->lines.items);
        spx_arena_free(&source->names);
        spx_release(source->scene);
        spx_json_free(&source->wind);
        spx_free(source);
    }
}

spx_json spx_source_wind(const spx_source *source) {
    return spx_json_at(&source->wind, "value");
}

const spx_plan *spx_source_plan(const spx_source *source) {
    return source->scene->land.plan;
}

static void warn_of_models(const spx_line *line, spx_model_finder models, spx_buffer *out) {
    spx_problem problem = {0};
    spx_json root, value = spx_line_value(line, &root, &problem);
    SPX_JSON_EACH (model, &value) {
        const char *wanted = spx_json_string(model, SIZE_MAX, "");
        uint64_t hash;
        if (models.find(models.user, model.key, &hash) &&
            strcmp(spx_hash_hex(hash).text, wanted) != 0) {
            char warning[512];
            snprintf(warning, sizeof warning,
                     "%s: the file was made with the model '%s' of hash %s, and the library's has "
                     "%s. The library's is drawn; PUT /v1/models/%s replaces it.",
                     line->name, model.key, wanted, spx_hash_hex(hash).text, model.key);
            spx_put_string(out, NULL, warning);
        }
    }
    spx_json_free(&root);
    out->failed |= problem.code != SPX_OK;
}

void spx_source_warn(const spx_source *source, spx_model_finder models, spx_buffer *out) {
    for (size_t i = 0; i < source->lines.count; i++) {
        if (source->lines.items[i].kind == SPX_LINE_MODELS) {
            warn_of_models(&source->lines.items[i], models, out);
        }
    }
}
