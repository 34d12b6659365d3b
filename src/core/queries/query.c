/* The squares that a query holds, and its rays. */
#include "core/queries/query.h"

#include <string.h>

void spx_query_open(spx_query *query, const spx_query_def *def) {
    query->def = *def;
    memset(query->is_held, 0, sizeof query->is_held);
    memset((void *)query->grass, 0, sizeof query->grass);
}

void spx_query_close(spx_query *query) {
    for (int row = 0; row < SPX_HELD_SIDE; row++) {
        for (uint64_t left = query->is_held[row]; left; left &= left - 1) {
            spx_release(query->squares[row][spx_lowest_bit(left)]);
        }
    }
    for (int i = 0; i < 4; i++) {
        spx_release(query->grass[i / 2][i % 2]);
    }
}

const spx_square *spx_query_fetch_square(spx_query *query, spx_square_id id) {
    const spx_query_def *def = &query->def;
    const spx_square *square = spx_square_get(def->world, def->table, id, SPX_SET_PLANTS, def->job);
    uint32_t column = (uint32_t)id.x % SPX_HELD_SIDE, row = (uint32_t)id.z % SPX_HELD_SIDE;
    if (query->is_held[row] >> column & 1) {
        spx_release(query->squares[row][column]);
    }
    query->is_held[row] |= UINT64_C(1) << column;
    return query->squares[row][column] = square;
}

const spx_grass_square *spx_query_grass(spx_query *query, spx_square_id id) {
    const spx_query_def *def = &query->def;
    const spx_grass_square **held = &query->grass[id.z & 1][id.x & 1];
    if (!*held || (*held)->id.x != id.x || (*held)->id.z != id.z) {
        spx_release(*held);
        *held = spx_square_get(def->world, def->table, id, SPX_SET_GRASS, def->job);
    }
    return *held;
}

/* e^-depth, as (e^(-depth / 256))^256, since the C library's exp differs between CPUs. */
double spx_light_through(double depth) {
    if (depth == 0 || depth > 32) {
        return depth == 0;
    }
    double x = depth / 256, light = 1 - x * (1 - x * (1.0 / 2 - x * (1.0 / 6 - x * (1.0 / 24))));
    for (int i = 0; i < 8; i++) {
        light *= light;
    }
    return light;
}

typedef struct casting {
    const spx_query_def *def;
    spx_ray ray;
    spx_ray_span span; /* that is in the square, and before any hit */
    spx_ray_hit *hit;  /* the nearest so far */
    double depth;
    bool is_added; /* the instances that are being visited are no part of the level */
} casting;

static void meet_collider(void *user, const spx_instance *instance) {
    casting *c = user;
    spx_convex shape = spx_instance_collider(c->def->table, instance);
    double distance_m;
    spx_xyz normal;
    if (spx_convex_cast(&shape, &c->ray, c->hit->distance_m, &distance_m, &normal) &&
        (c->is_added || spx_query_keeps(c->def, instance))) {
        c->hit->met = SPX_MEETS_COLLIDERS;
        c->hit->instance = *instance;
        c->hit->normal = normal;
        c->hit->distance_m = distance_m;
    }
}

static void meet_crown(void *user, const spx_instance *instance) {
    casting *c = user;
    double depth = spx_instance_crown_depth(c->def->table, instance, &c->ray, c->span);
    if (!c->def->changes || c->is_added || (depth > 0 && spx_query_keeps(c->def, instance))) {
        c->depth += depth;
    }
}

/* Around the part of the ray that is left in a square. */
static spx_rect ground_under(const casting *c, spx_square_id square) {
    const double rounding_m = 0.01;
    spx_xyz from = spx_ray_at(&c->ray, c->span.from_m);
    spx_xyz to = spx_ray_at(&c->ray, c->span.to_m);
    return spx_rect_clamp(spx_rect_span(spx_rect_around((spx_point){from.x, from.z}, rounding_m),
                                        spx_rect_around((spx_point){to.x, to.z}, rounding_m)),
                          spx_square_rect(square));
}

static inline void meet_all(casting *c, const spx_square_walk *walk, const spx_instance_tree *tree,
                            spx_instance_visitor meet) {
    spx_instance_tree_cast(tree, &c->ray, walk->per_way, c->span, meet, c);
    if (c->def->changes) {
        c->is_added = true;
        spx_query_visit_added(c->def, ground_under(c, walk->id), meet, c);
        c->is_added = false;
    }
    c->span.to_m = SPX_MIN(c->span.to_m, c->hit->distance_m);
}

spx_err spx_query_ray(spx_query *query, spx_xyz from, spx_xyz to, unsigned meets,
                      spx_ray_hit *out) {
    spx_xyz along = spx_xyz_minus(to, from);
    out->met = 0;
    out->normal = (spx_xyz){0};
    out->distance_m = spx_xyz_length(along);
    casting c = {&query->def, {from, spx_xyz_unit(along)}, {0, 0}, out, 0, false};
    for (spx_square_walk walk = spx_square_walk_from(&c.ray);; spx_square_walk_on(&walk)) {
        const spx_square *square = spx_query_square(query, walk.id);
        if (!square) {
            return query->def.job.problem->code;
        }
        c.span = (spx_ray_span){walk.span.from_m, SPX_MIN(walk.span.to_m, out->distance_m)};
        if (meets & SPX_MEETS_COLLIDERS) {
            meet_all(&c, &walk, &square->colliders, meet_collider);
        }
        if (meets & SPX_MEETS_TERRAIN &&
            spx_ground_grid_cast(&square->ground, &c.ray, walk.per_way, c.span, &out->distance_m,
                                 &out->normal)) {
            out->met = SPX_MEETS_TERRAIN;
            c.span.to_m = out->distance_m;
        }
        if (meets & SPX_MEETS_FOLIAGE) {
            meet_all(&c, &walk, &square->crowns, meet_crown);
        }
        if (out->distance_m <= walk.span.to_m) {
            break;
        }
    }
    out->position = out->met ? spx_ray_at(&c.ray, out->distance_m) : to;
    out->visibility = spx_light_through(c.depth);
    return SPX_OK;
}
