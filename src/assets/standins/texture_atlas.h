/* A stand-in's texture being painted: four square tiles, two by two. Places within a tile run
 * from 0 to 1, from its top left, and stop short of its edge so that tiles do not bleed. */
#ifndef SPX_STANDINS_TEXTURE_ATLAS_H
#define SPX_STANDINS_TEXTURE_ATLAS_H

#include "assets/standins/mesh.h"

enum { SPX_TILE_COUNT = 4 };

/* sRGB, from 0 to 255. */
typedef struct spx_tint {
    double red, green, blue;
} spx_tint;

spx_tint spx_tint_of(uint32_t color);
spx_tint spx_tint_mix(spx_tint a, spx_tint b, double t);

/* Towards 1 it is brighter and warmer, as in the sun; towards -1, darker and cooler. */
spx_tint spx_tint_lit(spx_tint tint, double light);

typedef struct spx_atlas {
    uint8_t *texels; /* RGBA */
    int side;
} spx_atlas;

/* Where a place in a tile lies in the whole texture. */
spx_uv spx_tile_uv(int tile, spx_uv place);

/* The place at a bearing from a tile's middle. A radius of 1 touches its sides. */
spx_uv spx_tile_around(double turns, double radius);

/* Covers a tile with a gradient. If it is not opaque, the colour still shows in mipmaps. */
void spx_atlas_fill(spx_atlas *atlas, int tile, spx_tint top, spx_tint bottom, bool is_opaque);

/* One opaque, straight stroke with round ends. */
typedef struct spx_atlas_line {
    spx_uv from, to;
    double radii[3]; /* at its start, middle and end */
    spx_tint from_tint, to_tint;
} spx_atlas_line;

void spx_atlas_stroke(spx_atlas *atlas, int tile, const spx_atlas_line *line);

#endif
