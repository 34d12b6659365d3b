#include "server/handlers/library/sample_plot.h"

#include <nettle/base64.h>
#include <stdio.h>
#include <string.h>

#include "assets/standins/look_file.h"
#include "core/base/json_write.h"
#include "core/scene/biomes.h"
#include "core/scene/objects.h"
#include "core/scene/paint.h"
#include "core/world/manifest.h"
#include "core/world/memory_world.h"
#include "core/world/scene_document.h"
#include "server/handlers/library/handlers.h"

/* It is one bin. Grass that would have more cards than this comes at a coarser level. */
enum { SIDE_M = 64, MOST_CARDS = 60000 };
/* Each variant is a model to make, which costs far more than growing the plot. */
enum { MOST_VARIANTS = 256 };
enum { MOST_HELD = SPX_MAX_SPECIES * SPX_MAX_VARIANTS + SPX_SET_COUNT };

/* A scene with no layers, in a fresh breeze. It takes the generator. */
#define BARE_SOURCE                                                                   \
    "{\"spinifex_source\":1}\n"                                                       \
    "{\"setting\":\"bin_size\",\"value\":64}\n"                                       \
    "{\"setting\":\"cell\",\"value\":1}\n"                                            \
    "{\"setting\":\"generator\",\"value\":%d}\n"                                      \
    "{\"setting\":\"rect\",\"value\":[0,0,64,64]}\n"                                  \
    "{\"setting\":\"seed\",\"value\":0}\n"                                            \
    "{\"wind\":\"base\",\"value\":{\"direction\":[1,0],\"gustiness\":0.6,\"seed\":0," \
    "\"speed\":9}}\n"                                                                 \
    "{\"end\":\"spinifex_source\"}\n"

#define EVEN_PAINT "{\"layer\":\"vegetation\",\"fill\":{}}"
#define RISING_PAINT                         \
    "{\"layer\":\"vegetation\",\"fill\":{}," \
    "\"pattern\":{\"gradient\":{\"from\":[0,0],\"to\":[60,0]}}}"
#define ONE_PLANT                                                                  \
    "{\"model\":{\"species\":\"vegetation/model\",\"position\":[32,32],\"yaw\":0," \
    "\"scale\":1,\"vigour\":0.75}}"

typedef struct plot {
    spx_call *call;
    const spx_biome *biome;
    int generator;
    spx_grower grower;
    const char *paint;           /* or NULL, for one plant with all of its levels */
    SPX_ARRAY(spx_hex) unwanted; /* files that the client holds, or that have been written */
} plot;

/* ---- Growing it ---- */

static spx_err find_biome(void *user, const char *name, spx_json at, const spx_biome **out) {
    (void)name, (void)at;
    *out = spx_retain(((const plot *)user)->biome);
    return SPX_OK;
}

static spx_err calibrate(void *user, const spx_generator *generator, const spx_biome *biome,
                         const spx_calibration **out, spx_problem *problem) {
    spx_call *call = ((const plot *)user)->call;
    return spx_biome_library_calibrate(spx_call_context(call)->library, &call->budget, generator,
                                       biome, out, problem);
}

static spx_err edit_with(spx_edit *edit, const char *text, spx_err (*apply)(spx_edit *, spx_json)) {
    spx_json json;
    if (!spx_json_parse(text, strlen(text), &json, edit->problem)) {
        apply(edit, json);
    }
    spx_json_free(&json);
    return edit->problem->code;
}

static spx_err give_biome(spx_edit *edit, spx_json name) {
    return spx_edit_biome(edit, "vegetation", name);
}

static spx_err add_layers(void *user, spx_edit *edit) {
    (void)user;
    SPX_TRY(spx_edit_fact(edit, SPX_FACT_LAYER, "vegetation", "{\"kind\":\"vegetation\"}"));
    SPX_TRY(spx_edit_fact(edit, SPX_FACT_LAYER, "grass",
                          "{\"kind\":\"grass\",\"link\":\"vegetation\"}"));
    return edit_with(edit, "\"plot\"", give_biome);
}

static spx_err add_plants(void *user, spx_edit *edit) {
    const plot *p = user;
    return p->paint ? edit_with(edit, p->paint, spx_edit_paint)
                    : edit_with(edit, ONE_PLANT, spx_edit_patch_objects);
}

/* Release *out whether or not it succeeds. */
static spx_err make_world(plot *p, const spx_memory_world **out) {
    static const spx_world_change changes[] = {add_layers, add_plants};
    const spx_biome_provider provider = {p, find_biome, calibrate, NULL};
    spx_problem *problem = &p->call->problem;
    char source[sizeof BARE_SOURCE + 16];
    snprintf(source, sizeof source, BARE_SOURCE, p->generator);
    spx_memory_world_read(source, strlen(source), &provider, &p->grower, out, problem);
    for (size_t i = 0; i < SPX_COUNT(changes) && !problem->code; i++) {
        const spx_memory_world *before = *out;
        spx_rect dirty;
        spx_memory_world_edit(before, &provider, changes[i], p, out, &dirty, problem);
        spx_release(before);
    }
    return problem->code;
}

/* ---- Writing it ---- */

static bool is_wanted(const plot *p, uint64_t hash) {
    spx_hex hex = spx_hash_hex(hash);
    for (size_t i = 0; i < p->unwanted.count; i++) {
        if (strcmp(p->unwanted.items[i].text, hex.text) == 0) {
            return false;
        }
    }
    return true;
}

static spx_err put_file(plot *p, uint64_t hash, const spx_bytes *bytes) {
    spx_buffer *out = &p->call->out;
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes->size);
    if (out->size + length > (size_t)SPX_LIMIT(EXPORT_MODEL_BYTES)) {
        return SPX_FAIL(&p->call->problem, LIMIT_EXCEEDED,
                        "The plot's models come to over %d bytes (the limit export_model_bytes). "
                        "Show fewer at a time.",
                        SPX_LIMIT(EXPORT_MODEL_BYTES));
    }
    SPX_TRY(spx_work_budget_take(&p->call->budget, 2 * length, &p->call->problem));
    spx_put_raw(out, spx_hash_hex(hash).text, "\"");
    char *letters = (char *)spx_buffer_extend(out, length);
    if (!letters || !SPX_PUSH(&p->unwanted, spx_hash_hex(hash))) {
        return spx_no_memory(&p->call->problem);
    }
    base64_encode_raw(letters, bytes->size, bytes->data);
    spx_buffer_add_text(out, "\"");
    return SPX_OK;
}

static spx_err put_look(plot *p, const spx_species *species, int variant) {
    spx_problem *problem = &p->call->problem;
    spx_look look = spx_look_find(p->grower.models, species, variant);
    uint32_t count = p->paint ? 1 : look.summary.level_count;
    for (uint32_t level = 0; level < count; level++) {
        const spx_bytes *glb = NULL;
        if (is_wanted(p, spx_look_level_hash(&look, level)) &&
            !spx_work_budget_check(&p->call->budget, problem) &&
            !spx_look_get_level(p->grower.models, species, variant, level, &look, &glb, problem)) {
            put_file(p, spx_look_level_hash(&look, level), glb);
        }
        spx_release(glb);
    }
    return problem->code;
}

static spx_err put_files(plot *p, const spx_world *world, const spx_manifest *manifest) {
    const spx_packed_bin *bins[SPX_SET_COUNT] = {NULL};
    spx_problem *problem = &p->call->problem;
    spx_put_object(&p->call->out, "files");
    spx_world_fetch(world, spx_call_job_options(p->call, 0), manifest->requests, manifest->count,
                    spx_keep_packed_bin, bins);
    for (size_t i = 0; i < manifest->count; i++) {
        if (!problem->code && is_wanted(p, bins[i]->hash)) {
            put_file(p, bins[i]->hash, bins[i]->bytes);
        }
        spx_release(bins[i]);
    }
    for (size_t i = 0; i < p->biome->species_count; i++) {
        for (int variant = 0; variant < p->biome->species[i].variants; variant++) {
            SPX_TRY(put_look(p, &p->biome->species[i], variant));
        }
    }
    spx_end_object(&p->call->out);
    return problem->code;
}

static uint32_t grass_lod(const spx_biome *biome) {
    double cards = 0;
    for (size_t i = 0; i < biome->species_count; i++) {
        if (biome->species[i].stratum == SPX_STRATUM_GRASS) {
            cards += biome->species[i].per_hectare * SIDE_M * SIDE_M / SPX_M2_PER_HECTARE;
        }
    }
    uint32_t lod = 0;
    while (lod < SPX_MAX_LOD && cards > MOST_CARDS << lod) {
        lod++;
    }
    return lod;
}

static spx_err put_bins(plot *p, const spx_world *world) {
    spx_call *call = p->call;
    spx_manifest manifest;
    spx_manifest_plan_rect(world, world->scene->land.rect, SPX_ALL_SETS,
                           (spx_bin_request){.lod = 0}, &manifest, &call->problem);
    for (size_t i = 0; i < manifest.count; i++) {
        bool is_grass = manifest.requests[i].bin.set == SPX_SET_GRASS;
        manifest.requests[i].lod = is_grass ? grass_lod(p->biome) : 0;
    }
    if (!call->problem.code &&
        !spx_manifest_fill(world, spx_call_job_options(call, manifest.instances), &manifest)) {
        spx_put_object(&call->out, "manifest");
        spx_manifest_write(world, &manifest, &call->out);
        spx_end_object(&call->out);
        put_files(p, world, &manifest);
    }
    spx_manifest_free(&manifest);
    return call->problem.code;
}

/* Frees the plot's biome and list, even if the call has failed already. */
static spx_err write_plot(plot *p, const char *key) {
    spx_buffer *out = &p->call->out;
    const spx_memory_world *made = NULL;
    if (!p->call->problem.code && !make_world(p, &made)) {
        spx_put_object(out, key);
        spx_put_object(out, "scene");
        spx_scene_document_write(made->world.scene,
                                 &(spx_scene_document_def){.models = p->grower.models}, out,
                                 &p->call->problem);
        spx_end_object(out);
        spx_put_object(out, "wind");
        spx_wind_write(&made->wind, out);
        spx_end_object(out);
        put_bins(p, &made->world);
        spx_end_object(out);
    }
    spx_release(made);
    spx_release(p->biome);
    spx_free(p->unwanted.items);
    return p->call->problem.code;
}

/* ---- A biome's ---- */

static void read_held(spx_json held, plot *p) {
    spx_json_array(held, 0, MOST_HELD);
    SPX_JSON_EACH (item, &held) {
        spx_hex hex;
        snprintf(hex.text, sizeof hex.text, "%s", spx_json_string(item, sizeof hex.text - 1, ""));
        if (!SPX_PUSH(&p->unwanted, hex)) {
            spx_no_memory(held.problem);
        }
    }
}

static spx_err check_variants(const spx_biome *biome, spx_problem *problem) {
    int count = 0;
    for (size_t i = 0; i < biome->species_count; i++) {
        count += biome->species[i].variants;
    }
    if (count > MOST_VARIANTS) {
        return SPX_FAIL(problem, LIMIT_EXCEEDED,
                        "A plot shows up to %d variants, and the biome has %d. Grow it in a scene.",
                        MOST_VARIANTS, count);
    }
    return SPX_OK;
}

spx_err spx_post_plot(spx_call *call) {
    const spx_json *body = &call->body;
    plot p = {call, .grower = spx_call_context(call)->grower};
    spx_json_object(*body, "biome generator gradient held");
    p.generator =
        (int)spx_json_integer(spx_json_at(body, "generator"), 1, SPX_GENERATOR, SPX_GENERATOR);
    p.paint = spx_json_bool(spx_json_at(body, "gradient"), false) ? RISING_PAINT : EVEN_PAINT;
    read_held(spx_json_at(body, "held"), &p);
    spx_json biome = spx_json_need(body, "biome");
    if (spx_json_present(biome) &&
        !spx_biome_read(biome, (spx_json){.problem = &call->problem}, &p.biome)) {
        check_variants(p.biome, &call->problem);
    }
    return write_plot(&p, NULL);
}

/* ---- A model's ---- */

/* A library that has one model, under any name. */
typedef struct one_model {
    const spx_model_info *info;
    const spx_bytes *glb;
} one_model;

static bool find_model(void *user, const char *name, spx_model_info *out) {
    (void)name;
    *out = *((const one_model *)user)->info;
    return true;
}

static spx_err get_model(void *user, const char *name, const spx_bytes **out,
                         spx_model_info *out_info, spx_problem *problem) {
    (void)problem;
    find_model(user, name, out_info);
    *out = spx_retain(((const one_model *)user)->glb);
    return SPX_OK;
}

spx_err spx_write_model_plot(spx_call *call, const spx_model_info *info, const spx_bytes *glb) {
    static const char biome[] = "{\"species\":[{\"id\":\"model\",\"stratum\":\"canopy\","
                                "\"per_hectare\":0,\"models\":[\"model\"]}]}";
    one_model library = {info, glb};
    plot p = {call, .generator = SPX_GENERATOR, .grower = spx_call_context(call)->grower};
    p.grower.models.user = &library;
    p.grower.models.find = find_model;
    p.grower.models.get = get_model;
    spx_biome_parse(biome, strlen(biome), &p.biome, &call->problem);
    return write_plot(&p, "plot");
}
