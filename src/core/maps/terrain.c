#include "core/maps/terrain.h"

#include "core/base/simd.h"
#include "core/maps/map.h"

void spx_terrain_range(spx_terrain terrain, double *out_low_m, double *out_high_m) {
    *out_low_m = terrain.count ? terrain.heightmaps[0].low_m : 0;
    *out_high_m = terrain.count ? terrain.heightmaps[0].high_m : 0;
    for (size_t i = 1; i < terrain.count; i++) {
        *out_low_m = SPX_MIN(*out_low_m, terrain.heightmaps[i].low_m);
        *out_high_m = SPX_MAX(*out_high_m, terrain.heightmaps[i].high_m);
    }
}

void spx_terrain_digest(spx_terrain terrain, spx_digest *digest) {
    for (size_t i = 0; i < terrain.count; i++) {
        const spx_heightmap *heightmap = &terrain.heightmaps[i];
        const double fields[] = {heightmap->rect.x0, heightmap->rect.z0, heightmap->rect.x1,
                                 heightmap->rect.z1, heightmap->width,   heightmap->height};
        for (size_t k = 0; k < SPX_COUNT(fields); k++) {
            spx_digest_add_number(digest, fields[k]);
        }
        spx_map_digest(heightmap->tiles, (spx_box){0, 0, heightmap->width, heightmap->height},
                       digest);
    }
}

void spx_terrain_reader_open(spx_terrain_reader *terrain_reader, spx_terrain terrain,
                             const spx_tile_store *store, spx_rect rect, spx_problem *problem) {
    *terrain_reader = (spx_terrain_reader){.terrain = terrain, .store = store, .problem = problem};
    for (size_t i = terrain.count; i-- > 0;) {
        if (spx_rect_touches(terrain.heightmaps[i].rect, rect)) {
            if (spx_rect_covers(terrain.heightmaps[i].rect, rect)) {
                terrain_reader->terrain = (spx_terrain){&terrain.heightmaps[i], 1};
            }
            break;
        }
    }
}

spx_err spx_terrain_reader_close(spx_terrain_reader *terrain_reader) {
    for (size_t i = 0; i < SPX_TERRAIN_READER_SLOTS; i++) {
        spx_release(terrain_reader->slots[i].tile);
        terrain_reader->slots[i] = (struct spx_terrain_reader_slot){0};
    }
    return terrain_reader->problem->code;
}

static const spx_heightmap *heightmap_at(spx_terrain terrain, spx_point at) {
    const spx_heightmap *heightmap = &terrain.heightmaps[terrain.count - 1];
    while (heightmap > terrain.heightmaps &&
           !spx_rect_touches(heightmap->rect, spx_rect_around(at, 0))) {
        heightmap--;
    }
    return heightmap;
}

static void load(spx_terrain_reader *terrain_reader, struct spx_terrain_reader_slot *slot,
                 const spx_heightmap *heightmap, int32_t x, int32_t z) {
    spx_release(slot->tile);
    *slot = (struct spx_terrain_reader_slot){heightmap, x, z, NULL};
    spx_tile_get(terrain_reader->store, spx_grid_get(heightmap->tiles, x, z).key, sizeof(float),
                 &slot->tile, terrain_reader->problem);
}

/* The cell of a sample, in a tile that stays until the next call; NULL if it cannot be loaded. */
static inline const float *cell_of(spx_terrain_reader *terrain_reader,
                                   const spx_heightmap *heightmap, int32_t i, int32_t j) {
    int32_t x = i >> SPX_TILE_BITS, z = j >> SPX_TILE_BITS, within = SPX_TILE_SIDE - 1;
    struct spx_terrain_reader_slot *slot =
        &terrain_reader->slots[(uint32_t)(z * 8 + x) % SPX_TERRAIN_READER_SLOTS];
    if (slot->heightmap != heightmap || slot->x != x || slot->z != z) {
        load(terrain_reader, slot, heightmap, x, z);
    }
    return slot->tile
               ? (const float *)slot->tile->cells + (j & within) * SPX_TILE_SIDE + (i & within)
               : NULL;
}

static float sample(spx_terrain_reader *terrain_reader, const spx_heightmap *heightmap, int32_t i,
                    int32_t j) {
    const float *cell = cell_of(terrain_reader, heightmap, i, j);
    return cell ? *cell : 0;
}

/* Sample (i, j) and the next along X, and the same a row on. A heightmap may be one sample wide. */
static inline void read_corners(spx_terrain_reader *terrain_reader, const spx_heightmap *heightmap,
                                int32_t i, int32_t j, float out[static 4]) {
    int32_t within = SPX_TILE_SIDE - 1;
    int32_t next_i = i + (heightmap->width > 1), next_j = j + (heightmap->height > 1);
    const float *cell = cell_of(terrain_reader, heightmap, i, j);
    if (cell && (next_i & within) && (next_j & within)) {
        memcpy(out, cell, 2 * sizeof *out);
        memcpy(out + 2, cell + SPX_TILE_SIDE, 2 * sizeof *out);
        return;
    }
    for (int corner = 0; corner < 4; corner++) {
        out[corner] =
            sample(terrain_reader, heightmap, corner & 1 ? next_i : i, corner & 2 ? next_j : j);
    }
}

/* Where a coordinate falls among a heightmap's samples along one axis. */
typedef struct span {
    int32_t before, after;
    float fraction;
    float samples_per_m; /* 0 beyond the heightmap, where the ground is level */
} span;

static inline span span_at(double at, double start, double end, int32_t samples) {
    double per_m = (samples - 1) / (end - start);
    double place = (at - start) * per_m;
    place = (place + fabs(place)) / 2; /* at least 0, in a form that vectorises */
    place = SPX_MIN(place, samples - 1);
    double whole = (int32_t)place;
    place = place - whole < 1e-9 ? whole : place; /* a sample, but for rounding */
    int32_t after = SPX_MIN((int32_t)place + 1, samples - 1), before = SPX_MAX(after - 1, 0);
    return (span){before, after, (float)(place - before),
                  (float)(((at < start) | (at > end)) ? 0 : per_m)};
}

/* Exact at both ends, so that a sample reads back as itself. */
static inline float mix(float a, float b, float fraction) {
    return fraction < 1 ? a + (b - a) * fraction : b;
}

static inline spx_surface surface_among(const float corners[static 4], span x, span z) {
    float a = corners[0], b = corners[1], c = corners[2], d = corners[3];
    float near = mix(a, b, x.fraction), far = mix(c, d, x.fraction);
    return (spx_surface){mix(near, far, z.fraction),
                         mix(b - a, d - c, z.fraction) * x.samples_per_m,
                         (far - near) * z.samples_per_m};
}

spx_surface spx_terrain_reader_at(spx_terrain_reader *terrain_reader, spx_point at) {
    if (terrain_reader->terrain.count == 0) {
        return (spx_surface){0};
    }
    const spx_heightmap *heightmap = heightmap_at(terrain_reader->terrain, at);
    span x = span_at(at.x, heightmap->rect.x0, heightmap->rect.x1, heightmap->width);
    span z = span_at(at.z, heightmap->rect.z0, heightmap->rect.z1, heightmap->height);
    float corners[4];
    read_corners(terrain_reader, heightmap, x.before, z.before, corners);
    return surface_among(corners, x, z);
}

typedef struct spans {
    int32_t before[SPX_TERRAIN_READER_RUN];
    float fraction[SPX_TERRAIN_READER_RUN], samples_per_m[SPX_TERRAIN_READER_RUN];
} spans;

SPX_KERNEL(find_spans,
           (const int32_t *restrict at, size_t count, double start, double end, int32_t samples,
            spans *restrict out),
           (at, count, start, end, samples, out)) {
    for (size_t i = 0; i < count; i++) {
        span s = span_at(at[i] * (1.0 / SPX_LATTICE), start, end, samples);
        out->before[i] = s.before;
        out->fraction[i] = s.fraction;
        out->samples_per_m[i] = s.samples_per_m;
    }
}

static inline span span_of(const spans *all, size_t i) {
    return (span){.fraction = all->fraction[i], .samples_per_m = all->samples_per_m[i]};
}

static inline void set_surface(spx_surfaces *all, size_t i, spx_surface surface) {
    all->y_m[i] = surface.y_m;
    all->rise_x[i] = surface.rise_x;
    all->rise_z[i] = surface.rise_z;
}

SPX_KERNEL(blend,
           (const float *restrict corners, const spans *restrict x, const spans *restrict z,
            size_t count, spx_surfaces *restrict out),
           (corners, x, z, count, out)) {
    for (size_t i = 0; i < count; i++) {
        set_surface(out, i, surface_among(corners + 4 * i, span_of(x, i), span_of(z, i)));
    }
}

void spx_terrain_reader_read(spx_terrain_reader *terrain_reader, const int32_t *x, const int32_t *z,
                             size_t count, spx_surfaces *out) {
    if (terrain_reader->terrain.count != 1) {
        for (size_t i = 0; i < count; i++) {
            set_surface(out, i,
                        spx_terrain_reader_at(terrain_reader, spx_lattice_point(x[i], z[i])));
        }
        return;
    }
    const spx_heightmap heightmap = *terrain_reader->terrain.heightmaps;
    spans across, down;
    find_spans(x, count, heightmap.rect.x0, heightmap.rect.x1, heightmap.width, &across);
    find_spans(z, count, heightmap.rect.z0, heightmap.rect.z1, heightmap.height, &down);
    float corners[4 * SPX_TERRAIN_READER_RUN];
    for (size_t i = 0; i < count; i++) {
        read_corners(terrain_reader, terrain_reader->terrain.heightmaps, across.before[i],
                     down.before[i], corners + 4 * i);
    }
    blend(corners, &across, &down, count, out);
}

void spx_terrain_reader_range(spx_terrain_reader *terrain_reader, spx_rect rect, double *out_low_m,
                              double *out_high_m) {
    enum { WORTH_READING = 1 << 16 };
    spx_terrain_range(terrain_reader->terrain, out_low_m, out_high_m);
    if (terrain_reader->terrain.count != 1) {
        return;
    }
    const spx_heightmap *heightmap = terrain_reader->terrain.heightmaps;
    spx_rect whole = heightmap->rect;
    spx_box samples = {span_at(rect.x0, whole.x0, whole.x1, heightmap->width).before,
                       span_at(rect.z0, whole.z0, whole.z1, heightmap->height).before,
                       span_at(rect.x1, whole.x0, whole.x1, heightmap->width).after + 1,
                       span_at(rect.z1, whole.z0, whole.z1, heightmap->height).after + 1};
    if (spx_box_area(samples) > WORTH_READING) {
        return;
    }
    float low_m = heightmap->high_m, high_m = heightmap->low_m;
    for (int32_t j = samples.z0; j < samples.z1; j++) {
        for (int32_t i = samples.x0; i < samples.x1; i++) {
            float y_m = sample(terrain_reader, heightmap, i, j);
            low_m = SPX_MIN(low_m, y_m);
            high_m = SPX_MAX(high_m, y_m);
        }
    }
    *out_low_m = low_m;
    *out_high_m = high_m;
}
