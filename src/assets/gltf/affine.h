/* Transforms and boxes for models, in double: floats would lose a model that is authored
 * far from its origin, and differ between CPUs. */
#ifndef SPX_GLTF_AFFINE_H
#define SPX_GLTF_AFFINE_H

#include <stdbool.h>

#include "core/base/xyz.h"

/* Where the three axes and the origin go. */
typedef struct spx_affine {
    spx_xyz x, y, z, origin;
} spx_affine;

#define SPX_AFFINE_IDENTITY ((spx_affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

/* A box along the axes. */
typedef struct spx_span {
    spx_xyz low, high;
} spx_span;

#define SPX_SPAN_EMPTY \
    ((spx_span){{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}})

static inline void spx_span_add(spx_span *b, spx_xyz p) {
    b->low = (spx_xyz){SPX_MIN(b->low.x, p.x), SPX_MIN(b->low.y, p.y), SPX_MIN(b->low.z, p.z)};
    b->high = (spx_xyz){SPX_MAX(b->high.x, p.x), SPX_MAX(b->high.y, p.y), SPX_MAX(b->high.z, p.z)};
}

/* Its longest side. */
static inline double spx_span_size(spx_span b) {
    spx_xyz sides = spx_xyz_between(b.low, b.high);
    return SPX_MAX(sides.x, SPX_MAX(sides.y, sides.z));
}

static inline spx_xyz spx_affine_direction(const spx_affine *a, spx_xyz v) {
    return spx_xyz_step(spx_xyz_step(spx_xyz_times(a->x, v.x), a->y, v.y), a->z, v.z);
}

static inline spx_xyz spx_affine_point(const spx_affine *a, spx_xyz p) {
    return spx_xyz_step(spx_affine_direction(a, p), a->origin, 1);
}

static inline bool spx_affine_mirrors(const spx_affine *a) {
    return spx_xyz_dot(spx_xyz_cross(a->x, a->y), a->z) < 0;
}

/* Where a surface's normal goes, at any length. */
static inline spx_xyz spx_affine_normal(const spx_affine *a, spx_xyz normal) {
    spx_affine cofactors = {spx_xyz_cross(a->y, a->z), spx_xyz_cross(a->z, a->x),
                            .z = spx_xyz_cross(a->x, a->y)};
    return spx_xyz_times(spx_affine_direction(&cofactors, normal), spx_affine_mirrors(a) ? -1 : 1);
}

/* `inner`, and then `outer`. */
static inline spx_affine spx_affine_compose(const spx_affine *outer, const spx_affine *inner) {
    return (spx_affine){
        spx_affine_direction(outer, inner->x), spx_affine_direction(outer, inner->y),
        spx_affine_direction(outer, inner->z), spx_affine_point(outer, inner->origin)};
}

/* Scale, then the quaternion x, y, z, w, then the translation. */
static inline spx_affine spx_affine_of(const double translation[static 3],
                                       const double rotation[static 4],
                                       const double scale[static 3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    spx_xyz to_x = {1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)};
    spx_xyz to_y = {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)};
    spx_xyz to_z = {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)};
    return (spx_affine){spx_xyz_times(to_x, scale[0]),
                        spx_xyz_times(to_y, scale[1]),
                        spx_xyz_times(to_z, scale[2]),
                        {translation[0], translation[1], translation[2]}};
}

#endif
