/* Small GLBs for tests. Their JSON is written with ' for ". */
#ifndef SPX_TESTS_GLBS_H
#define SPX_TESTS_GLBS_H

#include "core/base/buffer.h"

/* A scene of one node, with mesh 0. */
#define ONE_NODE "'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}]"

/* `members` are those of the document, but for `asset` and `buffers`. The caller frees it. */
spx_buffer glb_of(const char *members, const void *bin, size_t bin_bytes);

/* Loose triangles, as flat shading leaves them. */
typedef struct test_primitive {
    const char *material;
    size_t vertex_count;
    float positions[96][3];
    float colors[96][3];
    bool has_colors;
} test_primitive;

/* Upright and facing +Z, from (x0, y0) to (x1, y1). */
void add_quad(test_primitive *primitive, float x0, float y0, float x1, float y1, float z);

/* One mesh on one node, which has these further members, such as ",'scale':[2,2,2]". */
spx_buffer glb_of_primitives(const test_primitive *primitives, size_t count, const char *node);

#endif
