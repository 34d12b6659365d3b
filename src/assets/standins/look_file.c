#include "assets/standins/look_file.h"

#include "assets/standins/standin_glb.h"

spx_err spx_look_get(spx_model_finder models, const spx_species *species, int variant,
                     spx_look *out, spx_problem *problem) {
    *out = (spx_look){0};
    if (species->model_count) {
        out->model = species->models[variant].text;
        SPX_TRY(models.get(models.user, out->model, &out->glb, &out->hash, problem));
    }
    if (out->glb) {
        return SPX_OK;
    }
    *out = spx_look_of_stand_in(species, variant);
    spx_buffer glb = {0};
    if (!spx_standin_glb(species, variant, &glb, problem) && !(out->glb = spx_bytes_take(&glb))) {
        spx_no_memory(problem);
    }
    spx_buffer_free(&glb);
    return problem->code;
}
