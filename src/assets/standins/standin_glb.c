#include "assets/standins/standin_glb.h"

#include "assets/gltf/glb.h"
#include "assets/images/png.h"
#include "assets/standins/standin.h"
#include "core/base/json_write.h"

/* The binary chunk is these views in order. Each but the last has the accessor of its number. */
enum { POSITIONS, NORMALS, UVS, COLORS, INDICES, IMAGE, VIEW_COUNT };

static const struct {
    spx_glb_component component;
    const char *type;
} accessors[IMAGE] = {{SPX_GLB_F32, "VEC3"},
                      {SPX_GLB_F32, "VEC3"},
                      {SPX_GLB_F32, "VEC2"},
                      {SPX_GLB_U8, "VEC4"},
                      {SPX_GLB_U16, "SCALAR"}};

/* The sampler is trilinear, and clamps to the edge. */
static const char fixed_members[] =
    "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Spinifex\"},"
    "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":"
    "{\"POSITION\":0,\"NORMAL\":1,\"TEXCOORD_0\":2,\"COLOR_0\":3},\"indices\":4,\"material\":0}]}],"
    "\"images\":[{\"bufferView\":5,\"mimeType\":\"image/png\"}],"
    "\"samplers\":[{\"magFilter\":9729,\"minFilter\":9987,\"wrapS\":33071,\"wrapT\":33071}],"
    "\"textures\":[{\"sampler\":0,\"source\":0}]}";

typedef struct chunk {
    spx_buffer bytes;
    size_t starts[VIEW_COUNT], sizes[VIEW_COUNT];
} chunk;

static void add_attribute(spx_buffer *out, const spx_vertex *vertex, int view) {
    if (view == COLORS) {
        spx_buffer_add(out, (uint8_t[]){0, vertex->part, vertex->flexibility, UINT8_MAX}, 4);
    } else if (view == UVS) {
        spx_glb_put_floats(out, (double[]){vertex->uv.u, vertex->uv.v}, 2);
    } else {
        spx_xyz value = view == POSITIONS ? vertex->at : vertex->normal;
        spx_glb_put_floats(out, (double[]){value.x, value.y, value.z}, 3);
    }
}

static spx_err add_view(spx_buffer *out, const spx_standin *model, int view, spx_problem *problem) {
    const spx_mesh *mesh = &model->mesh;
    if (view == IMAGE) {
        uint32_t side = (uint32_t)model->texture_side;
        return spx_png_encode_rgba(model->texels, side, side, out, problem);
    }
    for (size_t i = 0; i < mesh->indices.count && view == INDICES; i++) {
        uint8_t bytes[2];
        spx_store_u16(bytes, mesh->indices.items[i]);
        spx_buffer_add(out, bytes, sizeof bytes);
    }
    for (size_t i = 0; i < mesh->vertices.count && view != INDICES; i++) {
        add_attribute(out, &mesh->vertices.items[i], view);
    }
    return SPX_OK;
}

static spx_err fill_chunk(chunk *binary, const spx_standin *model, spx_problem *problem) {
    for (int view = 0; view < VIEW_COUNT; view++) {
        binary->starts[view] = binary->bytes.size;
        SPX_TRY(add_view(&binary->bytes, model, view, problem));
        binary->sizes[view] = binary->bytes.size - binary->starts[view];
        spx_glb_pad(&binary->bytes, '\0');
    }
    return SPX_OK;
}

/* One at a time: gcc 12 drops the rounding from neighbours in an array of doubles. */
static void put_as_stored(spx_buffer *json, const char *key, spx_xyz at) {
    spx_put_array(json, key);
    spx_put_number(json, NULL, (float)at.x);
    spx_put_number(json, NULL, (float)at.y);
    spx_put_number(json, NULL, (float)at.z);
    spx_end_array(json);
}

static void put_extent(spx_buffer *json, const spx_mesh *mesh) {
    spx_span span = SPX_SPAN_EMPTY;
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        spx_span_add(&span, mesh->vertices.items[i].at);
    }
    put_as_stored(json, "min", span.low);
    put_as_stored(json, "max", span.high);
}

static void put_accessors(spx_buffer *json, const spx_mesh *mesh) {
    spx_put_array(json, "accessors");
    for (int view = 0; view < IMAGE; view++) {
        size_t count = view == INDICES ? mesh->indices.count : mesh->vertices.count;
        spx_put_object(json, NULL);
        spx_put_integer(json, "bufferView", view);
        spx_put_integer(json, "componentType", accessors[view].component);
        spx_put_string(json, "type", accessors[view].type);
        spx_put_integer(json, "count", (int64_t)count);
        if (view == POSITIONS) {
            put_extent(json, mesh);
        } else if (view == COLORS) {
            spx_put_bool(json, "normalized", true);
        }
        spx_end_object(json);
    }
    spx_end_array(json);
}

static void put_views(spx_buffer *json, const chunk *binary) {
    spx_put_array(json, "bufferViews");
    for (int view = 0; view < VIEW_COUNT; view++) {
        spx_put_object(json, NULL);
        spx_put_integer(json, "buffer", 0);
        spx_put_integer(json, "byteOffset", (int64_t)binary->starts[view]);
        spx_put_integer(json, "byteLength", (int64_t)binary->sizes[view]);
        if (view != IMAGE) {
            spx_put_integer(json, "target",
                            view == INDICES ? SPX_GLB_INDEX_TARGET : SPX_GLB_VERTEX_TARGET);
        }
        spx_end_object(json);
    }
    spx_end_array(json);
}

/* Opens an array of one object, for end_sole to close. */
static void put_sole(spx_buffer *json, const char *key) {
    spx_put_array(json, key);
    spx_put_object(json, NULL);
}

static void end_sole(spx_buffer *json) {
    spx_end_object(json);
    spx_end_array(json);
}

static void put_material(spx_buffer *json, const spx_standin *model) {
    put_sole(json, "materials");
    spx_put_string(json, "name", "stand-in");
    spx_put_raw(json, "pbrMetallicRoughness",
                "{\"baseColorTexture\":{\"index\":0},\"metallicFactor\":0}");
    if (model->is_cut_out) {
        spx_put_string(json, "alphaMode", "MASK");
        spx_put_number(json, "alphaCutoff", SPX_STANDIN_ALPHA_CUTOFF);
    }
    end_sole(json);
}

static void put_document(spx_buffer *json, const char *name, const spx_standin *model,
                         const chunk *binary) {
    spx_put_object(json, NULL);
    spx_put_members(json, fixed_members);
    put_sole(json, "nodes");
    spx_put_string(json, "name", name);
    spx_put_integer(json, "mesh", 0);
    end_sole(json);
    put_material(json, model);
    put_accessors(json, &model->mesh);
    put_views(json, binary);
    put_sole(json, "buffers");
    spx_put_integer(json, "byteLength", (int64_t)binary->bytes.size);
    end_sole(json);
    spx_end_object(json);
    spx_glb_pad(json, ' ');
}

static void add_chunk(spx_buffer *out, uint32_t type, const spx_buffer *content) {
    spx_glb_put_chunk_header(out, type, (uint32_t)content->size);
    spx_buffer_add(out, content->data, content->size);
}

static spx_err add_file(spx_buffer *out, const spx_buffer *json, const spx_buffer *binary,
                        spx_problem *problem) {
    enum { HEADER_BYTES = SPX_GLB_HEADER_BYTES + 2 * SPX_GLB_CHUNK_HEADER_BYTES };
    if (json->failed || binary->failed) {
        return spx_no_memory(problem);
    }
    spx_glb_put_header(out, (uint32_t)(HEADER_BYTES + json->size + binary->size));
    add_chunk(out, SPX_GLB_JSON_CHUNK, json);
    add_chunk(out, SPX_GLB_BIN_CHUNK, binary);
    return out->failed ? spx_no_memory(problem) : SPX_OK;
}

spx_err spx_standin_glb(const spx_species *species, int variant, spx_buffer *out,
                        spx_problem *problem) {
    spx_standin model;
    chunk binary = {0};
    spx_buffer json = {0};
    spx_err err = spx_standin_make(species, variant, &model, problem);
    err = err ? err : fill_chunk(&binary, &model, problem);
    if (!err) {
        put_document(&json, species->id.text, &model, &binary);
        err = add_file(out, &json, &binary.bytes, problem);
    }
    spx_buffer_free(&json);
    spx_buffer_free(&binary.bytes);
    spx_standin_free(&model);
    return err;
}
