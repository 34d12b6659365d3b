#include "glbs.h"

#include <string.h>

#include "assets/gltf/glb.h"
#include "core/base/json_write.h"

spx_buffer glb_of(const char *members, const void *bin, size_t bin_bytes) {
    spx_buffer text = {0}, file = {0};
    spx_buffer_printf(&text, "{'asset':{'version':'2.0'},'buffers':[{'byteLength':%zu}],%s}",
                      bin_bytes, members);
    for (size_t i = 0; i < text.size; i++) {
        text.data[i] = text.data[i] == '\'' ? '"' : text.data[i];
    }
    spx_glb_pad(&text, ' ');
    spx_glb_put_header(&file, (uint32_t)(28 + text.size + spx_glb_align(bin_bytes)));
    spx_glb_put_chunk_header(&file, SPX_GLB_JSON_CHUNK, (uint32_t)text.size);
    spx_buffer_add(&file, text.data, text.size);
    spx_glb_put_chunk_header(&file, SPX_GLB_BIN_CHUNK, (uint32_t)spx_glb_align(bin_bytes));
    spx_buffer_add(&file, bin, bin_bytes);
    spx_glb_pad(&file, '\0');
    spx_buffer_free(&text);
    return file;
}

void add_quad(test_primitive *primitive, float x0, float y0, float x1, float y1, float z) {
    const float corners[6][3] = {{x0, y0, z}, {x1, y0, z}, {x1, y1, z},
                                 {x0, y0, z}, {x1, y1, z}, {x0, y1, z}};
    memcpy(primitive->positions[primitive->vertex_count], corners, sizeof corners);
    primitive->vertex_count += 6;
}

spx_buffer glb_of_primitives(const test_primitive *primitives, size_t count, const char *node) {
    spx_buffer bin = {0}, accessors = {0}, meshes = {0}, materials = {0}, members = {0};
    for (size_t i = 0; i < count; i++) {
        const test_primitive *p = &primitives[i];
        for (int part = 0; part < 2; part++) {
            spx_put_object(&accessors, NULL);
            spx_buffer_printf(&accessors,
                              "'bufferView':0,'byteOffset':%zu,'componentType':5126,'type':'VEC3',"
                              "'count':%zu}",
                              bin.size, p->vertex_count);
            spx_buffer_add(&bin, part ? p->colors : p->positions, p->vertex_count * 12);
        }
        spx_put_object(&meshes, NULL);
        spx_buffer_printf(&meshes, "'material':%zu,'attributes':{'POSITION':%zu", i, 2 * i);
        if (p->has_colors) {
            spx_put_integer(&meshes, "COLOR_0", (int64_t)(2 * i + 1));
        }
        spx_buffer_add_text(&meshes, "}}");
        spx_put_object(&materials, NULL);
        spx_buffer_printf(&materials, "'name':'%s'}", p->material);
    }
    spx_buffer_printf(&members,
                      "'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0%s}],"
                      "'bufferViews':[{'buffer':0,'byteLength':%zu}],'accessors':[%s],"
                      "'meshes':[{'primitives':[%s]}],'materials':[%s]",
                      node, bin.size, accessors.data, meshes.data, materials.data);
    spx_buffer file = glb_of(spx_buffer_text(&members), bin.data, bin.size);
    spx_buffer *parts[] = {&bin, &accessors, &meshes, &materials, &members};
    for (size_t i = 0; i < SPX_COUNT(parts); i++) {
        spx_buffer_free(parts[i]);
    }
    return file;
}
