#include "core/world/far_growth.h"

#include "core/world/species_looks.h"

static spx_far_size size_of(const spx_kind *kind, spx_model_finder models, int variant) {
    const spx_species *species = kind->species;
    double size_m = spx_far_size_m(species->height_m, 2 * species->crown_m);
    double reach_m = kind->size_m;
    if (species->model_count) {
        spx_look look = spx_look_find(models, species, variant);
        const float *b = look.summary.bounds;
        size_m = SPX_MAX(size_m, spx_far_size_m(b[4], SPX_MAX(b[3] - b[0], b[5] - b[2])));
        reach_m = SPX_MAX(reach_m, look.summary.reach_m);
    }
    /* Nothing is so large, and a float holds what is added to it. */
    return (spx_far_size){(float)SPX_MIN(size_m, SPX_MAX_SCENE_SIDE_M),
                          (float)SPX_MIN(reach_m, SPX_MAX_SCENE_SIDE_M)};
}

spx_err spx_far_sizes_find(const spx_world *world, spx_far_sizes *out, spx_problem *problem) {
    const spx_plan *plan = world->scene->land.plan;
    *out = (spx_far_sizes){.of_kinds = spx_alloc(plan->kind_count, sizeof *out->of_kinds)};
    if (!out->of_kinds) {
        return spx_no_memory(problem);
    }
    for (size_t i = 0; i < plan->kind_count; i++) {
        const spx_kind *kind = &plan->kinds[i];
        for (int variant = 0;
             variant < kind->species->variants && kind->species->stratum != SPX_STRATUM_GRASS;
             variant++) {
            out->of_kinds[i][variant] = size_of(kind, world->grower->models, variant);
        }
    }
    out->digest = spx_digest_bytes(out->of_kinds, plan->kind_count * sizeof *out->of_kinds);
    return SPX_OK;
}

static spx_digest with_sizes(spx_digest key, const spx_far_sizes *sizes) {
    spx_digest_add(&key, sizes->digest);
    return spx_cache_key(key);
}

static spx_digest key_of(const spx_world *world, const spx_far_sizes *sizes,
                         spx_bin_request request) {
    return with_sizes(spx_world_key(world, request), sizes);
}

const spx_packed_bin *spx_far_cached(const spx_world *world, const spx_far_sizes *sizes,
                                     spx_bin_request request) {
    return spx_cache_get(world->grower->cache, key_of(world, sizes, request));
}

/* `blocks` is the land cut into blocks. *out is left NULL for one that is bare. */
static spx_err find_block(const spx_world *world, const spx_land *blocks,
                          const spx_far_sizes *sizes, spx_bin_id id, int strata,
                          const spx_work_budget *budget, const spx_far_block **out,
                          spx_problem *problem) {
    spx_box box = spx_land_bins_box(blocks, spx_box_of_square(id.x, id.z, 0));
    if (spx_box_is_empty(box) || (strata == 0 && !blocks->objects->greatest_scale) ||
        spx_land_estimate_bin(blocks, id) == 0) {
        return SPX_OK;
    }
    spx_digest key = spx_land_bin_key(blocks, id);
    spx_digest_add_integer(&key, strata);
    key = with_sizes(key, sizes);
    const spx_grower *grower = world->grower;
    *out = spx_cache_wait(grower->cache, key);
    if (*out) {
        return SPX_OK;
    }
    spx_err err =
        spx_far_block_grow(blocks, world->tiles, sizes, box, strata, budget, out, problem);
    size_t count = err ? 0 : (*out)->count;
    spx_cache_put(grower->cache, key, *out, sizeof **out + count * sizeof(spx_instance));
    if (!err && grower->on_grown) {
        grower->on_grown((uint32_t)count);
    }
    return err;
}

spx_err spx_far_grow(const spx_world *world, const spx_far_sizes *sizes, spx_bin_request request,
                     const atomic_bool *is_cancelled, const spx_packed_bin **out,
                     spx_problem *problem) {
    enum { ACROSS = 1 << (SPX_FAR_BIN_BITS - SPX_BLOCK_BITS) };
    spx_land land = spx_land_with_bins(&world->scene->land, SPX_BLOCK_BITS);
    int strata = spx_far_strata(land.plan, sizes, request.lod);
    const spx_far_block *blocks[SPX_FAR_BLOCKS] = {0};
    spx_work_budget budget = {.is_cancelled = is_cancelled};
    spx_err err = SPX_OK;
    for (int i = 0; i < SPX_FAR_BLOCKS && !err; i++) {
        spx_bin_id id = {request.bin.x * ACROSS + i % ACROSS, request.bin.z * ACROSS + i / ACROSS,
                         SPX_SET_PLANTS};
        err = find_block(world, &land, sizes, id, strata, &budget, &blocks[i], problem);
    }
    spx_bin_header like = {request.bin.x, request.bin.z, .lod = request.lod,
                           .format = request.format};
    *out = err ? NULL : spx_far_bin_pack(land.plan, sizes, like, blocks);
    for (int i = 0; i < SPX_FAR_BLOCKS; i++) {
        spx_release(blocks[i]);
    }
    if (!*out) {
        return err ? err : spx_no_memory(problem);
    }
    spx_cache_put(world->grower->cache, key_of(world, sizes, request), *out,
                  spx_packed_bin_size_bytes(*out));
    return SPX_OK;
}
