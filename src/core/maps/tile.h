/* Tiles: the squares of 64 x 64 cells that maps are made of, and what an edit does to one.
 *
 * A tile is immutable and is known by its content. A map holds only keys; the cells live in a
 * tile store, which may keep them on disk. A tile whose cells are all equal is just its key. */
#ifndef SPX_MAPS_TILE_H
#define SPX_MAPS_TILE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/memory.h"

enum {
    SPX_TILE_BITS = 6,
    SPX_TILE_SIDE = 1 << SPX_TILE_BITS,
    SPX_TILE_CELLS = SPX_TILE_SIDE * SPX_TILE_SIDE,
    SPX_FULL = 65535, /* a density or coverage of 1 */
};

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Tiles are hashed and stored as they lie in memory, which must be little-endian."
#endif

/* high is 0 for a constant tile, and low is then its cell. Zeroed is the unpainted tile. */
typedef spx_digest spx_tile_key;

static inline spx_tile_key spx_tile_constant(uint32_t cell) {
    return (spx_tile_key){cell, 0};
}

static inline bool spx_tile_is_constant(spx_tile_key key) {
    return key.high == 0;
}

static inline bool spx_tile_is(spx_tile_key key, uint32_t cell) {
    return key.high == 0 && key.low == cell;
}

/* Row-major. Density cells are uint16_t, and terrain cells are float. */
typedef struct spx_tile {
    spx_shared shared;
    size_t cell_bytes;
    unsigned char cells[];
} spx_tile;

/* NULL when memory is short. */
spx_tile *spx_tile_new(size_t cell_bytes);

spx_tile_key spx_tile_key_of(const void *cells, size_t cell_bytes);

/* Never asked about constant tiles. */
typedef struct spx_tile_store {
    void *user;
    spx_err (*get)(void *user, spx_tile_key key, const spx_tile **out_retained,
                   spx_problem *problem);
    spx_err (*put)(void *user, spx_tile_key key, const spx_tile *tile, spx_problem *problem);
} spx_tile_store;

/* Any tile, constant or not, with cells of this size. The caller releases it. */
spx_err spx_tile_get(const spx_tile_store *store, spx_tile_key key, size_t cell_bytes,
                     const spx_tile **out, spx_problem *problem);

spx_err spx_tile_put(const spx_tile_store *store, const void *cells, size_t cell_bytes,
                     spx_tile_key *out, spx_problem *problem);

/* a * b, where SPX_FULL is 1, to the nearest. */
static inline uint32_t spx_scale_cell(uint32_t a, uint32_t b) {
    return (a * b + SPX_FULL / 2) / SPX_FULL;
}

/* These numbers are stored in edit logs. */
typedef enum spx_blend {
    SPX_BLEND_TOWARDS = 0,  /* moves each cell to the target, by its coverage */
    SPX_BLEND_ADD = 1,      /* adds target times coverage, up to SPX_FULL */
    SPX_BLEND_SUBTRACT = 2, /* takes it away, down to 0 */
} spx_blend;

/* What an edit did to one tile, resolved to integers, so that brushes may improve without moving
 * the plants of a stored scene. */
typedef struct spx_tile_effect {
    spx_blend blend;
    spx_tile_key coverage, target;
} spx_tile_effect;

/* The effect that puts `tile` in place of whatever was there. The only one that terrain takes. */
static inline spx_tile_effect spx_tile_replacement(spx_tile_key tile) {
    return (spx_tile_effect){SPX_BLEND_TOWARDS, spx_tile_constant(SPX_FULL), tile};
}

spx_err spx_tile_apply(const spx_tile_store *store, spx_tile_key before, spx_tile_effect effect,
                       spx_tile_key *out_after, spx_problem *problem);

/* The greater of each pair of density cells. */
spx_err spx_tile_greatest(const spx_tile_store *store, spx_tile_key a, spx_tile_key b,
                          spx_tile_key *out, spx_problem *problem);

#endif
