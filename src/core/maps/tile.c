#include "core/maps/tile.h"

#include <string.h>

#include "core/base/exact.h"
#include "core/base/simd.h"

spx_tile *spx_tile_new(size_t cell_bytes) {
    spx_tile *tile = spx_shared_new(sizeof *tile + cell_bytes * SPX_TILE_CELLS, NULL);
    if (tile) {
        tile->cell_bytes = cell_bytes;
    }
    return tile;
}

spx_tile_key spx_tile_key_of(const void *cells, size_t cell_bytes) {
    size_t size = cell_bytes * SPX_TILE_CELLS;
    if (memcmp(cells, (const char *)cells + cell_bytes, size - cell_bytes) == 0) {
        uint32_t cell = 0;
        memcpy(&cell, cells, cell_bytes);
        return spx_tile_constant(cell);
    }
    spx_tile_key key = spx_digest_bytes(cells, size);
    key.high |= 1;
    return key;
}

spx_err spx_tile_get(const spx_tile_store *store, spx_tile_key key, size_t cell_bytes,
                     const spx_tile **out, spx_problem *problem) {
    *out = NULL;
    if (!spx_tile_is_constant(key)) {
        SPX_TRY(store->get(store->user, key, out, problem));
        if ((*out)->cell_bytes != cell_bytes) {
            spx_release(*out);
            *out = NULL;
            return SPX_FAIL(problem, DAMAGED, "A map holds a tile of another kind of map.");
        }
        return SPX_OK;
    }
    spx_tile *tile = spx_tile_new(cell_bytes);
    if (!tile) {
        return spx_no_memory(problem);
    }
    memcpy(tile->cells, &key.low, cell_bytes);
    for (size_t done = cell_bytes; done < cell_bytes * SPX_TILE_CELLS; done *= 2) {
        memcpy(tile->cells + done, tile->cells, done);
    }
    *out = tile;
    return SPX_OK;
}

spx_err spx_tile_put(const spx_tile_store *store, const void *cells, size_t cell_bytes,
                     spx_tile_key *out, spx_problem *problem) {
    *out = spx_tile_key_of(cells, cell_bytes);
    if (spx_tile_is_constant(*out)) {
        return SPX_OK;
    }
    spx_tile *tile = spx_tile_new(cell_bytes);
    if (!tile) {
        return spx_no_memory(problem);
    }
    memcpy(tile->cells, cells, cell_bytes * SPX_TILE_CELLS);
    spx_err err = store->put(store->user, *out, tile, problem);
    spx_release(tile);
    return err;
}

static spx_err read_density(const spx_tile_store *store, spx_tile_key key,
                            uint16_t out[static SPX_TILE_CELLS], spx_problem *problem) {
    const spx_tile *tile;
    SPX_TRY(spx_tile_get(store, key, sizeof *out, &tile, problem));
    memcpy(out, tile->cells, SPX_TILE_CELLS * sizeof *out);
    spx_release(tile);
    return SPX_OK;
}

static inline uint16_t blend_cell(spx_blend blend, uint32_t cell, uint32_t coverage,
                                  uint32_t target) {
    if (blend == SPX_BLEND_TOWARDS) {
        /* Rounding the step up lets repeated strokes arrive at the target exactly. */
        uint32_t gap = cell < target ? target - cell : cell - target;
        uint32_t step = (gap * coverage + SPX_FULL - 1) / SPX_FULL;
        return (uint16_t)(cell < target ? cell + step : cell - step);
    }
    uint32_t amount = spx_scale_cell(target, coverage);
    return (uint16_t)(blend == SPX_BLEND_ADD ? SPX_MIN(cell + amount, (uint32_t)SPX_FULL)
                                             : cell - SPX_MIN(cell, amount));
}

SPX_KERNEL(blend_cells,
           (spx_blend blend, uint16_t *restrict cells, const uint16_t *restrict coverage,
            const uint16_t *restrict target),
           (blend, cells, coverage, target)) {
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        cells[i] = blend_cell(blend, cells[i], coverage[i], target[i]);
    }
}

spx_err spx_tile_apply(const spx_tile_store *store, spx_tile_key before, spx_tile_effect effect,
                       spx_tile_key *out_after, spx_problem *problem) {
    if (effect.blend == SPX_BLEND_TOWARDS && spx_tile_is(effect.coverage, SPX_FULL)) {
        *out_after = effect.target;
        return SPX_OK;
    }
    if (spx_tile_is_constant(before) && spx_tile_is_constant(effect.coverage) &&
        spx_tile_is_constant(effect.target)) {
        *out_after = spx_tile_constant(blend_cell(effect.blend, (uint16_t)before.low,
                                                  (uint16_t)effect.coverage.low,
                                                  (uint16_t)effect.target.low));
        return SPX_OK;
    }
    uint16_t cells[SPX_TILE_CELLS], coverage[SPX_TILE_CELLS], target[SPX_TILE_CELLS];
    SPX_TRY(read_density(store, before, cells, problem));
    SPX_TRY(read_density(store, effect.coverage, coverage, problem));
    SPX_TRY(read_density(store, effect.target, target, problem));
    blend_cells(effect.blend, cells, coverage, target);
    return spx_tile_put(store, cells, sizeof *cells, out_after, problem);
}

spx_err spx_tile_greatest(const spx_tile_store *store, spx_tile_key a, spx_tile_key b,
                          spx_tile_key *out, spx_problem *problem) {
    uint16_t cells[SPX_TILE_CELLS], others[SPX_TILE_CELLS];
    SPX_TRY(read_density(store, a, cells, problem));
    SPX_TRY(read_density(store, b, others, problem));
    for (int i = 0; i < SPX_TILE_CELLS; i++) {
        cells[i] = SPX_MAX(cells[i], others[i]);
    }
    return spx_tile_put(store, cells, sizeof *cells, out, problem);
}
