#include "assets/gltf/extensions.h"

#include <string.h>

#include "core/base/memory.h"

/* How an export lists an extension that it uses. */
typedef enum listing { NOT_EXPORTED, USED, REQUIRED } listing;

/* A row's place is its bit, and exports list extensions in this order. */
static const struct {
    const char *name;
    listing listed_as;
    bool is_supported;
    const char *compression;
} extensions[] = {
    {SPX_GLTF_INSTANCING, REQUIRED, .is_supported = true},
    {SPX_GLTF_WEBP, REQUIRED, .is_supported = true},
    {SPX_GLTF_BASISU, REQUIRED, .is_supported = false},
    {"KHR_texture_transform", USED, .is_supported = true},
    {"KHR_materials_anisotropy", USED, .is_supported = true},
    {"KHR_materials_clearcoat", USED, .is_supported = true},
    {"KHR_materials_diffuse_transmission", USED, .is_supported = true},
    {"KHR_materials_dispersion", USED, .is_supported = true},
    {"KHR_materials_emissive_strength", USED, .is_supported = true},
    {"KHR_materials_ior", USED, .is_supported = true},
    {"KHR_materials_iridescence", USED, .is_supported = true},
    {"KHR_materials_pbrSpecularGlossiness", USED, .is_supported = true},
    {"KHR_materials_sheen", USED, .is_supported = true},
    {"KHR_materials_specular", USED, .is_supported = true},
    {"KHR_materials_transmission", USED, .is_supported = true},
    {"KHR_materials_unlit", USED, .is_supported = true},
    {"KHR_materials_volume", USED, .is_supported = true},
    {"KHR_materials_variants", NOT_EXPORTED, .is_supported = true},
    {"KHR_mesh_quantization", NOT_EXPORTED, .is_supported = true},
    {"KHR_draco_mesh_compression", .compression = "Draco"},
    {"EXT_meshopt_compression", .compression = "meshopt"},
    {"KHR_meshopt_compression", .compression = "meshopt"},
};

_Static_assert(SPX_COUNT(extensions) <= 8 * sizeof(spx_gltf_extensions), "a bit for each");

static int find(const char *name) {
    for (size_t i = 0; i < SPX_COUNT(extensions); i++) {
        if (strcmp(extensions[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

spx_gltf_extensions spx_gltf_exported(const char *name) {
    int row = find(name);
    return row >= 0 && extensions[row].listed_as != NOT_EXPORTED ? 1u << row : 0;
}

spx_gltf_extensions spx_gltf_required(spx_gltf_extensions used) {
    spx_gltf_extensions required = 0;
    for (size_t i = 0; i < SPX_COUNT(extensions); i++) {
        required |= extensions[i].listed_as == REQUIRED ? 1u << i : 0;
    }
    return used & required;
}

const char *spx_gltf_take_first(spx_gltf_extensions *set) {
    size_t row = 0;
    while (row + 1 < SPX_COUNT(extensions) && !(*set >> row & 1)) {
        row++;
    }
    *set &= *set - 1;
    return extensions[row].name;
}

bool spx_gltf_is_supported(const char *name) {
    int row = find(name);
    return row >= 0 && extensions[row].is_supported;
}

const char *spx_gltf_compression(const char *name) {
    int row = find(name);
    return row >= 0 ? extensions[row].compression : NULL;
}
