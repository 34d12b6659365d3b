/* The signed distance from a point to a shape's edge, found without testing every edge.
 *
 * An outline is a shape as seen from within one rect: only the edges that can matter there. It can
 * be narrowed again for a smaller rect. Invariant: narrowing never changes a depth, so no result
 * depends on how the ground was divided. */
#ifndef SPX_MAPS_OUTLINE_H
#define SPX_MAPS_OUTLINE_H

#include "core/base/arena.h"
#include "core/maps/shape.h"

typedef struct spx_outline {
    const spx_shape *shape;
    double low_m, high_m; /* depths are clamped to these; low_m < 0 < high_m */
    bool is_even;         /* the depth is even_m all over the rect */
    double even_m;
    const uint32_t *near; /* edges that may be the nearest; NULL for all */
    size_t near_count;
    const uint32_t *crossed; /* of a polygon, edges that a ray towards +X may cross */
    size_t crossed_count;
    bool is_nonzero; /* a polygon holds all that it winds around, even an even number of times */
    int winding;     /* what the other edges add up to for every such ray, each by its direction */
} spx_outline;

spx_outline spx_outline_of(const spx_shape *shape, double low_m, double high_m);

/* `rect`, with its edges, lies within the rect of `wide`. False when memory is short. */
bool spx_outline_narrow(const spx_outline *wide, spx_rect rect, spx_arena *arena, spx_outline *out);

/* The distance to the shape's edge: positive inside, negative outside. A point on the edge of a
 * polygon counts as just inside or just outside, so that rects are half-open. */
double spx_outline_depth(const spx_outline *outline, spx_point at);

/* The same for `count` points that share their z. */
void spx_outline_row(const spx_outline *outline, const double *x, double z, size_t count,
                     double *out_m);

#endif
