#include "assets/exports/world_export.h"

#include "assets/standins/look_file.h"
#include "core/world/instance_iterator.h"
#include "core/world/species_filter.h"

struct spx_world_export {
    spx_world_export_def def;
    spx_arena arena; /* for the filter */
    spx_instance_iterator iterator;
    spx_export *export;
    bool has_wind_colors;
    bool allows_stand_ins; /* for models that species name */
};

static spx_err next_group(void *user, spx_group *out, spx_problem *problem) {
    spx_world_export *e = user;
    spx_job_options job = {.is_bulk = true, e->def.is_cancelled, problem};
    return spx_instance_iterator_next(&e->iterator, job, &out->items, &out->count);
}

static spx_err get_model(void *user, const spx_species *species, int variant, const spx_bytes **out,
                         uint64_t *out_hash, spx_problem *problem) {
    const spx_world_export *e = user;
    spx_look look;
    SPX_TRY(spx_look_get_level(e->def.models, species, variant, 0, &look, out, problem));
    if (species->model_count && !look.model && !e->allows_stand_ins) {
        spx_release(*out);
        return SPX_FAIL(problem, MISSING_MODEL, "The model '%s' was deleted during the export.",
                        species->models[variant].text);
    }
    /* Without wind colours, species that differ only in how they bend share a model. */
    spx_species rigid = *species;
    rigid.flexibility = 0;
    *out_hash = look.model && !e->has_wind_colors
                    ? spx_look_find(e->def.models, &rigid, variant).hash
                    : look.hash;
    return SPX_OK;
}

/* Each option overrides the engine's preset. */
static spx_export_def read_def(spx_parameters from, spx_export_format format) {
    spx_export_def def = spx_export_preset(
        format, (spx_engine)spx_parameter_choice(from, "engine", SPX_ENGINES, SPX_NO_ENGINE));
    spx_axes *axes = &def.axes;
    axes->is_z_up = spx_parameter_choice(from, "up", "y z", axes->is_z_up);
    axes->is_left_handed = spx_parameter_choice(from, "handed", "right left", axes->is_left_handed);
    axes->is_centimetres = spx_parameter_choice(from, "units", "m cm", axes->is_centimetres);
    spx_parameter_point(from, "origin", &axes->origin_m);
    def.is_plain = !spx_parameter_bool(from, "instancing", !def.is_plain);
    def.has_wind_colors = spx_parameter_bool(from, "wind_colors", false);
    return def;
}

static spx_err prepare(spx_world_export *e, spx_parameters from) {
    const spx_scene *scene = e->def.world->scene;
    spx_export_def def = read_def(from, e->def.format);
    spx_filter filter;
    e->has_wind_colors = def.has_wind_colors;
    e->iterator.world = e->def.world;
    e->iterator.rect = spx_parameter_rect(from, "rect", scene->land.rect);
    e->allows_stand_ins = spx_parameter_bool(from, "stand_ins", def.format == SPX_EXPORT_CSV);
    SPX_TRY(spx_filter_read(from, scene->land.plan, &e->arena, &filter));
    if (!e->allows_stand_ins) {
        SPX_TRY(spx_looks_need_models(e->def.models, scene->land.plan, filter.wants_kind,
                                      filter.sets, from.problem));
    }
    e->iterator.sets = filter.sets;
    e->iterator.wants_kind = filter.wants_kind;
    SPX_TRY(spx_instance_iterator_survey(&e->iterator, from.problem));
    SPX_TRY(spx_export_check(&def, e->iterator.survey.instances, from.problem));
    e->export =
        spx_export_new(&def, &(spx_export_source){scene, e->def.name, e, next_group, get_model});
    return e->export ? SPX_OK : spx_no_memory(from.problem);
}

spx_err spx_world_export_new(const spx_world_export_def *def, spx_parameters from,
                             spx_world_export **out) {
    *out = NULL;
    spx_world_export *export = spx_alloc(1, sizeof *export);
    if (!export) {
        return spx_no_memory(from.problem);
    }
    export->def = *def;
    spx_err err = prepare(export, from);
    if (err) {
        spx_world_export_free(export);
        return err;
    }
    *out = export;
    return SPX_OK;
}

void spx_world_export_free(spx_world_export *export) {
    if (export) {
        spx_export_free(export->export);
        spx_instance_iterator_free(&export->iterator);
        spx_arena_free(&export->arena);
        spx_free(export);
    }
}

spx_err spx_world_export_next(spx_world_export *export, spx_buffer *out, spx_problem *problem) {
    return spx_export_next(export->export, out, problem);
}
