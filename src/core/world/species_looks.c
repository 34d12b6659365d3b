#include "core/world/species_looks.h"

#include "core/base/json_write.h"
#include "core/base/name_list.h"

static uint64_t hash_of_form(void) {
    return spx_hash_text(SPX_MODEL_FORM, SPX_VERSION);
}

/* These are all the fields that assets/standins reads. */
spx_look spx_look_of_stand_in(const spx_species *species, int variant) {
    spx_digest digest = {(uint64_t)variant, hash_of_form()};
    spx_digest_add_text(&digest, species->id.text);
    spx_digest_add_integer(&digest, species->form);
    spx_digest_add(&digest, (spx_digest){species->color, species->bark_color});
    spx_digest_add_number(&digest, species->height_m);
    spx_digest_add_number(&digest, species->crown_m);
    spx_digest_add_number(&digest, species->flexibility);
    return (spx_look){.hash = digest.low};
}

/* Species that make no difference to a model share its files. */
spx_look spx_look_of_model(const spx_species *species, int variant, const spx_model_info *info) {
    if (!info->summary.level_count) {
        return spx_look_of_stand_in(species, variant);
    }
    spx_digest digest = {info->hash, hash_of_form()};
    spx_digest_add(&digest, (spx_digest){info->colors.wind, info->colors.paint});
    spx_digest_add_number(&digest, species->model_scale);
    spx_digest_add_number(&digest, info->summary.takes_flexibility ? species->flexibility : 0);
    spx_digest_add_integer(&digest, info->summary.takes_color ? species->color : 0);
    spx_look look = {species->models[variant].text, digest.low, info->summary};
    spx_model_summary_scale(&look.summary, species->model_scale);
    return look;
}

spx_look spx_look_find(spx_model_finder models, const spx_species *species, int variant) {
    spx_model_info info;
    return species->model_count && spx_model_find(models, species->models[variant].text, &info)
               ? spx_look_of_model(species, variant, &info)
               : spx_look_of_stand_in(species, variant);
}

bool spx_look_find_whole(spx_model_finder models, const spx_species *species, int variant,
                         spx_look *out) {
    *out = spx_look_find(models, species, variant);
    return out->model || !models.summarise_stand_in ||
           models.summarise_stand_in(models.cache, species, variant, &out->summary);
}

void spx_looks_write(spx_model_finder models, const spx_species *species, spx_buffer *out) {
    spx_put_array(out, "looks");
    for (int variant = 0; variant < species->variants; variant++) {
        spx_look look;
        out->failed |= !spx_look_find_whole(models, species, variant, &look);
        uint64_t hashes[SPX_MAX_MODEL_LEVELS];
        for (uint32_t level = 0; level < SPX_MAX_MODEL_LEVELS; level++) {
            hashes[level] = spx_look_level_hash(&look, level);
        }
        spx_put_object(out, NULL);
        spx_put_string(out, "model", look.model);
        spx_put_string(out, "hash", spx_hash_hex(look.hash).text);
        spx_model_summary_put(&look.summary, hashes, out);
        spx_end_object(out);
    }
    spx_end_array(out);
}

void spx_looks_warn(spx_model_finder models, const spx_plan *plan, spx_buffer *out) {
    for (const spx_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++) {
        const spx_species *species = kind->species;
        spx_buffer text = {0};
        for (int variant = 0; variant < (int)species->model_count; variant++) {
            if (!spx_look_find(models, species, variant).model) {
                spx_buffer_printf(&text, "%s%s '%s'", text.size ? "" : kind->key,
                                  text.size ? " or" : ": the library has no model",
                                  species->models[variant].text);
            }
        }
        if (text.size) {
            spx_buffer_add_text(&text, ", so a stand-in is drawn. PUT /v1/models/NAME adds one.");
            spx_put_string(out, NULL, spx_buffer_text(&text));
        }
        out->failed |= text.failed;
        spx_buffer_free(&text);
    }
}

spx_err spx_looks_need_models(spx_model_finder models, const spx_plan *plan, const bool *wants_kind,
                              uint32_t sets, spx_problem *problem) {
    spx_mentions missing = {0};
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        bool is_wanted =
            !wants_kind || (wants_kind[i] && sets >> plan->layers[kind->layer].set & 1);
        for (size_t variant = 0; is_wanted && variant < kind->species->model_count; variant++) {
            const char *name = kind->species->models[variant].text;
            if (!spx_look_find(models, kind->species, (int)variant).model) {
                spx_mentions_add(&missing, "'%s' (%s)", name, kind->key);
            }
        }
    }
    return missing.count
               ? SPX_FAIL(problem, MISSING_MODEL,
                          "The library has no model %s. PUT /v1/models/NAME adds one, and "
                          "?stand_ins=true exports stand-ins instead.",
                          spx_mentions_text(&missing))
               : SPX_OK;
}
