#include "core/ecology/biome_fields.h"

#include "core/ecology/biome.h"

/* A row's type, and its member in OWNER, which is the struct that the table fills. */
#define AT(c_type, member) .offset = SPX_OFFSET_OF(c_type, OWNER, member)
#define AND_AT(c_type, member) .second_offset = SPX_OFFSET_OF(c_type, OWNER, member)
#define NUMBER(member) SPX_FIELD_NUMBER, AT(double, member)
#define POSITIVE(member) SPX_FIELD_POSITIVE, AT(double, member)
#define INTEGER(member) SPX_FIELD_INTEGER, AT(int, member)
#define BOOLEAN(member) SPX_FIELD_BOOL, AT(bool, member)
#define TEXT(member) SPX_FIELD_TEXT, AT(const char *, member)
#define NAME(member) SPX_FIELD_NAME, AT(spx_name, member)
#define COLOR(member) SPX_FIELD_COLOR, AT(uint32_t, member)
#define CHOICE(enum_type, member) SPX_FIELD_CHOICE, AT(enum_type, member)
#define RANGE(low, high) SPX_FIELD_RANGE, AT(double, low), AND_AT(double, high)
#define INTEGER_RANGE(low, high) SPX_FIELD_INTEGER_RANGE, AT(int, low), AND_AT(int, high)
#define BAND(member) SPX_FIELD_BAND, AT(spx_band, member)
#define ROUND_BAND(member) SPX_FIELD_ROUND_BAND, AT(spx_band, member)
#define NAMED_BANDS(items, count)                                              \
    SPX_FIELD_NAMED_BANDS, AT(spx_named_band *, items), AND_AT(size_t, count), \
        .max = SPX_MAX_NAMED_BANDS
#define ANGLES(member) SPX_FIELD_ANGLES, AT(spx_angles, member)
#define WEIGHTS(items, count) SPX_FIELD_WEIGHTS, AT(double *, items), AND_AT(size_t, count)
#define EXTRAS(member) SPX_FIELD_EXTRAS, AT(const char *, member)
#define VECTOR(member) SPX_FIELD_VECTOR, AT(double *, member)
#define ONE_OF(enum_type, member) SPX_FIELD_ONE_OF, AT(enum_type, member)
#define NAMES(items, count) SPX_FIELD_NAMES, AT(spx_name *, items), AND_AT(size_t, count)

/* A row's `max`, where that is one of core/base/limits.h. */
#define UP_TO(name)                                      \
    .max = SPX_MAX_##name, .limit = &(const spx_limit) { \
        SPX_LIMIT_##name                                 \
    }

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
    [SPX_FORM_TREE] = 0xb5a48e,      [SPX_FORM_UMBRELLA] = 0xd9996b,
    [SPX_FORM_MALLEE] = 0xbf9a78,    [SPX_FORM_SHEOAK] = 0x625144,
    [SPX_FORM_SHRUB] = 0x6e5b4a,     [SPX_FORM_GRASS_TREE] = 0x302925,
    [SPX_FORM_BROADLEAF] = 0x7a6c5a, [SPX_FORM_CONIFER] = 0x755a48,
};

static double default_height(const void *so_far) {
    return looks_of_stratum[((const spx_species *)so_far)->stratum].height_m;
}

static double default_crown(const void *so_far) {
    return looks_of_stratum[((const spx_species *)so_far)->stratum].crown_m;
}

static double default_color(const void *so_far) {
    return looks_of_stratum[((const spx_species *)so_far)->stratum].color;
}

static double default_bark_color(const void *so_far) {
    return bark_of_form[((const spx_species *)so_far)->form];
}

static double default_flexibility(const void *so_far) {
    return ((const spx_species *)so_far)->form >= SPX_FORM_ROCK ? 0 : 0.5;
}

static double default_opacity(const void *so_far) {
    static const double of_form[SPX_FORM_MOUND + 1] = {
        [SPX_FORM_TREE] = 0.25,   [SPX_FORM_UMBRELLA] = 0.3,   [SPX_FORM_MALLEE] = 0.3,
        [SPX_FORM_SHEOAK] = 0.25, [SPX_FORM_SHRUB] = 0.6,      [SPX_FORM_GRASS_TREE] = 0.7,
        [SPX_FORM_ROSETTE] = 0.6, [SPX_FORM_HUMMOCK] = 0.95,   [SPX_FORM_MAT] = 0.8,
        [SPX_FORM_GRASS] = 0.9,   [SPX_FORM_BROADLEAF] = 0.45, [SPX_FORM_CONIFER] = 0.55,
        [SPX_FORM_FERN] = 0.6,    [SPX_FORM_REED] = 0.8,
    };
    return of_form[((const spx_species *)so_far)->form];
}

static spx_limit per_hectare_limit(const void *so_far) {
    bool is_grass = ((const spx_species *)so_far)->stratum == SPX_STRATUM_GRASS;
    return is_grass ? SPX_LIMIT_GRASS_PER_HECTARE : SPX_LIMIT_PLANTS_PER_HECTARE;
}

static void refuse_solid_grass(spx_json json, void *so_far) {
    const spx_species *species = so_far;
    if (species->solid && species->stratum == SPX_STRATUM_GRASS) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "Grass thins with distance, so it cannot be solid. Move '%s' to the ground "
                      "stratum, or remove 'solid'.",
                      species->id.text);
    }
}

/* Unless it says otherwise, a collider stands on the root. */
static void default_center(spx_json json, void *so_far) {
    spx_collider *c = &((spx_species *)so_far)->collider;
    double height_m = c->height_m > 0 && c->axis == SPX_ALONG_Y ? c->height_m : 2 * c->radius_m;
    c->center_m[1] = json.node ? c->center_m[1] : (height_m + c->size_m[1]) / 2;
}

static void check_collider(spx_json json, void *so_far) {
    const spx_species *species = so_far;
    const spx_collider *c = &species->collider;
    if (c->type && species->stratum == SPX_STRATUM_GRASS) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "Grass thins with distance, so it cannot have a collider. Move '%s' to the "
                      "ground stratum, or remove 'collider'.",
                      species->id.text);
    } else if (c->type == SPX_COLLIDER_CAPSULE && c->height_m < 2 * c->radius_m) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "A capsule's 'height' takes in both its caps. Give at least %g.",
                      2 * c->radius_m);
    }
}

static void default_name_to_id(spx_json json, void *so_far) {
    (void)json;
    spx_species *species = so_far;
    species->name = species->name ? species->name : species->id.text;
}

static void look_up_form(spx_json json, void *so_far) {
    (void)json;
    spx_species *species = so_far;
    int form = spx_words_find(SPX_FORMS, species->form_name.text);
    species->form = form < 0 ? looks_of_stratum[species->stratum].form : (spx_form)form;
    if (!species->form_name.text[0]) {
        species->form_name = spx_words_at(SPX_FORMS, (int)species->form);
    }
}

static void let_models_set_variants(spx_json json, void *so_far) {
    (void)json;
    spx_species *species = so_far;
    species->variants = species->model_count ? (int)species->model_count : species->variants;
}

static void check_weights(spx_json json, void *so_far) {
    const spx_species *species = so_far;
    double sum = 0;
    for (size_t i = 0; i < species->weight_count; i++) {
        sum += species->weights[i];
    }
    if (species->weight_count && (species->weight_count != (size_t)species->variants || sum == 0)) {
        spx_json_fail(json, SPX_ERR_INVALID_VALUE,
                      "'weights' needs %d number%s, one for each model or variant, and not all 0.",
                      species->variants, species->variants == 1 ? "" : "s");
    }
}

#define OWNER spx_gather
static const spx_field gather_rows[] = {
    {"species", NAME(species_id), .is_required = true},
    {"count", INTEGER_RANGE(count_min, count_max), .is_required = true, .max = 1000},
    {"radius", POSITIVE(radius_m), .is_required = true, UP_TO(RADIUS_M)},
};
const spx_field_table spx_gather_fields = {gather_rows, SPX_COUNT(gather_rows)};
#undef OWNER

#define OWNER spx_species
static const spx_field clump_rows[] = {
    {"count", INTEGER(clump_count), .is_required = true, .min = 1, .max = 1000, .default_value = 1},
    {"radius", POSITIVE(clump_radius_m), .is_required = true, UP_TO(RADIUS_M)},
};
static const spx_field_table clump_fields = {clump_rows, SPX_COUNT(clump_rows)};

#define COLLIDER_RADIUS \
    { "radius", POSITIVE(collider.radius_m), .is_required = true, UP_TO(RADIUS_M) }
#define COLLIDER_CENTER \
    { "center", VECTOR(collider.center_m), .min = -200, .max = 200, .finish = default_center }
static const spx_field cylinder_rows[] = {
    COLLIDER_RADIUS,
    {"height", POSITIVE(collider.height_m), .is_required = true, .max = 200},
    {"axis", CHOICE(spx_collider_axis, collider.axis), .words = SPX_COLLIDER_AXES,
     .default_value = SPX_ALONG_Y},
    COLLIDER_CENTER,
};
static const spx_field sphere_rows[] = {COLLIDER_RADIUS, COLLIDER_CENTER};
static const spx_field box_rows[] = {
    {"size", VECTOR(collider.size_m), .is_required = true, .min = 0.001, .max = 200},
    COLLIDER_CENTER,
};
static const spx_field_table cylinder_fields = {cylinder_rows, SPX_COUNT(cylinder_rows)};
static const spx_field_table sphere_fields = {sphere_rows, SPX_COUNT(sphere_rows)};
static const spx_field_table box_fields = {box_rows, SPX_COUNT(box_rows)};
static const spx_field_table no_fields = {box_rows, 0};

/* In the order of spx_collider_type. */
static const spx_field collider_rows[] = {
    {"cylinder", SPX_FIELD_OBJECT, .table = &cylinder_fields},
    {"capsule", SPX_FIELD_OBJECT, .table = &cylinder_fields},
    {"sphere", SPX_FIELD_OBJECT, .table = &sphere_fields},
    {"box", SPX_FIELD_OBJECT, .table = &box_fields},
    {"model", SPX_FIELD_OBJECT, .table = &no_fields},
};
static const spx_field_table collider_fields = {collider_rows, SPX_COUNT(collider_rows)};

static const spx_field species_rows[] = {
    {"id", NAME(id), .is_required = true},
    {"stratum", CHOICE(spx_stratum, stratum), .is_required = true, .words = SPX_STRATA},
    {"per_hectare", NUMBER(per_hectare), .is_required = true, .limit_from = per_hectare_limit},
    {"scale", RANGE(scale_min, scale_max), .min = SPX_LEAST_SCALE, .max = SPX_GREATEST_SCALE,
     .default_value = 1},
    {"height", NUMBER(height_m), .max = 200, .default_from = default_height},
    {"crown", NUMBER(crown_m), UP_TO(RADIUS_M), .default_from = default_crown},
    {"spacing", NUMBER(spacing_m), UP_TO(RADIUS_M)},
    {"footprint", NUMBER(footprint_m), UP_TO(RADIUS_M)},
    {"roots", NUMBER(roots_m), UP_TO(RADIUS_M)},
    {"root_aversion", NUMBER(root_aversion), .max = 1},
    {"soil_affinity", NUMBER(soil_affinity), .max = 1},
    {"patchiness", NUMBER(patchiness), .max = 1},
    {"clump", SPX_FIELD_OBJECT, .table = &clump_fields},
    {"gathers", SPX_FIELD_LIST, .table = &spx_gather_fields, .max = SPX_MAX_GATHERS},
    {"density", BAND(density), .whole = &SPX_DENSITY_BAND},
    {"slope", BAND(slope), .whole = &SPX_SLOPE_BAND},
    {"altitude", BAND(altitude), .whole = &SPX_ALTITUDE_BAND},
    {"aspect", ROUND_BAND(aspect), .whole = &SPX_ASPECT_BAND, .generator = 2},
    {"curvature", BAND(curvature), .whole = &SPX_CURVATURE_BAND, .generator = 2},
    {"curvature_radius", NUMBER(curvature_radius_m), .min = 1, UP_TO(RADIUS_M),
     .default_value = SPX_CURVATURE_RADIUS_M, .generator = 2},
    {"masks", NAMED_BANDS(masks, mask_count), .whole = &SPX_DENSITY_BAND, .generator = 2},
    {"near", NAMED_BANDS(near, near_count), .whole = &SPX_DISTANCE_BAND, .generator = 2},
    {"lean", RANGE(lean_min, lean_max), .max = 80, .generator = 2},
    {"yaw", ANGLES(yaw), .min = -360, .max = 360, .words = SPX_YAW_ORIGINS, .generator = 2},
    {"align", NUMBER(align), .max = 1},
    {"sink", NUMBER(sink_m), UP_TO(RADIUS_M)},
    {"solid", BOOLEAN(solid), .finish = refuse_solid_grass},
    {"name", TEXT(name), .max = 256, .finish = default_name_to_id},
    {"form", NAME(form_name), .words = SPX_FORMS, .finish = look_up_form},
    {"color", COLOR(color), .default_from = default_color},
    {"bark_color", COLOR(bark_color), .default_from = default_bark_color},
    {"models", NAMES(models, model_count), UP_TO(VARIANTS)},
    {"model_scale", NUMBER(model_scale), .min = 0.0001, .max = 10000, .default_value = 1},
    {"variants", INTEGER(variants), .min = 1, UP_TO(VARIANTS), .default_value = 1,
     .finish = let_models_set_variants},
    {"flexibility", NUMBER(flexibility), .max = 1, .default_from = default_flexibility},
    {"collider", ONE_OF(spx_collider_type, collider.type), .table = &collider_fields,
     .finish = check_collider},
    {"opacity", NUMBER(opacity), .max = 1, .default_from = default_opacity},
    {"weights", WEIGHTS(weights, weight_count), .max = SPX_MAX_VARIANTS, .generator = 2,
     .finish = check_weights},
    {"extras", EXTRAS(extras), .generator = 2},
};
const spx_field_table spx_species_fields = {species_rows, SPX_COUNT(species_rows)};
#undef OWNER

#define OWNER spx_biome
static const spx_field patch_rows[] = {
    {"size", NUMBER(patches.size_m), .min = 1, .max = 4096, .default_value = 24},
    {"cover", NUMBER(patches.cover), .min = 0.02, .max = 1, .default_value = 0.5},
    {"stretch", NUMBER(patches.stretch), .min = 1, .max = 8, .default_value = 1},
};
static const spx_field_table patch_fields = {patch_rows, SPX_COUNT(patch_rows)};

static const spx_field biome_rows[] = {
    {"title", TEXT(title), .max = 256, .default_text = ""},
    {"description", TEXT(description), .max = 4096, .default_text = ""},
    {"ground_color", COLOR(ground_color), .default_value = 0xb3835a},
    {"patches", SPX_FIELD_OBJECT, .table = &patch_fields},
    {"species", SPX_FIELD_LIST, .is_required = true, .table = &spx_species_fields, UP_TO(SPECIES)},
    {"$schema", TEXT(schema), .max = 4096},
};
const spx_field_table spx_biome_fields = {biome_rows, SPX_COUNT(biome_rows)};
#undef OWNER
