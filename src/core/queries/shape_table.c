#include "core/queries/shape_table.h"

#include "core/world/species_colliders.h"

/* Where the crown starts, as a share of the height. Under 0, it is a dome on the ground. */
static double crown_base_share(spx_form form) {
    switch (form) {
    case SPX_FORM_UMBRELLA:
        return 0.7;
    case SPX_FORM_TREE:
    case SPX_FORM_MALLEE:
        return 0.45;
    case SPX_FORM_SHEOAK:
    case SPX_FORM_BROADLEAF:
    case SPX_FORM_GRASS_TREE:
        return 0.3;
    case SPX_FORM_CONIFER:
        return 0.1;
    case SPX_FORM_SHRUB:
        return 0;
    default:
        return -1;
    }
}

static spx_crown crown_of(const spx_species *species) {
    const double least_m = 0.001, least_light = 1e-30;
    if (species->crown_m < least_m || species->height_m < least_m || species->opacity == 0) {
        return (spx_crown){0};
    }
    double base_m = crown_base_share(species->form) * species->height_m;
    double density = -spx_log((float)SPX_MAX(1 - species->opacity, least_light));
    return (spx_crown){species->crown_m, (species->height_m - base_m) / 2,
                       (species->height_m + base_m) / 2, SPX_MAX(density, species->opacity)};
}

static void take_in(spx_kind_shapes *kind, spx_aabb b) {
    double x = SPX_MAX(-b.low.x, b.high.x), z = SPX_MAX(-b.low.z, b.high.z);
    kind->wide_m = SPX_MAX(kind->wide_m, sqrt(x * x + z * z));
    kind->tall_m = SPX_MAX(kind->tall_m, SPX_MAX(-b.low.y, b.high.y));
}

static bool fill_kind(spx_shape_table *table, size_t index, const spx_species *species,
                      spx_model_finder models) {
    spx_kind_shapes *kind = &table->kinds[index];
    kind->crown = crown_of(species);
    kind->wide_m = kind->crown.radius_m;
    kind->tall_m = kind->crown.center_y_m + kind->crown.half_height_m;
    for (int variant = 0; variant < species->variants; variant++) {
        spx_look look = spx_look_find(models, species, variant);
        spx_collider collider = spx_collider_of(species, &look);
        if (collider.type != SPX_COLLIDER_MODEL) {
            kind->collider = collider;
        } else if (!(kind->hulls[variant] = spx_hull_new(&look.summary))) {
            return false;
        }
        spx_instance plain = {
            .scale = SPX_SCALE_ONE, .kind = (uint16_t)index, .variant = (uint8_t)variant};
        spx_convex shape = spx_instance_collider(table, &plain);
        take_in(kind, spx_convex_bounds(&shape));
        spx_digest_add_integer(&table->digest, species->model_count ? (int64_t)look.hash : 0);
    }
    return true;
}

static void destroy(void *self) {
    spx_shape_table *table = self;
    for (size_t i = 0; i < table->count; i++) {
        for (int variant = 0; variant < SPX_MAX_VARIANTS; variant++) {
            spx_hull_free(table->kinds[i].hulls[variant]);
        }
    }
}

const spx_shape_table *spx_shape_table_new(const spx_plan *plan, spx_model_finder models) {
    spx_shape_table *table =
        spx_shared_new(sizeof *table + plan->kind_count * sizeof *table->kinds, destroy);
    if (!table) {
        return NULL;
    }
    table->digest = plan->digest;
    table->count = plan->kind_count;
    for (size_t i = 0; i < plan->kind_count; i++) {
        if (!fill_kind(table, i, plan->kinds[i].species, models)) {
            spx_release(table);
            return NULL;
        }
    }
    return table;
}

const spx_shape_table *spx_shape_table_of(const spx_world *world) {
    const spx_plan *plan = world->scene->land.plan;
    spx_model_finder models = world->grower->models;
    spx_digest digest = plan->digest;
    size_t size_bytes = plan->kind_count * sizeof(spx_kind_shapes);
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_species *species = plan->kinds[i].species;
        for (int variant = 0; variant < species->variants; variant++) {
            uint64_t hash = species->model_count ? spx_look_find(models, species, variant).hash : 0;
            spx_digest_add_integer(&digest, (int64_t)hash);
            size_bytes += hash ? sizeof(spx_hull) : 0;
        }
    }
    spx_digest key = digest;
    spx_digest_add_text(&key, "shape table");
    key = spx_cache_key(key);
    const spx_shape_table *table = spx_cache_wait(world->grower->cache, key);
    if (!table) {
        table = spx_shape_table_new(plan, models);
        /* A model may have been replaced since the key was made. */
        bool is_as_keyed = table && spx_digest_equal(table->digest, digest);
        spx_cache_put(world->grower->cache, key, is_as_keyed ? table : NULL, size_bytes);
    }
    return table;
}

/* A standing cylinder or capsule on the root. Upright, as most are, it needs no sines. */
static bool is_round(const spx_collider *collider) {
    return collider->axis == SPX_ALONG_Y && collider->center_m[0] == 0 &&
           collider->center_m[2] == 0;
}

static void find_axes(const spx_instance *instance, spx_xyz out[static 3]) {
    float m[16];
    spx_record_matrix((spx_record){.yaw = instance->yaw,
                                   .scale = SPX_SCALE_ONE,
                                   .up_x = instance->up_x,
                                   .up_z = instance->up_z},
                      m);
    for (int i = 0; i < 3; i++) {
        out[i] = (spx_xyz){m[i], m[4 + i], m[8 + i]};
    }
}

spx_convex spx_instance_collider(const spx_shape_table *table, const spx_instance *instance) {
    const spx_kind_shapes *kind = &table->kinds[instance->kind];
    static const spx_collider of_hull = {.type = SPX_COLLIDER_MODEL};
    const spx_collider *collider = &kind->collider;
    double scale = (double)instance->scale / SPX_SCALE_ONE;
    spx_xyz axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    spx_convex shape;
    shape.hull = kind->hulls[instance->variant];
    shape.hull_scale = scale;
    if (shape.hull) {
        collider = &of_hull;
    }
    if (instance->up_x || instance->up_z || !is_round(collider)) {
        find_axes(instance, axes);
    }
    shape.type = collider->type;
    shape.center = spx_instance_root(instance);
    shape.radius_m = collider->radius_m * scale;
    shape.half_m = spx_xyz_times(spx_xyz_of(collider->size_m), scale / 2);
    bool has_axis = collider->height_m > 0;
    if (has_axis) {
        double caps_m = collider->type == SPX_COLLIDER_CAPSULE ? collider->radius_m : 0;
        shape.half_m.y = (collider->height_m / 2 - caps_m) * scale;
    }
    for (unsigned i = 0; i < 3; i++) {
        shape.center = spx_xyz_step(shape.center, axes[i], collider->center_m[i] * scale);
        shape.axes[i] = axes[has_axis ? (i + collider->axis + 2) % 3 : i];
    }
    return shape;
}

/* A crown in the world. */
typedef struct spheroid {
    spx_xyz center, up;
    double radius_m, half_height_m;
} spheroid;

static inline spheroid spheroid_of(const spx_crown *crown, const spx_instance *instance) {
    double scale = (double)instance->scale / SPX_SCALE_ONE;
    spx_xyz up = {0, 1, 0};
    if (instance->up_x || instance->up_z) {
        double x = (double)instance->up_x / SPX_UP_ONE, z = (double)instance->up_z / SPX_UP_ONE;
        up = spx_xyz_unit((spx_xyz){x, sqrt(SPX_MAX(0, 1 - x * x - z * z)), z});
    }
    return (spheroid){spx_xyz_step(spx_instance_root(instance), up, crown->center_y_m * scale), up,
                      crown->radius_m * scale, crown->half_height_m * scale};
}

spx_aabb spx_instance_crown_bounds(const spx_shape_table *table, const spx_instance *instance) {
    spheroid s = spheroid_of(&table->kinds[instance->kind].crown, instance);
    double round = s.radius_m * s.radius_m, more = s.half_height_m * s.half_height_m - round;
    spx_xyz half = {sqrt(round + more * s.up.x * s.up.x), sqrt(round + more * s.up.y * s.up.y),
                    sqrt(round + more * s.up.z * s.up.z)};
    return (spx_aabb){spx_xyz_minus(s.center, half), spx_xyz_step(s.center, half, 1)};
}

double spx_instance_crown_depth(const spx_shape_table *table, const spx_instance *instance,
                                const spx_ray *ray, spx_ray_span span) {
    const spx_crown *crown = &table->kinds[instance->kind].crown;
    if (crown->density == 0) {
        return 0;
    }
    /* Stretched along its axis, it is a sphere. */
    spheroid s = spheroid_of(crown, instance);
    double stretch = crown->radius_m / crown->half_height_m - 1;
    spx_xyz from = spx_xyz_minus(ray->from, s.center);
    from = spx_xyz_step(from, s.up, stretch * spx_xyz_dot(from, s.up));
    spx_xyz way = spx_xyz_step(ray->way, s.up, stretch * spx_xyz_dot(ray->way, s.up));
    double slowness = 1 / spx_xyz_dot(way, way), nearest_m = -spx_xyz_dot(from, way) * slowness;
    spx_xyz nearest = spx_xyz_step(from, way, nearest_m);
    double room = s.radius_m * s.radius_m - spx_xyz_dot(nearest, nearest);
    double half_m = sqrt(SPX_MAX(room, 0) * slowness);
    double within_m =
        SPX_MIN(nearest_m + half_m, span.to_m) - SPX_MAX(nearest_m - half_m, span.from_m);
    return crown->density * SPX_MAX(within_m, 0);
}
