#include "core/world/species_looks.h"

#include "core/base/json_write.h"

/* From all that it is made of, so that listing a stand-in does not take making it. */
spx_look spx_look_of_stand_in(const spx_species *species, int variant) {
    return (spx_look){
        .hash = spx_hash_text(spx_hash_text((uint64_t)variant, SPX_VERSION), species->json)};
}

spx_look spx_look_find(spx_model_finder models, const spx_species *species, int variant) {
    uint64_t hash;
    return species->model_count && models.find(models.user, species->models[variant].text, &hash)
               ? (spx_look){species->models[variant].text, .hash = hash}
               : spx_look_of_stand_in(species, variant);
}

void spx_looks_write(spx_model_finder models, const spx_species *species, spx_buffer *out) {
    spx_put_array(out, "looks");
    for (int variant = 0; variant < species->variants; variant++) {
        spx_look look = spx_look_find(models, species, variant);
        spx_put_object(out, NULL);
        spx_put_string(out, "model", look.model);
        spx_put_string(out, "hash", spx_hash_hex(look.hash).text);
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
