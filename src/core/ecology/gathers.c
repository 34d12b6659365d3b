#include "core/ecology/gathers.h"

#include "core/ecology/biome_fields.h"

enum { MAX_DEBRIS_AN_INSTANCE = 4096, BEING_MEASURED = SPX_DEPTH_UNMEASURED - 1 };

static void refuse_target(spx_json named, const spx_biome *biome, const char *id) {
    spx_guess guess = {.wrong = id};
    for (size_t i = 0; i < biome->species_count; i++) {
        if (biome->species[i].stratum == SPX_STRATUM_DEBRIS) {
            spx_guess_offer(&guess, biome->species[i].id.text);
        }
    }
    spx_json_fail(named, SPX_ERR_UNKNOWN_SPECIES,
                  "The biome has no debris species '%s' to gather. Name one of the debris stratum, "
                  "or add it.%s",
                  id, spx_guess_hint(&guess).text);
}

static void read_gather(spx_json json, spx_biome *biome, spx_species *species) {
    spx_gather gather = {0};
    spx_field_table_read(&spx_gather_fields, json, &biome->arena, &gather);
    const spx_species *target = spx_biome_species(biome, gather.species_id.text);
    if (target && target->stratum == SPX_STRATUM_DEBRIS && (species->is_kept || !target->is_kept)) {
        gather.species = (size_t)(target - biome->species);
        species->gathers[species->gather_count++] = gather;
    } else if (!species->is_kept) { /* a kept species drops what the new biome has no debris for */
        refuse_target(spx_json_at(&json, "species"), biome, gather.species_id.text);
    }
}

/* The list's length was checked with the species' other fields. */
static void read_gathers(spx_json gathers, spx_biome *biome, spx_species *species) {
    if (spx_json_present(spx_json_first(&gathers)) && species->stratum == SPX_STRATUM_GRASS) {
        spx_json_fail(gathers, SPX_ERR_INVALID_VALUE,
                      "Grass grows after debris, so it cannot gather any. Move '%s' to the ground "
                      "stratum, or remove 'gathers'.",
                      species->id.text);
    }
    SPX_JSON_EACH (gather, &gathers) {
        read_gather(gather, biome, species);
    }
}

/* Returns a species on a cycle, or NULL once this one and all below it are measured. */
static const spx_species *measure_gathering(spx_biome *biome, spx_species *species) {
    if (species->gather_depth != SPX_DEPTH_UNMEASURED) {
        return species->gather_depth == BEING_MEASURED ? species : NULL;
    }
    species->gather_depth = BEING_MEASURED;
    int depth = 0;
    for (size_t i = 0; i < species->gather_count; i++) {
        spx_species *gathered = &biome->species[species->gathers[i].species];
        const spx_species *looped = measure_gathering(biome, gathered);
        if (looped) {
            return looped;
        }
        depth = SPX_MAX(depth, gathered->gather_depth + 1);
        species->most_debris += species->gathers[i].count_max * (1 + gathered->most_debris);
    }
    species->gather_depth = depth;
    return NULL;
}

void spx_gathers_read(spx_biome *biome, const spx_json *list, size_t first) {
    SPX_JSON_EACH (item, list) {
        read_gathers(spx_json_at(&item, "gathers"), biome, &biome->species[first + item.index]);
    }
    const spx_species *looped = NULL;
    SPX_JSON_EACH (item, list) {
        spx_species *species = &biome->species[first + item.index];
        looped = looped ? looped : measure_gathering(biome, species);
        if (looped == species) {
            spx_json_fail(spx_json_at(&item, "gathers"), SPX_ERR_INVALID_VALUE,
                          "'%s' gathers itself, directly or through others. Break the cycle.",
                          species->id.text);
        } else if (!looped && species->most_debris > MAX_DEBRIS_AN_INSTANCE) {
            spx_json_fail(spx_json_at(&item, "gathers"), SPX_ERR_LIMIT_EXCEEDED,
                          "One '%s' may gather %.0f pieces. Lower the counts to %d in all.",
                          species->id.text, species->most_debris, MAX_DEBRIS_AN_INSTANCE);
        }
    }
}
