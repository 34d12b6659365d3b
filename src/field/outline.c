#include "field/outline.h"

/* Far above rounding error, and far below anything drawn. */
#define HAIR_M 1e-7

spx_outline spx_outline_of(const spx_shape *shape, double low_m, double high_m) {
    size_t edges = shape->is_polygon || shape->count == 1 ? shape->count : shape->count - 1;
    return (spx_outline){.shape = shape,
                         .low_m = low_m,
                         .high_m = high_m,
                         .near_count = edges,
                         .crossed_count = shape->is_polygon ? edges : 0};
}

static uint32_t edge_at(const uint32_t *edges, size_t index) {
    return edges ? edges[index] : (uint32_t)index;
}

static const spx_vertex *edge_end(const spx_shape *shape, uint32_t edge) {
    return &shape->vertices[edge + 1 < shape->count ? edge + 1 : 0];
}

/* The greatest, over the discs swept along an edge, of radius minus distance from the centre.
 * Being exact, it is the same for an edge as for its two halves. */
static double swept_depth(const spx_shape *shape, uint32_t edge, spx_point at) {
    const spx_vertex *a = &shape->vertices[edge], *b = edge_end(shape, edge);
    double ex = b->x - a->x, ez = b->z - a->z, px = at.x - a->x, pz = at.z - a->z;
    double growth = b->radius_m - a->radius_m, length2 = ex * ex + ez * ez;
    double t = growth > 0; /* when one end's disc holds the other's */
    if (length2 > growth * growth + HAIR_M * HAIR_M) {
        double along = px * ex + pz * ez;
        if (growth != 0) {
            along += fabs(px * ez - pz * ex) * growth / sqrt(length2 - growth * growth);
        }
        t = spx_clamp(along / length2, 0, 1);
    }
    double dx = px - t * ex, dz = pz - t * ez;
    return a->radius_m + t * growth - sqrt(dx * dx + dz * dz);
}

static double deepest(const spx_outline *outline, spx_point at) {
    double best = -HUGE_VAL;
    for (size_t i = 0; i < outline->near_count; i++) {
        double depth = swept_depth(outline->shape, edge_at(outline->near, i), at);
        best = SPX_MAX(best, depth);
    }
    return best;
}

static bool is_in_polygon(const spx_outline *outline, spx_point at) {
    bool inside = false;
    for (size_t i = 0; i < outline->crossed_count; i++) {
        uint32_t edge = edge_at(outline->crossed, i);
        const spx_vertex *a = &outline->shape->vertices[edge], *b = edge_end(outline->shape, edge);
        if ((a->z <= at.z) != (b->z <= at.z)) {
            inside ^= at.x < a->x + (at.z - a->z) / (b->z - a->z) * (b->x - a->x);
        }
    }
    return inside;
}

static double signed_depth(const spx_outline *outline, spx_point at, double swept_m) {
    if (!outline->shape->is_polygon) {
        return swept_m + HAIR_M; /* so that rounding does not decide a point on the very edge */
    }
    return is_in_polygon(outline, at) ? HAIR_M - swept_m : swept_m - HAIR_M;
}

double spx_outline_depth(const spx_outline *outline, spx_point at) {
    return outline->is_even ? outline->even_m
                            : spx_clamp(signed_depth(outline, at, deepest(outline, at)),
                                        outline->low_m, outline->high_m);
}

bool spx_outline_narrow(const spx_outline *wide, spx_rect rect, spx_arena *arena,
                        spx_outline *out) {
    *out = *wide;
    if (wide->is_even) {
        return true;
    }
    /* No depth changes faster than the point moves, so the middle speaks for the whole rect. */
    spx_point middle = {(rect.x0 + rect.x1) / 2, (rect.z0 + rect.z1) / 2};
    double dx = rect.x1 - middle.x, dz = rect.z1 - middle.z;
    double slack_m = sqrt(dx * dx + dz * dz) + 10 * HAIR_M;
    double best_m = deepest(wide, middle);
    double depth_m = signed_depth(wide, middle, best_m);
    if (depth_m + slack_m <= wide->low_m || depth_m - slack_m >= wide->high_m) {
        out->is_even = true;
        out->even_m = depth_m < 0 ? wide->low_m : wide->high_m;
        return true;
    }
    if (wide->near_count == 1) {
        return true;
    }
    uint32_t *edges = spx_arena_alloc(arena, wide->near_count + wide->crossed_count, sizeof *edges);
    if (!edges) {
        return false;
    }
    out->near = edges;
    for (size_t i = 0; i < wide->near_count; i++) {
        uint32_t edge = edge_at(wide->near, i);
        if (swept_depth(wide->shape, edge, middle) >= best_m - 2 * slack_m) {
            *edges++ = edge;
        }
    }
    out->near_count = (size_t)(edges - out->near);
    out->crossed = edges;
    for (size_t i = 0; i < wide->crossed_count; i++) {
        uint32_t edge = edge_at(wide->crossed, i);
        const spx_vertex *a = &wide->shape->vertices[edge], *b = edge_end(wide->shape, edge);
        if (SPX_MAX(a->z, b->z) >= rect.z0 && SPX_MIN(a->z, b->z) <= rect.z1 &&
            SPX_MAX(a->x, b->x) >= rect.x0 - HAIR_M) {
            *edges++ = edge;
        }
    }
    out->crossed_count = (size_t)(edges - out->crossed);
    return true;
}
