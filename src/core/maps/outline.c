#include "core/maps/outline.h"

#include "core/base/simd.h"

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

/* The disc, of those swept along an edge, in which a point lies deepest. */
typedef struct contact {
    double depth_m;            /* its radius minus the distance from its centre */
    double dx, dz, distance_m; /* from its centre to the point */
} contact;

/* An edge, with what all points need of it. */
typedef struct sweep {
    spx_vertex from;
    double ex, ez, growth_m;
    double length2;
    double slant; /* how far a growing radius moves the contact along, for each metre aside */
    double start;
} sweep;

static inline sweep sweep_of(const spx_shape *shape, uint32_t edge) {
    const spx_vertex *a = &shape->vertices[edge], *b = edge_end(shape, edge);
    double ex = b->x - a->x, ez = b->z - a->z;
    double growth = b->radius_m - a->radius_m, length2 = ex * ex + ez * ez;
    if (length2 <= growth * growth + HAIR_M * HAIR_M) { /* one end's disc holds the other's */
        return (sweep){*a, ex, ez, growth, HUGE_VAL, 0, growth > 0};
    }
    double slant = growth == 0 ? 0 : growth / sqrt(length2 - growth * growth);
    return (sweep){*a, ex, ez, growth, length2, slant, 0};
}

/* Being exact, it is the same for an edge as for its two halves. */
static inline contact contact_with(const sweep *s, spx_point at) {
    double px = at.x - s->from.x, pz = at.z - s->from.z;
    double along = px * s->ex + pz * s->ez + fabs(px * s->ez - pz * s->ex) * s->slant;
    double t = s->start + along / s->length2;
    t = (t + fabs(t)) / 2; /* at least 0, in a form that vectorises */
    t = SPX_MIN(t, 1);
    double dx = px - t * s->ex, dz = pz - t * s->ez, distance_m = sqrt(dx * dx + dz * dz);
    return (contact){s->from.radius_m + t * s->growth_m - distance_m, dx, dz, distance_m};
}

static inline contact contact_of(const spx_shape *shape, uint32_t edge, spx_point at) {
    sweep s = sweep_of(shape, edge);
    return contact_with(&s, at);
}

static inline contact deepest(const spx_outline *outline, spx_point at) {
    contact best = {.depth_m = -HUGE_VAL};
    for (size_t i = 0; i < outline->near_count; i++) {
        contact other = contact_of(outline->shape, edge_at(outline->near, i), at);
        best = other.depth_m > best.depth_m ? other : best;
    }
    return best;
}

/* Whether an edge may give the greatest depth anywhere within `slack_m` of where both were taken.
 *
 * Each depth changes by at most the distance moved. But an edge that lies the same way as the best
 * gains on it far more slowly than that: its depth is concave, so stays under its tangent, while
 * the best disc's falls below its own by at most slack^2 / 2 distance. That is what keeps a finely
 * sampled curve cheap from afar. */
static bool may_overtake(contact edge, contact best, double slack_m) {
    double gain_m = 2 * slack_m;
    if (SPX_MIN(edge.distance_m, best.distance_m) > slack_m) {
        double x = edge.dx / edge.distance_m - best.dx / best.distance_m;
        double z = edge.dz / edge.distance_m - best.dz / best.distance_m;
        double bound_m = slack_m * (sqrt(x * x + z * z) + slack_m / (2 * best.distance_m));
        gain_m = SPX_MIN(gain_m, bound_m + 10 * HAIR_M);
    }
    return edge.depth_m + gain_m >= best.depth_m;
}

static double crossing_x(const spx_vertex *a, const spx_vertex *b, double z) {
    return a->x + (z - a->z) / (b->z - a->z) * (b->x - a->x);
}

typedef enum crossing { NEVER, SOMETIMES, ALWAYS } crossing;

/* Whether rays towards +X from the points of a rect cross a polygon's edge. */
static crossing crossing_of(const spx_shape *shape, uint32_t edge, spx_rect rect) {
    const spx_vertex *a = &shape->vertices[edge], *b = edge_end(shape, edge);
    double low = SPX_MIN(a->z, b->z), high = SPX_MAX(a->z, b->z);
    if (high < rect.z0 || low > rect.z1 || low == high) {
        return NEVER;
    }
    double first = crossing_x(a, b, SPX_MAX(low, rect.z0)),
           last = crossing_x(a, b, SPX_MIN(high, rect.z1));
    if (SPX_MAX(first, last) < rect.x0 - HAIR_M) {
        return NEVER;
    }
    bool spans = low <= rect.z0 && high > rect.z1;
    return spans && SPX_MIN(first, last) > rect.x1 + HAIR_M ? ALWAYS : SOMETIMES;
}

static int direction_of(const spx_shape *shape, uint32_t edge) {
    return edge_end(shape, edge)->z > shape->vertices[edge].z ? 1 : -1;
}

static bool is_in_polygon(const spx_outline *outline, spx_point at) {
    int winding = outline->winding;
    for (size_t i = 0; i < outline->crossed_count; i++) {
        uint32_t edge = edge_at(outline->crossed, i);
        const spx_vertex *a = &outline->shape->vertices[edge], *b = edge_end(outline->shape, edge);
        if ((a->z <= at.z) != (b->z <= at.z) && at.x < crossing_x(a, b, at.z)) {
            winding += direction_of(outline->shape, edge);
        }
    }
    return (outline->is_nonzero ? winding : winding % 2) != 0;
}

static double signed_depth(const spx_outline *outline, spx_point at, double swept_m) {
    if (!outline->shape->is_polygon) {
        return swept_m + HAIR_M; /* so that rounding does not decide a point on the very edge */
    }
    return is_in_polygon(outline, at) ? HAIR_M - swept_m : swept_m - HAIR_M;
}

double spx_outline_depth(const spx_outline *outline, spx_point at) {
    return outline->is_even ? outline->even_m
                            : spx_clamp(signed_depth(outline, at, deepest(outline, at).depth_m),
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
    contact best = deepest(wide, middle);
    double depth_m = signed_depth(wide, middle, best.depth_m);
    if (depth_m + slack_m <= wide->low_m || depth_m - slack_m >= wide->high_m) {
        out->is_even = true;
        out->even_m = depth_m < 0 ? wide->low_m : wide->high_m;
        return true;
    }
    if (wide->near_count + wide->crossed_count == 1) {
        return true;
    }
    uint32_t *edges = spx_arena_alloc(arena, wide->near_count + wide->crossed_count, sizeof *edges);
    if (!edges) {
        return false;
    }
    out->near = edges;
    for (size_t i = 0; i < wide->near_count; i++) {
        uint32_t edge = edge_at(wide->near, i);
        if (may_overtake(contact_of(wide->shape, edge, middle), best, slack_m)) {
            *edges++ = edge;
        }
    }
    out->near_count = (size_t)(edges - out->near);
    out->crossed = edges;
    for (size_t i = 0; i < wide->crossed_count; i++) {
        uint32_t edge = edge_at(wide->crossed, i);
        crossing crosses = crossing_of(wide->shape, edge, rect);
        out->winding += crosses == ALWAYS ? direction_of(wide->shape, edge) : 0;
        if (crosses == SOMETIMES) {
            *edges++ = edge;
        }
    }
    out->crossed_count = (size_t)(edges - out->crossed);
    return true;
}

SPX_KERNEL(deepen,
           (sweep s, const double *restrict x, double z, size_t count, double *restrict depths_m),
           (s, x, z, count, depths_m)) {
    for (size_t i = 0; i < count; i++) {
        double depth_m = contact_with(&s, (spx_point){x[i], z}).depth_m;
        depths_m[i] = SPX_MAX(depth_m, depths_m[i]);
    }
}

void spx_outline_row(const spx_outline *outline, const double *x, double z, size_t count,
                     double *out_m) {
    for (size_t i = 0; i < count; i++) {
        out_m[i] = outline->is_even ? outline->even_m : -HUGE_VAL;
    }
    if (outline->is_even) {
        return;
    }
    for (size_t k = 0; k < outline->near_count; k++) {
        deepen(sweep_of(outline->shape, edge_at(outline->near, k)), x, z, count, out_m);
    }
    for (size_t i = 0; i < count; i++) {
        out_m[i] = spx_clamp(signed_depth(outline, (spx_point){x[i], z}, out_m[i]), outline->low_m,
                             outline->high_m);
    }
}
