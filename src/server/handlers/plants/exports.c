/* GET S/export.glb, .usda and .csv. */
#include <string.h>

#include "assets/exports/export.h"
#include "assets/gltf/glb.h"
#include "assets/standins/look_file.h"
#include "core/base/mentions.h"
#include "core/world/instance_iterator.h"
#include "server/calls/download.h"
#include "server/calls/query.h"
#include "server/handlers/plants/filter.h"
#include "server/handlers/plants/handlers.h"

/* In the call's arena. The call holds the snapshot, so all of the file is of one revision. */
typedef struct exporting {
    spx_download download;
    spx_call *call;
    spx_instance_iterator iterator;
    spx_export *export;
    bool allows_stand_ins; /* for models that species name */
} exporting;

static spx_err next_group(void *user, spx_group *out, spx_problem *problem) {
    exporting *e = user;
    spx_job_options job = {.is_bulk = true, &e->call->is_cancelled, problem};
    return spx_instance_iterator_next(&e->iterator, job, &out->items, &out->count);
}

static spx_err get_model(void *user, const spx_species *species, int variant, const spx_bytes **out,
                         uint64_t *out_hash, spx_problem *problem) {
    const exporting *e = user;
    spx_look look;
    SPX_TRY(spx_look_get(spx_call_models(e->call), species, variant, &look, problem));
    if (species->model_count && !look.model && !e->allows_stand_ins) {
        spx_release(look.glb);
        return SPX_FAIL(problem, MISSING_MODEL, "The model '%s' was deleted during the export.",
                        species->models[variant].text);
    }
    *out = look.glb;
    *out_hash = look.hash;
    return SPX_OK;
}

static spx_err next_piece(spx_call *call, void *user) {
    return spx_export_next(((exporting *)user)->export, &call->out, &call->problem);
}

static void free_exporting(void *user) {
    exporting *e = user;
    spx_export_free(e->export);
    spx_instance_iterator_free(&e->iterator);
}

/* Each option overrides the engine's preset. */
static spx_export_def read_def(spx_call *call, spx_export_format format) {
    spx_export_def def = spx_export_preset(
        format, (spx_engine)spx_param_choice(call, "engine", SPX_ENGINES, SPX_NO_ENGINE));
    spx_axes *axes = &def.axes;
    axes->is_z_up = spx_param_choice(call, "up", "y z", axes->is_z_up);
    axes->is_left_handed = spx_param_choice(call, "handed", "right left", axes->is_left_handed);
    axes->is_centimetres = spx_param_choice(call, "units", "m cm", axes->is_centimetres);
    spx_param_point(call, "origin", &axes->origin_m);
    def.is_plain = !spx_param_bool(call, "instancing", !def.is_plain);
    def.has_wind_colors = spx_param_bool(call, "wind_colors", false);
    return def;
}

static spx_err check_models(spx_call *call, const spx_filter *filter) {
    const spx_plan *plan = call->snapshot->world.scene->land.plan;
    spx_mentions missing = {0};
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        bool is_wanted = filter->wants_kind[i] && filter->sets >> plan->layers[kind->layer].set & 1;
        for (size_t variant = 0; is_wanted && variant < kind->species->model_count; variant++) {
            const char *name = kind->species->models[variant].text;
            if (!spx_models_find(spx_call_context(call)->models, name, &(spx_model_row){0})) {
                spx_mentions_add(&missing, "'%s' (%s)", name, kind->key);
            }
        }
    }
    return missing.count
               ? SPX_FAIL(&call->problem, MISSING_MODEL,
                          "The library has no model %s. PUT /v1/models/NAME adds one, and "
                          "?stand_ins=true exports stand-ins instead.",
                          spx_mentions_text(&missing))
               : SPX_OK;
}

static spx_err prepare(exporting *e, spx_export_format format) {
    spx_call *call = e->call;
    const spx_scene *scene = call->snapshot->world.scene;
    spx_export_def def = read_def(call, format);
    spx_filter filter;
    e->iterator.world = &call->snapshot->world;
    e->iterator.rect = spx_param_rect(call, "rect", scene->land.rect);
    e->allows_stand_ins = spx_param_bool(call, "stand_ins", format == SPX_EXPORT_CSV);
    SPX_TRY(spx_filter_read(call, &filter));
    SPX_TRY(e->allows_stand_ins ? SPX_OK : check_models(call, &filter));
    e->iterator.sets = filter.sets;
    e->iterator.wants_kind = filter.wants_kind;
    SPX_TRY(spx_instance_iterator_survey(&e->iterator, &call->problem));
    SPX_TRY(spx_export_check(&def, e->iterator.survey.instances, &call->problem));
    e->export = spx_export_new(
        &def, &(spx_export_source){scene, call->open_scene->name.text, e, next_group, get_model});
    return e->export ? SPX_OK : spx_no_memory(&call->problem);
}

spx_err spx_get_export(spx_call *call) {
    static const char *const types[] = {SPX_GLB_TYPE, "model/vnd.usda", "text/csv; charset=utf-8"};
    const char *extension = strrchr(call->url.segments[call->url.segment_count - 1], '.') + 1;
    int format = spx_words_find(SPX_EXPORT_FORMATS, extension);
    exporting *e = spx_arena_alloc(&call->arena, 1, sizeof *e);
    if (!e) {
        return spx_no_memory(&call->problem);
    }
    e->call = call;
    e->download =
        (spx_download){next_piece, free_exporting, e, types[format], .extension = extension};
    if (prepare(e, (spx_export_format)format)) {
        free_exporting(e);
    } else {
        call->download = &e->download;
    }
    return call->problem.code;
}
