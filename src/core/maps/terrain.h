/* Terrain, and reading the height and slope of the ground from it.
 *
 * Terrain is a stack of heightmaps, each kept at its own resolution. The height at a place comes
 * from the topmost heightmap that lies there. Beyond every heightmap the ground goes on level from
 * the edge of the bottom one, so a later heightmap changes only the ground under it. With no
 * heightmap it is flat at 0. */
#ifndef SPX_MAPS_TERRAIN_H
#define SPX_MAPS_TERRAIN_H

#include "core/maps/grid.h"
#include "core/maps/tile.h"

/* Samples sit on the rect's corners, and the ground is bilinear between them. */
typedef struct spx_heightmap {
    spx_rect rect;
    int32_t width, height; /* in samples */
    float low_m, high_m;   /* the least and greatest sample */
    spx_grid tiles;        /* of float cells; sample (0, 0) is at the rect's low corner */
} spx_heightmap;

typedef struct spx_terrain {
    const spx_heightmap *heightmaps; /* from the bottom up */
    size_t count;
} spx_terrain;

/* Bounds on the height everywhere. */
void spx_terrain_range(spx_terrain terrain, double *out_low_m, double *out_high_m);

void spx_terrain_digest(spx_terrain terrain, spx_digest *digest);

typedef struct spx_surface {
    float y_m;
    float rise_x, rise_z; /* metres up for a metre along each axis */
} spx_surface;

static inline float spx_surface_slope_degrees(spx_surface at) {
    return (float)spx_atan_degrees(sqrtf(at.rise_x * at.rise_x + at.rise_z * at.rise_z));
}

enum { SPX_TERRAIN_READER_SLOTS = 64 };

/* Reads terrain for one thread, holding a few tiles at a time. If one cannot be loaded it fills
 * the problem and reads as 0, so callers check once, when they close it. */
typedef struct spx_terrain_reader {
    spx_terrain terrain;
    const spx_tile_store *store;
    spx_problem *problem;
    struct spx_terrain_reader_slot {
        const spx_heightmap *heightmap;
        int32_t x, z;
        const spx_tile *tile;
    } slots[SPX_TERRAIN_READER_SLOTS];
} spx_terrain_reader;

/* `rect` is where it will be read. */
void spx_terrain_reader_open(spx_terrain_reader *terrain_reader, spx_terrain terrain,
                             const spx_tile_store *store, spx_rect rect, spx_problem *problem);
spx_err spx_terrain_reader_close(spx_terrain_reader *terrain_reader);

spx_surface spx_terrain_reader_at(spx_terrain_reader *terrain_reader, spx_point at);

enum { SPX_TERRAIN_READER_RUN = 256 };

typedef struct spx_surfaces {
    float y_m[SPX_TERRAIN_READER_RUN], rise_x[SPX_TERRAIN_READER_RUN],
        rise_z[SPX_TERRAIN_READER_RUN];
} spx_surfaces;

/* What spx_terrain_reader_at gives for each of up to SPX_TERRAIN_READER_RUN lattice points, but
 * faster. */
void spx_terrain_reader_read(spx_terrain_reader *terrain_reader, const int32_t *x, const int32_t *z,
                             size_t count, spx_surfaces *out);

/* Bounds on the height within the rect. */
void spx_terrain_reader_range(spx_terrain_reader *terrain_reader, spx_rect rect, double *out_low_m,
                              double *out_high_m);

#endif
