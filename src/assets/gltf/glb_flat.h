/* One draw of a model, flattened for an export: its nodes' transforms and the export's are applied
 * to its vertices, those that no face uses are left out, and its faces are a plain list. Every
 * value that comes out is one that glTF allows, whatever went in. */
#ifndef SPX_GLTF_GLB_FLAT_H
#define SPX_GLTF_GLB_FLAT_H

#include "assets/gltf/glb.h"

typedef struct spx_flat {
    const spx_glb_primitive *primitive;
    spx_affine transform;
    uint32_t *sources; /* the primitive's vertex for each of these */
    uint32_t *indices; /* triangles are anticlockwise, even in a mirror */
    uint32_t vertex_count, index_count;
} spx_flat;

/* Free it whether or not it succeeds. */
spx_err spx_flat_make(const spx_glb_draw *draw, const spx_affine *axes, spx_flat *out,
                      spx_problem *problem);
void spx_flat_free(spx_flat *flat);

/* The primitive must have the attribute. */
void spx_flat_read(const spx_flat *flat, spx_glb_attribute attribute, uint32_t vertex,
                   double out[static 4]);

/* Whether COLOR_1 is paint, which the baker moved there. */
bool spx_flat_has_paint(const spx_flat *flat);

#endif
