/* A material, with its textures' UV sets and transforms turned into what its vertices must have.
 * A value that glTF does not allow is read as the nearest that it does, or as the default. */
#include "assets/gltf/extensions.h"
#include "assets/models/model_reader.h"
#include "core/base/json_copy.h"
#include "core/base/json_write.h"

#define TURN_RADIANS 6.283185307179586
#define GREATEST 1e9

typedef struct reading {
    spx_model_reader *reader;
    spx_material material;
    spx_material_needs *needs;
} reading;

/* Reading there fails nothing. */
static spx_json lenient(spx_json at, spx_problem *ignored) {
    *ignored = (spx_problem){0};
    at.problem = ignored;
    return at;
}

static double number_at(const spx_json *object, const char *key, double least, double most,
                        double fallback) {
    spx_problem ignored;
    spx_json at = lenient(spx_json_at(object, key), &ignored);
    return spx_clamp(spx_json_number(at, -GREATEST, GREATEST, fallback), least, most);
}

/* `values` holds the defaults, of which there are at most four. */
static void numbers_at(const spx_json *object, const char *key, size_t count, double least,
                       double most, double *values) {
    spx_problem ignored;
    double read[4];
    if (spx_json_numbers(lenient(spx_json_at(object, key), &ignored), count, -GREATEST, GREATEST,
                         read)) {
        for (size_t i = 0; i < count; i++) {
            values[i] = spx_clamp(read[i], least, most);
        }
    }
}

/* It stays for as long as the model. */
static const char *keep(const reading *r, const char *text) {
    const char *kept = spx_arena_copy(&r->reader->model->arena, text, strlen(text));
    if (!kept) {
        spx_no_memory(r->reader->problem);
    }
    return kept ? kept : "";
}

/* ---- Textures ---- */

static spx_uv_mapping mapping_of(const spx_json *info) {
    spx_json extensions = spx_json_at(info, "extensions");
    spx_json transform = spx_json_at(&extensions, SPX_GLTF_TEXTURE_TRANSFORM);
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    numbers_at(&transform, "offset", 2, -GREATEST, GREATEST, offset);
    numbers_at(&transform, "scale", 2, -GREATEST, GREATEST, scale);
    double turns = number_at(&transform, "rotation", -1e3, 1e3, 0) / TURN_RADIANS;
    double cosine = turns == 0 ? 1 : spx_cos_turns(turns);
    double sine = turns == 0 ? 0 : spx_sin_turns(turns);
    double set = number_at(info, "texCoord", 0, SPX_GLB_UV_SETS, 0);
    return (spx_uv_mapping){(int)number_at(&transform, "texCoord", 0, SPX_GLB_UV_SETS, set),
                            {cosine * scale[0], sine * scale[1], offset[0], -sine * scale[0],
                             cosine * scale[1], offset[1]}};
}

/* The served UV set that has this mapping, or can be given it; or -1. */
static int find_uv_set(const spx_material_needs *needs, const spx_uv_mapping *mapping) {
    for (int set = 0; set < SPX_MODEL_UV_SETS && mapping->set < SPX_GLB_UV_SETS; set++) {
        bool is_same = needs->mappings[set].set == mapping->set;
        for (size_t i = 0; i < SPX_COUNT(mapping->m); i++) {
            is_same &= needs->mappings[set].m[i] == mapping->m[i];
        }
        if (is_same || set == needs->mapping_count) {
            return set;
        }
    }
    return -1;
}

/* The value if it is one of `allowed`, which ends with a 0, and else 0. */
static int code_at(const spx_json *sampler, const char *key, const int *allowed) {
    int value = (int)number_at(sampler, key, 0, UINT16_MAX, 0);
    while (*allowed && *allowed != value) {
        allowed++;
    }
    return *allowed;
}

static spx_sampler sampler_of(const spx_json *json) {
    static const int magnifying[] = {9728, 9729, 0}, wrapping[] = {33071, 33648, 0};
    static const int minifying[] = {9728, 9729, 9984, 9985, 9986, 9987, 0};
    return (spx_sampler){code_at(json, "magFilter", magnifying),
                         code_at(json, "minFilter", minifying), code_at(json, "wrapS", wrapping),
                         code_at(json, "wrapT", wrapping)};
}

static void leave_out(const reading *r, const char *key, const char *cause) {
    spx_model_note(r->reader->report, "texture_left_out",
                   "The %.40s of the material '%.64s' is left out, since %s", key, r->material.name,
                   cause);
}

static bool ends_with(const char *text, const char *ending) {
    size_t length = text ? strlen(text) : 0;
    return text && length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

/* False if there is one that cannot be used. `group` and `key` must outlive the model. */
static bool read_texture(reading *r, spx_json info, const char *group, const char *key) {
    const spx_glb *glb = r->reader->glb;
    double index = number_at(&info, "index", -1, (double)glb->texture_count, -1);
    if (index < 0 || index >= (double)glb->texture_count) {
        return true;
    }
    const spx_glb_texture *from = &glb->textures[(size_t)index];
    spx_uv_mapping mapping = mapping_of(&info);
    spx_texture texture = {group, key, .sampler = sampler_of(&from->sampler),
                           .uv_set = find_uv_set(r->needs, &mapping)};
    if (texture.uv_set < 0 || r->material.texture_count == SPX_MAX_MATERIAL_TEXTURES) {
        leave_out(r, key,
                  "a material has room for 12 textures, laid out in two ways. Give it the UV map "
                  "and transform of another.");
        return false;
    }
    if (from->image < 0 || !spx_model_read_image(r->reader, from->image, &texture.image)) {
        return false;
    }
    r->needs->mappings[texture.uv_set] = mapping;
    r->needs->mapping_count = SPX_MAX(r->needs->mapping_count, texture.uv_set + 1);
    if (ends_with(key, "ormalTexture")) {
        r->needs->tangent_set = r->needs->tangent_set < 0 ? texture.uv_set : r->needs->tangent_set;
        texture.amount_key = "scale";
        texture.amount = number_at(&info, "scale", -GREATEST, GREATEST, 1);
    } else if (strcmp(key, "occlusionTexture") == 0) {
        texture.amount_key = "strength";
        texture.amount = number_at(&info, "strength", 0, 1, 1);
    }
    r->material.textures[r->material.texture_count++] = texture;
    return true;
}

/* ---- The rest ---- */

static void read_metallic_roughness(reading *r, const spx_json *json) {
    spx_material *m = &r->material;
    numbers_at(json, "baseColorFactor", 4, 0, 1, m->color);
    m->metallic = number_at(json, "metallicFactor", 0, 1, 1);
    m->roughness = number_at(json, "roughnessFactor", 0, 1, 1);
    m->lacks_color_texture =
        !read_texture(r, spx_json_at(json, SPX_COLOR_TEXTURE), SPX_PBR, SPX_COLOR_TEXTURE);
}

/* Plants and stones are not metal, so the diffuse colour is the colour. Only a plain material that
 * has next to none takes its specular one, as a metal. */
static void read_specular_glossiness(reading *r, const spx_json *json) {
    spx_material *m = &r->material;
    double specular[3] = {1, 1, 1};
    numbers_at(json, "diffuseFactor", 4, 0, 1, m->color);
    numbers_at(json, "specularFactor", 3, 0, 1, specular);
    m->roughness = 1 - number_at(json, "glossinessFactor", 0, 1, 1);
    m->lacks_color_texture =
        !read_texture(r, spx_json_at(json, "diffuseTexture"), SPX_PBR, SPX_COLOR_TEXTURE);
    if (spx_json_at(json, "specularGlossinessTexture").node) {
        m->roughness = SPX_MAX(m->roughness, 0.5); /* its factor is only the most that it may be */
        leave_out(r, "specularGlossinessTexture",
                  "engines have no such map. Export it as metallic-roughness.");
    } else if (m->color[0] + m->color[1] + m->color[2] < 0.03 &&
               specular[0] + specular[1] + specular[2] > 0.6) {
        memcpy(m->color, specular, sizeof specular);
        m->metallic = 1;
    }
}

static void read_extension(reading *r, const spx_json *json) {
    const char *name = keep(r, json->key);
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    SPX_JSON_EACH (member, json) {
        if (ends_with(member.key, "Texture")) {
            read_texture(r, member, name, keep(r, member.key));
        } else if (!spx_json_is_object(member)) {
            spx_put_json(&text, member.key, member);
        }
    }
    spx_end_object(&text);
    if (text.failed) {
        spx_no_memory(r->reader->problem);
    }
    r->material.extensions[r->material.extension_count++] =
        (spx_material_extension){name, keep(r, spx_buffer_text(&text))};
    spx_buffer_free(&text);
    if (strcmp(name, "KHR_materials_anisotropy") == 0) { /* it runs along the tangents */
        r->needs->tangent_set = SPX_MAX(r->needs->tangent_set, 0);
    }
}

static void read_material(reading *r, const spx_json *json) {
    spx_material *m = &r->material;
    spx_problem ignored;
    spx_json extensions = spx_json_at(json, "extensions"), pbr = spx_json_at(json, SPX_PBR);
    spx_json glossy = spx_json_at(&extensions, SPX_GLTF_SPECULAR_GLOSSINESS);
    bool is_glossy = glossy.node && !spx_json_at(&pbr, SPX_COLOR_TEXTURE).node;
    if (is_glossy) {
        read_specular_glossiness(r, &glossy);
    } else {
        read_metallic_roughness(r, &pbr);
    }
    read_texture(r, spx_json_at(json, "normalTexture"), "", "normalTexture");
    /* A factor is the most that its texture may be, so it must not stay without that. */
    if (!is_glossy && !read_texture(r, spx_json_at(&pbr, "metallicRoughnessTexture"), SPX_PBR,
                                    "metallicRoughnessTexture")) {
        m->metallic = 0;
    }
    if (read_texture(r, spx_json_at(json, "emissiveTexture"), "", "emissiveTexture")) {
        numbers_at(json, "emissiveFactor", 3, 0, 1, m->emissive);
    }
    read_texture(r, spx_json_at(json, "occlusionTexture"), "", "occlusionTexture");
    m->alpha_mode = (spx_alpha_mode)spx_json_choice(
        lenient(spx_json_at(json, "alphaMode"), &ignored), SPX_ALPHA_MODES, SPX_ALPHA_OPAQUE);
    m->alpha_cutoff = number_at(json, "alphaCutoff", 0, 1, m->alpha_cutoff);
    m->is_double_sided = spx_json_bool(lenient(spx_json_at(json, "doubleSided"), &ignored), false);

    spx_gltf_extensions seen = spx_gltf_exported(SPX_GLTF_INSTANCING); /* it is no material's */
    SPX_JSON_EACH (extension, &extensions) {
        spx_gltf_extensions bit = extension.key ? spx_gltf_exported(extension.key) : 0;
        if ((bit & ~seen) && spx_json_is_object(extension) &&
            m->extension_count < SPX_MAX_MATERIAL_EXTENSIONS) {
            read_extension(r, &extension);
        }
        seen |= bit;
    }
}

spx_err spx_model_read_material(spx_model_reader *reader, int index, spx_material_needs *out) {
    *out =
        (spx_material_needs){{{0, {1, 0, 0, 0, 1, 0}}, {1, {1, 0, 0, 0, 1, 0}}}, .tangent_set = -1};
    reading r = {reader, spx_material_defaults(), out};
    if (index >= 0) {
        r.material.name = keep(&r, reader->glb->materials[index].name);
        read_material(&r, &reader->glb->materials[index].json);
    }
    return SPX_PUSH(&reader->model->materials, r.material) ? reader->problem->code
                                                           : spx_no_memory(reader->problem);
}
