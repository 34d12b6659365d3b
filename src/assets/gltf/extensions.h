/* The glTF extensions that Spinifex knows, and what it does about each. */
#ifndef SPX_GLTF_EXTENSIONS_H
#define SPX_GLTF_EXTENSIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Those that code reads or writes by name. */
#define SPX_GLTF_INSTANCING "EXT_mesh_gpu_instancing"
#define SPX_GLTF_WEBP "EXT_texture_webp"
#define SPX_GLTF_BASISU "KHR_texture_basisu"

/* A set of extensions, with a bit for each. */
typedef uint32_t spx_gltf_extensions;

/* The set of this one alone if exports keep it, and else the empty set. */
spx_gltf_extensions spx_gltf_exported(const char *name);

/* Those of the set that an export must list as required. */
spx_gltf_extensions spx_gltf_required(spx_gltf_extensions used);

/* Takes the first extension out of a set that is not empty, and gives its name. */
const char *spx_gltf_take_first(spx_gltf_extensions *set);

/* Whether a model may require it, and still be drawn by the web renderer and be exported. */
bool spx_gltf_is_supported(const char *name);

/* The usual name of the mesh compression that it stands for, or NULL if it is none. */
const char *spx_gltf_compression(const char *name);

#endif
