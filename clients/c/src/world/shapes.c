/* A world's colliders, and the rays, overlaps and cover that are asked of it. */
#include "core/bin_format/instance_id.h"
#include "core/match/match_queries.h"
#include "world/handle.h"

_Static_assert((int)SPX_SHAPE_CYLINDER == SPX_COLLIDER_CYLINDER &&
                   (int)SPX_SHAPE_CAPSULE == SPX_COLLIDER_CAPSULE &&
                   (int)SPX_SHAPE_SPHERE == SPX_COLLIDER_SPHERE &&
                   (int)SPX_SHAPE_BOX == SPX_COLLIDER_BOX &&
                   (int)SPX_SHAPE_HULL == SPX_COLLIDER_MODEL &&
                   (int)SPX_RAY_COLLIDERS == SPX_MEETS_COLLIDERS &&
                   (int)SPX_RAY_TERRAIN == SPX_MEETS_TERRAIN &&
                   (int)SPX_RAY_FOLIAGE == SPX_MEETS_FOLIAGE,
               "the header's numbers are the core's");

/* A query of a world as its match has it. Its parts point at one another, so it is never copied. */
typedef struct world_query {
    spx_problem problem;
    spx_match_changes changes;
    spx_query_def def;
    spx_query query;
} world_query;

static void open_query(const spx_world_t *world, world_query *q) {
    q->problem = (spx_problem){0};
    q->def = (spx_query_def){&world->now->world, world->shapes, .job = {.problem = &q->problem}};
    spx_match_attach(spx_world_state(world), &q->changes, &q->def);
    spx_query_open(&q->query, &q->def);
}

/* `subject` is what was asked for, in case that failed. */
static spx_result_t close_query(world_query *q, const char *subject) {
    spx_query_close(&q->query);
    return spx_refuse_problem(SPX_ERROR_DATA, subject, &q->problem);
}

static const char *species_of(const spx_world_t *world, const spx_instance *instance) {
    return world->now->world.scene->land.plan->kinds[instance->kind].key;
}

static bool is_position(spx_xyz at) {
    return fabs(at.x) <= SPX_MAX_COORDINATE_M && fabs(at.y) <= SPX_MAX_COORDINATE_M &&
           fabs(at.z) <= SPX_MAX_COORDINATE_M;
}

static bool is_length(double length_m) {
    return length_m >= 0 && length_m <= SPX_MAX_QUERY_LENGTH_M;
}

static spx_result_t refuse_item(const char *what, size_t index) {
    return spx_refuse(SPX_ERROR_ARGUMENT,
                      "%s %zu is out of range. Keep within %d m of the origin, with lengths from 0 "
                      "to %d m.",
                      what, index, SPX_MAX_COORDINATE_M, SPX_MAX_QUERY_LENGTH_M);
}

/* Fills one of an array of the caller's structs, which all have the size that the first gives. */
static void give_item(void *theirs, size_t index, void *ours, size_t our_size) {
    uint32_t size;
    memcpy(&size, theirs, sizeof size);
    memcpy(ours, &size, sizeof size);
    char *item = (char *)theirs + index * size;
    if (size == our_size) {
        memcpy(item, ours, our_size);
    } else {
        memcpy(item, &size, sizeof size);
        spx_struct_give(item, ours, our_size);
    }
}

spx_result_t spx_format_id(const char *species, const double *root_m, char *out, size_t capacity) {
    SPX_REQUIRE(species);
    SPX_REQUIRE(root_m);
    const char *slash = strchr(species, '/');
    if (!slash || strlen(species) >= SPX_KEY_SIZE || !is_position(spx_xyz_of(root_m))) {
        return spx_refuse(SPX_ERROR_ARGUMENT, "Give the species and root of a hit or a collider.");
    }
    return spx_text_give(out, capacity,
                         spx_instance_id_of(species, spx_round(root_m[0] * SPX_LATTICE),
                                            spx_round(root_m[2] * SPX_LATTICE))
                             .text);
}

spx_result_t spx_world_cast_rays(const spx_world_t *world, const double *rays_m, size_t count,
                                 uint32_t meets, spx_hit_t *out) {
    SPX_REQUIRE(world);
    if (count == 0) {
        return SPX_SUCCESS;
    }
    SPX_REQUIRE(rays_m);
    SPX_PASS(spx_struct_check(out));
    if (meets > SPX_MEETS_ALL) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "Give 'meets' as bits such as SPX_RAY_TERRAIN, or 0.");
    }
    for (size_t i = 0; i < count; i++) {
        spx_xyz from = spx_xyz_of(rays_m + 6 * i), to = spx_xyz_of(rays_m + 6 * i + 3);
        if (!is_position(from) || !is_position(to) ||
            !is_length(spx_xyz_length(spx_xyz_minus(to, from)))) {
            return refuse_item("Ray", i);
        }
    }
    world_query q;
    open_query(world, &q);
    spx_ray_hit hit;
    for (size_t i = 0; i < count && !spx_query_ray(&q.query, spx_xyz_of(rays_m + 6 * i),
                                                   spx_xyz_of(rays_m + 6 * i + 3),
                                                   meets ? meets : SPX_MEETS_ALL, &hit);
         i++) {
        bool is_plant = hit.met == SPX_MEETS_COLLIDERS;
        spx_hit_t shown;
        shown.met = hit.met;
        shown.distance_m = hit.distance_m;
        shown.visibility = hit.visibility;
        shown.species = is_plant ? species_of(world, &hit.instance) : NULL;
        spx_xyz_to_doubles(hit.position, shown.position_m);
        spx_xyz_to_doubles(hit.normal, shown.normal);
        spx_xyz_to_doubles(is_plant ? spx_instance_root(&hit.instance) : (spx_xyz){0},
                           shown.root_m);
        give_item(out, i, &shown, sizeof shown);
    }
    return close_query(&q, "A ray");
}

spx_result_t spx_world_get_cover(const spx_world_t *world, const double *points_m, size_t count,
                                 spx_cover_t *out) {
    SPX_REQUIRE(world);
    if (count == 0) {
        return SPX_SUCCESS;
    }
    SPX_REQUIRE(points_m);
    SPX_PASS(spx_struct_check(out));
    for (size_t i = 0; i < count; i++) {
        const double *p = points_m + 4 * i;
        if (!is_position((spx_xyz){p[0], isnan(p[1]) ? 0 : p[1], p[2]}) || !is_length(p[3])) {
            return refuse_item("Point", i);
        }
    }
    world_query q;
    open_query(world, &q);
    spx_cover c;
    for (size_t i = 0; i < count && !spx_query_cover(&q.query, spx_xyz_of(points_m + 4 * i),
                                                     points_m[4 * i + 3], &c);
         i++) {
        spx_cover_t shown = {0, c.hidden, c.canopy, c.grass_height_m, c.y_m};
        give_item(out, i, &shown, sizeof shown);
    }
    return close_query(&q, "The cover");
}

typedef struct showing {
    const spx_world_t *world;
    spx_collider_visitor_t visit;
    void *user;
} showing;

static bool show_collider(void *user, const spx_instance *instance, const spx_convex *collider) {
    const showing *s = user;
    spx_shape_t shape = {sizeof shape, collider->type, .radius_m = collider->radius_m};
    spx_xyz_to_doubles(collider->center, shape.center_m);
    spx_convex_rotation(collider, shape.rotation);
    if (collider->type == SPX_COLLIDER_BOX) {
        spx_xyz_to_doubles(spx_xyz_times(collider->half_m, 2), shape.size_m);
    } else if (collider->type == SPX_COLLIDER_CYLINDER) {
        shape.height_m = 2 * collider->half_m.y;
    } else if (collider->type == SPX_COLLIDER_CAPSULE) {
        shape.height_m = 2 * (collider->half_m.y + collider->radius_m);
    }
    spx_collider_t shown = {sizeof shown,
                            instance->variant,
                            &shape,
                            species_of(s->world, instance),
                            .scale = (double)instance->scale / SPX_SCALE_ONE,
                            .points = collider->hull ? collider->hull->points[0] : NULL,
                            .point_count =
                                collider->hull ? (uint32_t)collider->hull->point_count : 0};
    spx_xyz_to_doubles(spx_instance_root(instance), shown.root_m);
    return s->visit(s->user, &shown) != 0;
}

spx_result_t spx_world_visit_colliders(const spx_world_t *world, int32_t x, int32_t z,
                                       spx_collider_visitor_t visit, void *user) {
    SPX_REQUIRE(world);
    SPX_REQUIRE(visit);
    int32_t extent = spx_land_bin_extent(&world->now->world.scene->land);
    if (x < -extent || x >= extent || z < -extent || z >= extent) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "There is no such bin. Give an x and z from %d to %d.", -extent,
                          extent - 1);
    }
    world_query q;
    open_query(world, &q);
    spx_query_bin_colliders(&q.def, x, z, show_collider, &(showing){world, visit, user});
    return close_query(&q, "The bin");
}

static spx_result_t take_shape(const spx_shape_t *theirs, spx_convex *out) {
    spx_shape_t shape;
    SPX_PASS(spx_struct_take(&shape, sizeof shape, theirs));
    bool fits = shape.type >= SPX_SHAPE_CYLINDER && shape.type <= SPX_SHAPE_BOX &&
                is_position(spx_xyz_of(shape.center_m)) && is_length(shape.radius_m) &&
                is_length(shape.height_m) &&
                (shape.type != SPX_SHAPE_CAPSULE || shape.height_m >= 2 * shape.radius_m);
    for (int i = 0; i < 4; i++) {
        fits &= fabs(shape.rotation[i]) <= 2 && is_length(shape.size_m[i % 3]);
    }
    if (!fits) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "Give a sphere, box, capsule or cylinder within %d m of the origin, with "
                          "lengths from 0 to %d m. A capsule's height takes in both its caps.",
                          SPX_MAX_COORDINATE_M, SPX_MAX_QUERY_LENGTH_M);
    }
    *out = spx_convex_box(spx_xyz_of(shape.center_m), spx_xyz_of(shape.size_m), shape.rotation);
    if (shape.type != SPX_SHAPE_BOX) {
        double caps_m = shape.type == SPX_SHAPE_CAPSULE ? shape.radius_m : 0;
        out->type = (spx_collider_type)shape.type;
        out->radius_m = shape.radius_m;
        out->half_m =
            (spx_xyz){0, shape.type == SPX_SHAPE_SPHERE ? 0 : shape.height_m / 2 - caps_m, 0};
    }
    return SPX_SUCCESS;
}

spx_result_t spx_world_visit_overlaps(const spx_world_t *world, const spx_shape_t *shape,
                                      spx_collider_visitor_t visit, void *user) {
    SPX_REQUIRE(world);
    SPX_REQUIRE(visit);
    spx_convex convex = {0};
    SPX_PASS(take_shape(shape, &convex));
    world_query q;
    open_query(world, &q);
    size_t tested = 0;
    spx_query_overlap(&q.query, &convex, show_collider, &(showing){world, visit, user}, &tested);
    return close_query(&q, "The overlap");
}
