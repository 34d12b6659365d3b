#include "core/ecology/species.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/json_copy.h"

#define FIELDS                                                                                  \
    "id stratum per_hectare scale height crown spacing footprint roots root_aversion "          \
    "soil_affinity patchiness clump gathers density slope altitude align sink solid name form " \
    "color bark_color models variants flexibility"

enum { MAX_CLUMP = 1000, MAX_GATHERED = 1000, MAX_HEIGHT_M = 200, MAX_NAME_BYTES = 256 };

/* How a species looks when its biome does not say. */
static const struct {
    double height_m, crown_m;
    spx_form form;
    uint32_t color;
} looks_of_stratum[SPX_STRATUM_COUNT] = {
    {6, 2, SPX_FORM_TREE, 0x5f7048},        {1.5, 0.8, SPX_FORM_SHRUB, 0x74835a},
    {0.5, 0.3, SPX_FORM_HUMMOCK, 0x9aa073}, {0.05, 0.25, SPX_FORM_TWIG, 0x7d7266},
    {0.4, 0.15, SPX_FORM_GRASS, 0xc2b06f},
};

/* Of the forms that have stems. */
static const uint32_t bark_of_form[SPX_FORM_MOUND + 1] = {
    [SPX_FORM_TREE] = 0xb5a48e,   [SPX_FORM_UMBRELLA] = 0xd9996b, [SPX_FORM_MALLEE] = 0xbf9a78,
    [SPX_FORM_SHEOAK] = 0x625144, [SPX_FORM_SHRUB] = 0x6e5b4a,    [SPX_FORM_GRASS_TREE] = 0x302925,
};

static const char *keep(spx_arena *arena, spx_json json, const char *text) {
    const char *copy = text ? spx_arena_copy(arena, text, strlen(text)) : NULL;
    if (!copy) {
        spx_no_memory(json.problem);
    }
    return copy ? copy : "";
}

const char *spx_arena_string(spx_arena *arena, spx_json json, size_t max_bytes,
                             const char *fallback) {
    return keep(arena, json, spx_json_string(json, max_bytes, fallback));
}

const char *spx_arena_json(spx_arena *arena, spx_json json) {
    spx_buffer text = {0};
    if (spx_json_present(json)) {
        spx_put_json(&text, NULL, json);
    }
    const char *copy = keep(arena, json, text.failed ? NULL : spx_buffer_text(&text));
    spx_buffer_free(&text);
    return copy;
}

uint32_t spx_color_read(spx_json json, uint32_t fallback) {
    const char *text = spx_json_string(json, SIZE_MAX, NULL);
    if (!text) {
        return fallback;
    }
    if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7]) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "'%.32s' is not a colour. Write it like \"#b3683f\".", text);
        return fallback;
    }
    return (uint32_t)strtoul(text + 1, NULL, 16);
}

static double read_radius(const spx_json *json, const char *key, double fallback) {
    return spx_json_number(spx_json_within(spx_json_at(json, key), SPX_LIMIT_RADIUS_M), 0,
                           SPX_MAX_RADIUS_M, fallback);
}

static double read_share(const spx_json *json, const char *key, double fallback) {
    return spx_json_number(spx_json_at(json, key), 0, 1, fallback);
}

static void read_placement(const spx_json *json, spx_species *out) {
    spx_limit most =
        out->stratum == SPX_GRASS ? SPX_LIMIT_GRASS_PER_HECTARE : SPX_LIMIT_PLANTS_PER_HECTARE;
    out->per_hectare = spx_json_number(spx_json_within(spx_json_need(json, "per_hectare"), most), 0,
                                       spx_limit_value(most), 0);

    spx_json scale = spx_json_at(json, "scale");
    spx_band range = spx_band_read(scale, (spx_band){SPX_LEAST_SCALE, SPX_GREATEST_SCALE, 0});
    out->scale_min = scale.node ? range.min : 1;
    out->scale_max = scale.node ? range.max : 1;

    out->spacing_m = read_radius(json, "spacing", 0);
    out->footprint_m = read_radius(json, "footprint", 0);
    out->roots_m = read_radius(json, "roots", 0);
    out->root_aversion = read_share(json, "root_aversion", 0);
    out->soil_affinity = read_share(json, "soil_affinity", 0);
    out->patchiness = read_share(json, "patchiness", 0);

    spx_json clump = spx_json_at(json, "clump");
    spx_json_object(clump, "count radius");
    out->clump_count = (int)spx_json_integer(spx_json_need(&clump, "count"), 1, MAX_CLUMP, 1);
    out->clump_radius_m = spx_json_positive(
        spx_json_within(spx_json_need(&clump, "radius"), SPX_LIMIT_RADIUS_M), SPX_MAX_RADIUS_M, 0);

    out->density = spx_band_read(spx_json_at(json, "density"), SPX_DENSITY_BAND);
    out->slope = spx_band_read(spx_json_at(json, "slope"), SPX_SLOPE_BAND);
    out->altitude = spx_band_read(spx_json_at(json, "altitude"), SPX_ALTITUDE_BAND);
    out->align = read_share(json, "align", 0);
    out->sink_m = read_radius(json, "sink", 0);
}

static void read_models(const spx_json *json, spx_arena *arena, spx_species *out) {
    spx_json models = spx_json_at(json, "models");
    out->model_count =
        spx_json_array(spx_json_within(models, SPX_LIMIT_VARIANTS), 0, SPX_MAX_VARIANTS);
    out->models = spx_arena_alloc(arena, out->model_count, sizeof *out->models);
    if (!out->models) {
        spx_no_memory(json->problem);
        return;
    }
    SPX_JSON_EACH (model, &models) {
        out->models[model.index] = spx_json_name(model);
    }
    out->variants = (int)spx_json_integer(
        spx_json_within(spx_json_at(json, "variants"), SPX_LIMIT_VARIANTS), 1, SPX_MAX_VARIANTS, 1);
    if (out->model_count) {
        out->variants = (int)out->model_count;
    }
}

static void read_looks(const spx_json *json, spx_arena *arena, spx_species *out) {
    out->height_m = spx_json_number(spx_json_at(json, "height"), 0, MAX_HEIGHT_M,
                                    looks_of_stratum[out->stratum].height_m);
    out->crown_m = read_radius(json, "crown", looks_of_stratum[out->stratum].crown_m);
    out->solid = spx_json_bool(spx_json_at(json, "solid"), false);
    if (out->solid && out->stratum == SPX_GRASS) {
        spx_json_fail(spx_json_at(json, "solid"), SPX_ERR_INVALID_VALUE,
                      "Grass thins with distance, so it cannot be solid. Move '%s' to the ground "
                      "stratum, or remove 'solid'.",
                      out->id.text);
    }
    out->name = spx_arena_string(arena, spx_json_at(json, "name"), MAX_NAME_BYTES, out->id.text);
    out->color = spx_color_read(spx_json_at(json, "color"), looks_of_stratum[out->stratum].color);

    out->form_name = spx_json_name(spx_json_at(json, "form"));
    int form = spx_words_find(SPX_FORMS, out->form_name.text);
    out->form = form < 0 ? looks_of_stratum[out->stratum].form : (spx_form)form;
    if (!out->form_name.text[0]) {
        out->form_name = spx_words_at(SPX_FORMS, (int)out->form);
    }
    out->bark_color = spx_color_read(spx_json_at(json, "bark_color"), bark_of_form[out->form]);
    out->flexibility = read_share(json, "flexibility", out->form >= SPX_FORM_ROCK ? 0 : 0.5);
    read_models(json, arena, out);
}

spx_err spx_species_read(spx_json json, spx_arena *arena, spx_species *out) {
    spx_json_object(json, FIELDS);
    out->id = spx_json_name(spx_json_need(&json, "id"));
    out->stratum = (spx_stratum)spx_json_choice(spx_json_need(&json, "stratum"), SPX_STRATA, 0);
    read_placement(&json, out);
    read_looks(&json, arena, out);
    out->json = spx_arena_json(arena, json);
    return spx_json_status(json);
}

static void refuse_target(spx_json named, const spx_biome *biome, const char *id) {
    spx_guess guess = {.wrong = id};
    for (size_t i = 0; i < biome->species_count; i++) {
        if (biome->species[i].stratum == SPX_DEBRIS) {
            spx_guess_offer(&guess, biome->species[i].id.text);
        }
    }
    spx_json_fail(named, SPX_ERR_UNKNOWN_SPECIES,
                  "The biome has no debris species '%s' to gather. Name one of the debris stratum, "
                  "or add it.%s",
                  id, spx_guess_hint(&guess).text);
}

static void read_gather(spx_json json, const spx_biome *biome, spx_species *species) {
    spx_json_object(json, "species count radius");
    spx_json named = spx_json_need(&json, "species"), count = spx_json_need(&json, "count");
    spx_name id = spx_json_name(named);
    spx_band range = spx_band_read(count, (spx_band){0, MAX_GATHERED, 0});
    SPX_JSON_EACH (end, &count) {
        spx_json_integer(end, 0, MAX_GATHERED, 0);
    }
    double radius_m = spx_json_positive(
        spx_json_within(spx_json_need(&json, "radius"), SPX_LIMIT_RADIUS_M), SPX_MAX_RADIUS_M, 0);
    const spx_species *target = spx_biome_species(biome, id.text);
    if (target && target->stratum == SPX_DEBRIS && (species->is_kept || !target->is_kept)) {
        species->gathers[species->gather_count++] = (spx_gather){
            (size_t)(target - biome->species), (int)range.min, (int)range.max, radius_m};
    } else if (!species->is_kept) { /* a kept one goes without what the new biome has redefined */
        refuse_target(named, biome, id.text);
    }
}

spx_err spx_species_read_gathers(spx_json json, const spx_biome *biome, spx_species *species) {
    spx_json gathers = spx_json_at(&json, "gathers");
    if (spx_json_array(gathers, 0, SPX_MAX_GATHERS) && species->stratum == SPX_GRASS) {
        spx_json_fail(gathers, SPX_ERR_INVALID_VALUE,
                      "Grass grows after debris, so it cannot gather any. Move '%s' to the ground "
                      "stratum, or remove 'gathers'.",
                      species->id.text);
    }
    SPX_JSON_EACH (gather, &gathers) {
        read_gather(gather, biome, species);
    }
    return spx_json_status(json);
}
