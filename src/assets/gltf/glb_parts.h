/* What the files of the GLB reader share. Each step reads straight through, as JSON readers do, and
 * leaves its fault in the document's problem. */
#ifndef SPX_GLTF_GLB_PARTS_H
#define SPX_GLTF_GLB_PARTS_H

#include "assets/gltf/glb.h"

/* The index here, into a list of `count` things that are called `noun`; -1 if absent or refused. */
int spx_glb_index(spx_json at, size_t count, const char *noun);

/* Zeroed room for an item for each of the array's objects. After a fault *out_count is 0. */
void *spx_glb_list(spx_glb *glb, spx_json array, size_t item_size, size_t *out_count);

/* The accessor that is named here, or NULL. Its width must be from `least` to `most`. */
const spx_glb_accessor *spx_glb_accessor_at(const spx_glb *glb, spx_json at, int least, int most);

/* Call these in this order, since each uses what the one before has read. */
void spx_glb_read_accessors(spx_glb *glb);
void spx_glb_read_meshes(spx_glb *glb);
void spx_glb_read_scene(spx_glb *glb);

#endif
