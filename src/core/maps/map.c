#include "core/maps/map.h"

#include <string.h>

/* The end of the run, from `start`, of coordinates that lie in one tile. */
static size_t run_end(const int32_t *coordinates, size_t start, size_t count) {
    size_t end = start + 1;
    while (end < count &&
           coordinates[end] >> SPX_TILE_BITS == coordinates[start] >> SPX_TILE_BITS) {
        end++;
    }
    return end;
}

/* `part` lies in one tile, and `out` has rows of `stride`. */
static spx_err read_part(spx_grid map, const spx_tile_store *store, spx_probe part, uint16_t *out,
                         size_t stride, spx_problem *problem) {
    spx_tile_key key =
        spx_grid_get(map, part.columns[0] >> SPX_TILE_BITS, part.rows[0] >> SPX_TILE_BITS).key;
    if (spx_tile_is_constant(key)) {
        for (size_t j = 0; j < part.height; j++, out += stride) {
            for (size_t i = 0; i < part.width; i++) {
                out[i] = (uint16_t)key.low;
            }
        }
        return SPX_OK;
    }
    const spx_tile *tile;
    SPX_TRY(spx_tile_get(store, key, sizeof *out, &tile, problem));
    bool consecutive = true;
    for (size_t i = 1; i < part.width; i++) {
        consecutive &= part.columns[i] == part.columns[i - 1] + 1;
    }
    const int32_t within = SPX_TILE_SIDE - 1;
    for (size_t j = 0; j < part.height; j++, out += stride) {
        const uint16_t *row =
            (const uint16_t *)tile->cells + (part.rows[j] & within) * SPX_TILE_SIDE;
        if (consecutive) {
            memcpy(out, row + (part.columns[0] & within), part.width * sizeof *out);
            continue;
        }
        for (size_t i = 0; i < part.width; i++) {
            out[i] = row[part.columns[i] & within];
        }
    }
    spx_release(tile);
    return SPX_OK;
}

spx_err spx_map_read(spx_grid map, const spx_tile_store *store, const spx_probe *probe,
                     uint16_t *out, spx_problem *problem) {
    for (size_t j = 0, j_end; j < probe->height; j = j_end) {
        j_end = run_end(probe->rows, j, probe->height);
        for (size_t i = 0, i_end; i < probe->width; i = i_end) {
            i_end = run_end(probe->columns, i, probe->width);
            spx_probe part = {probe->columns + i, probe->rows + j, i_end - i, j_end - j};
            SPX_TRY(read_part(map, store, part, out + j * probe->width + i, probe->width, problem));
        }
    }
    return SPX_OK;
}

static bool stop(void *user, int32_t x, int32_t z, spx_slot slot) {
    (void)user, (void)x, (void)z, (void)slot;
    return false;
}

bool spx_map_is_painted(spx_grid map, spx_box cells) {
    return !spx_grid_visit(map, spx_box_coarsen(cells, SPX_TILE_BITS), stop, NULL);
}

typedef struct estimate {
    spx_box cells;
    double sum;
} estimate;

static bool add_to_estimate(void *user, int32_t x, int32_t z, spx_slot slot) {
    estimate *total = user;
    size_t cells = spx_box_area(spx_box_clip(total->cells, spx_box_of_square(x, z, SPX_TILE_BITS)));
    double most = spx_tile_is_constant(slot.key) ? (double)slot.key.low / SPX_FULL : 1;
    total->sum += (double)cells * most;
    return true;
}

double spx_map_estimate(spx_grid map, spx_box cells) {
    estimate total = {cells, 0};
    spx_grid_visit(map, spx_box_coarsen(cells, SPX_TILE_BITS), add_to_estimate, &total);
    return total.sum;
}

static bool add_to_digest(void *user, int32_t x, int32_t z, spx_slot slot) {
    spx_digest_add(user, (spx_digest){(uint64_t)x, (uint64_t)z});
    spx_digest_add(user, slot.key);
    return true;
}

void spx_map_digest(spx_grid map, spx_box cells, spx_digest *digest) {
    spx_grid_visit(map, spx_box_coarsen(cells, SPX_TILE_BITS), add_to_digest, digest);
    spx_digest_add_text(digest, "end of map");
}

/* Adds `sign` times the sums of `span` cells along a row, for each place in a tile. */
static void add_row_sums(const uint16_t *row, int span, int64_t sign,
                         int64_t sums[static SPX_TILE_SIDE]) {
    int64_t running = 0;
    for (int i = 0; i < span - 1; i++) {
        running += row[i];
    }
    for (int i = 0; i < SPX_TILE_SIDE; i++) {
        running += row[i + span - 1];
        sums[i] += sign * running;
        running -= row[i];
    }
}

void spx_map_blur(const uint16_t *around, int radius, uint16_t out[static SPX_TILE_CELLS]) {
    int span = 2 * radius + 1, stride = SPX_TILE_SIDE + 2 * radius, area = span * span;
    int64_t sums[SPX_TILE_SIDE] = {0};
    for (int j = 0; j < span - 1; j++) {
        add_row_sums(around + j * stride, span, 1, sums);
    }
    for (int j = 0; j < SPX_TILE_SIDE; j++) {
        add_row_sums(around + (j + span - 1) * stride, span, 1, sums);
        for (int i = 0; i < SPX_TILE_SIDE; i++) {
            out[j * SPX_TILE_SIDE + i] = (uint16_t)((sums[i] + area / 2) / area);
        }
        add_row_sums(around + j * stride, span, -1, sums);
    }
}
