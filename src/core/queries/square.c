#include "core/queries/square.h"

#include "core/world/growth.h"

typedef struct recipe {
    const spx_world *world;
    const spx_shape_table *table;
    spx_square_id id;
    spx_set set;
} recipe;

/* Which bins it needs. */

/* How far along the ground the shapes of a kind may reach from its root. */
static double reach_m(const recipe *r, size_t kind, uint16_t scale, bool may_lie_down) {
    const spx_species *species = r->world->scene->land.plan->kinds[kind].species;
    const spx_kind_shapes *shapes = &r->table->kinds[kind];
    const double rounding = 0.01;
    double lean = may_lie_down || species->align > 0 ? 1
                  : species->lean_max > 0 ? spx_sin_turns(species->lean_max / 360) + rounding
                                          : 0;
    return species->stratum == SPX_STRATUM_GRASS
               ? 0
               : (shapes->wide_m + lean * shapes->tall_m) * scale / SPX_SCALE_ONE;
}

typedef struct root_search {
    const recipe *recipe;
    spx_rect roots;
} root_search;

/* A placed plant may be larger than those that grow, and lean further. */
static bool take_in_placed(void *user, const spx_object *object) {
    root_search *s = user;
    const spx_plan *plan = s->recipe->world->scene->land.plan;
    int kind = object->role == SPX_OBJECT_PLANT ? spx_plan_kind(plan, object->key) : -1;
    if (kind >= 0) {
        spx_rect near =
            spx_rect_grow(spx_square_rect(s->recipe->id),
                          reach_m(s->recipe, (size_t)kind, object->scale, object->has_up));
        spx_rect roots = spx_rect_grow(object->bounds, 1.0 / SPX_LATTICE);
        s->roots = spx_rect_join(s->roots, spx_rect_clip(near, roots));
    }
    return true;
}

static spx_box bins_of(const recipe *r) {
    const spx_land *land = &r->world->scene->land;
    spx_rect rect = spx_square_rect(r->id);
    if (r->set == SPX_SET_GRASS) {
        return spx_land_bins_of(land, rect);
    }
    double grown_m = 0, placed_m = 0;
    for (size_t i = 0; i < land->plan->kind_count; i++) {
        double of_grown_m = reach_m(r, i, land->plan->kinds[i].scale_max, false);
        double of_placed_m = reach_m(r, i, land->objects->greatest_scale, true);
        grown_m = SPX_MAX(grown_m, of_grown_m);
        placed_m = SPX_MAX(placed_m, of_placed_m);
    }
    root_search s = {r, spx_rect_grow(rect, grown_m)};
    spx_object_set_visit(land->objects, spx_rect_grow(rect, placed_m), take_in_placed, &s);
    return spx_land_bins_of(land, s.roots);
}

static spx_bin_id bin_at(const recipe *r, spx_box bins, size_t index) {
    int32_t width = bins.x1 - bins.x0;
    return (spx_bin_id){bins.x0 + (int32_t)index % width, bins.z0 + (int32_t)index / width, r->set};
}

static spx_digest key_of(const recipe *r) {
    const spx_land *land = &r->world->scene->land;
    spx_digest key = r->table->digest;
    spx_digest_add(&key, (spx_digest){(uint64_t)r->id.x, (uint64_t)r->id.z});
    spx_digest_add_integer(&key, r->set);
    spx_terrain_digest(land->terrain, spx_square_rect(r->id), &key);
    spx_box bins = bins_of(r);
    for (size_t i = 0; i < spx_box_area(bins); i++) {
        spx_digest_add(&key, spx_land_bin_key(land, bin_at(r, bins, i)));
    }
    return spx_cache_key(key);
}

/* A key costs more than a ray does, so each thread remembers its latest. */
static spx_digest recall_key(const recipe *r) {
    enum { SIDE = 32 };
    static _Thread_local struct memo {
        uint64_t world_and_table;
        spx_square_id id;
        spx_digest key;
    } memos[SIDE][SIDE];
    uint64_t whose = spx_hash_with(r->table->digest.low, r->world->serial * SPX_SET_COUNT + r->set);
    uint32_t shift = r->set * SIDE / 2;
    struct memo *memo = &memos[((uint32_t)r->id.z + shift) % SIDE][(uint32_t)r->id.x % SIDE];
    if (memo->world_and_table != whose || memo->id.x != r->id.x || memo->id.z != r->id.z) {
        *memo = (struct memo){whose, r->id, key_of(r)};
    }
    return memo->key;
}

/* Making one. */

typedef bool (*instance_taker)(const recipe *r, const spx_instance *instance, void *out);

/* Hands over each instance of its bins, in order, until memory is short. */
static spx_err take_instances(const recipe *r, spx_job_options job, instance_taker take,
                              void *out) {
    spx_box bins = bins_of(r);
    size_t count = spx_box_area(bins);
    spx_bin_request *requests = spx_alloc(count, sizeof *requests);
    const spx_packed_bin **packed = spx_alloc(count, sizeof(const spx_packed_bin *));
    spx_err err = requests && packed ? SPX_OK : spx_no_memory(job.problem);
    for (size_t i = 0; i < count && !err; i++) {
        requests[i].bin = bin_at(r, bins, i);
    }
    err = err ? err : spx_world_fetch(r->world, job, requests, count, spx_keep_packed_bin, packed);
    for (size_t i = 0; i < count && packed; i++) {
        spx_packed_bin_reader reader = {r->world->scene->land.plan, .packed = packed[i]};
        for (spx_instance instance; !err && spx_packed_bin_read(&reader, &instance);) {
            err = take(r, &instance, out) ? SPX_OK : spx_no_memory(job.problem);
        }
        spx_release(packed[i]);
    }
    spx_free(requests);
    spx_free(packed);
    return err;
}

typedef SPX_ARRAY(spx_bounded_instance) bounded_list;

typedef struct plant_lists {
    bounded_list colliders, crowns;
} plant_lists;

static bool add_if_near(const recipe *r, bounded_list *list, spx_bounded_instance item) {
    return !spx_rect_touches(spx_aabb_rect(item.bounds), spx_square_rect(r->id)) ||
           SPX_PUSH(list, item);
}

static bool take_plant(const recipe *r, const spx_instance *instance, void *out) {
    plant_lists *lists = out;
    if (spx_instance_has_collider(r->table, instance)) {
        spx_convex shape = spx_instance_collider(r->table, instance);
        if (!add_if_near(r, &lists->colliders,
                         (spx_bounded_instance){*instance, spx_convex_bounds(&shape)})) {
            return false;
        }
    }
    return r->table->kinds[instance->kind].crown.density == 0 ||
           add_if_near(
               r, &lists->crowns,
               (spx_bounded_instance){*instance, spx_instance_crown_bounds(r->table, instance)});
}

static void destroy(void *self) {
    spx_square *square = self;
    spx_ground_grid_free(&square->ground);
    spx_instance_tree_free(&square->colliders);
    spx_instance_tree_free(&square->crowns);
}

static const void *make_plants(const recipe *r, spx_job_options job, size_t *out_bytes) {
    spx_rect rect = spx_square_rect(r->id);
    plant_lists lists = {0};
    spx_square *square = spx_shared_new(sizeof *square, destroy);
    bool done =
        square && !take_instances(r, job, take_plant, &lists) &&
        !spx_ground_grid_make(r->world->scene->land.terrain, r->world->tiles, rect, &square->ground,
                              job.problem) &&
        spx_instance_tree_make(lists.colliders.items, lists.colliders.count, rect,
                               &square->colliders) &&
        spx_instance_tree_make(lists.crowns.items, lists.crowns.count, rect, &square->crowns);
    spx_free(lists.colliders.items);
    spx_free(lists.crowns.items);
    if (!done) {
        spx_release(square);
        return NULL;
    }
    square->id = r->id;
    *out_bytes = sizeof *square + square->ground.size_bytes + square->colliders.size_bytes +
                 square->crowns.size_bytes;
    return square;
}

/* Sums that are exact, and so the same in any order of bins. */
typedef struct grass_sums {
    uint64_t bulk, bulk_by_height, bulk_by_density;
    uint16_t kind;
} grass_sums;

#define BULK_UNITS_PER_M3 1e6
#define SUM_UNITS 1e3

static bool take_tuft(const recipe *r, const spx_instance *instance, void *out) {
    spx_rect rect = spx_square_rect(r->id);
    spx_point at = spx_lattice_point(instance->x, instance->z);
    if (spx_rect_has(rect, at)) {
        const spx_species *species = r->world->scene->land.plan->kinds[instance->kind].species;
        double scale = (double)instance->scale / SPX_SCALE_ONE;
        double radius_m = species->crown_m * scale, height_m = species->height_m * scale;
        double bulk =
            1 + floor(2 * SPX_PI / 3 * radius_m * radius_m * height_m * BULK_UNITS_PER_M3);
        bulk = SPX_MIN(bulk, 1e3 * BULK_UNITS_PER_M3);
        grass_sums *sums = out;
        sums += spx_floor(at.z - rect.z0) * SPX_SQUARE_M + spx_floor(at.x - rect.x0);
        sums->bulk += (uint64_t)bulk;
        sums->bulk_by_height += (uint64_t)(bulk * height_m * SUM_UNITS);
        sums->bulk_by_density +=
            (uint64_t)(bulk * r->table->kinds[instance->kind].crown.density * SUM_UNITS);
        sums->kind = SPX_MAX(sums->kind, instance->kind);
    }
    return true;
}

static const void *make_grass(const recipe *r, spx_job_options job, size_t *out_bytes) {
    enum { CELLS = SPX_SQUARE_M * SPX_SQUARE_M };
    spx_grass_square *square = spx_shared_new(sizeof *square, NULL);
    grass_sums *sums = spx_alloc(CELLS, sizeof *sums);
    if (!square || !sums || take_instances(r, job, take_tuft, sums)) {
        spx_release(square);
        spx_free(sums);
        return NULL;
    }
    for (int i = 0; i < CELLS; i++) {
        if (sums[i].bulk_by_height) {
            double height_m = (double)sums[i].bulk_by_height / SUM_UNITS / (double)sums[i].bulk;
            double density = (double)sums[i].bulk_by_density / SUM_UNITS / BULK_UNITS_PER_M3;
            square->cells[i / SPX_SQUARE_M][i % SPX_SQUARE_M] =
                (spx_grass_cell){(float)height_m, (float)(density / height_m), sums[i].kind};
        }
    }
    spx_free(sums);
    square->id = r->id;
    *out_bytes = sizeof *square;
    return square;
}

/* It claims no key, since it waits for bins. Two threads may make one square, but its bins are
 * grown once. */
const void *spx_square_get(const spx_world *world, const spx_shape_table *table, spx_square_id id,
                           spx_set set, spx_job_options job) {
    recipe r = {world, table, id, set};
    spx_digest key = recall_key(&r);
    const void *square = spx_cache_get(world->grower->cache, key);
    if (square) {
        return square;
    }
    size_t size_bytes = 0;
    square = (set == SPX_SET_GRASS ? make_grass : make_plants)(&r, job, &size_bytes);
    if (square) {
        spx_cache_put(world->grower->cache, key, square, size_bytes);
    } else {
        spx_no_memory(job.problem); /* unless it failed for another reason first */
    }
    return square;
}

double spx_square_cost(const spx_world *world, const spx_shape_table *table, spx_square_id id,
                       spx_set set) {
    recipe r = {world, table, id, set};
    const void *square = spx_cache_get(world->grower->cache, recall_key(&r));
    spx_box bins = square ? (spx_box){0} : bins_of(&r);
    spx_release(square);
    double instances = 0;
    for (size_t i = 0; i < spx_box_area(bins); i++) {
        instances += spx_land_estimate_bin(&world->scene->land, bin_at(&r, bins, i));
    }
    return instances;
}
