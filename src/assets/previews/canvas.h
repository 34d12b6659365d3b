/* What stands over each pixel of part of a preview, and the marks that put it there.
 *
 * A pixel keeps its few highest fragments whole. Lower ones, and things smaller than a pixel, are
 * summed in whole numbers into a haze. Invariant: no pixel depends on the order of the marks. */
#ifndef SPX_PREVIEWS_CANVAS_H
#define SPX_PREVIEWS_CANVAS_H

#include "assets/previews/color.h"
#include "core/base/geometry.h"

/* Each tier lies in the shadows of those above it, and the ground in those of all. */
typedef enum spx_tier {
    SPX_TIER_DEBRIS,
    SPX_TIER_LOW,
    SPX_TIER_SHRUB,
    SPX_TIER_CANOPY,
    SPX_TIER_COUNT,
} spx_tier;

/* The sun is at the top left. A shadow falls this far along each axis for a unit of height. */
#define SPX_SHADOW_SLANT 0.34f

typedef struct spx_canvas {
    spx_box box; /* of the picture's pixels */
    struct spx_canvas_pixel *pixels;
} spx_canvas;

/* False when memory is short. Close it either way. */
bool spx_canvas_open(spx_canvas *canvas, spx_box box);
void spx_canvas_close(spx_canvas *canvas);

/* The colour of a pixel, seen from above, given that of the sunlit ground there. */
spx_color spx_canvas_resolve(const spx_canvas *canvas, int32_t x, int32_t z, spx_color ground);

/* A place in the picture and a height above the ground. All lengths here are in pixels. */
typedef struct spx_canvas_point {
    float x, z, y;
} spx_canvas_point;

typedef struct spx_painter {
    spx_canvas *canvas;
    spx_tier tier;
    bool is_shadow;     /* it draws the shadows of its marks, in place of the marks */
    float translucency; /* the share of the sunlight that its marks let through */
    float blur;         /* the width of an edge, at least 1; finer detail is not worth drawing */
} spx_painter;

/* Whether a mark within `radius` of the point, in any direction, may reach the canvas. */
bool spx_painter_reaches(const spx_painter *painter, spx_canvas_point at, float radius);

/* A flat disc. However small, it covers its true area. */
void spx_painter_disc(const spx_painter *painter, spx_canvas_point at, float radius,
                      spx_color color);

/* A ragged disc that fades from `alpha` to nothing, and covers a third of that. A `bulge` above 0
 * lights it as a low dome. */
void spx_painter_blotch(const spx_painter *painter, spx_canvas_point at, float radius,
                        spx_color color, float alpha, float bulge, uint64_t bits);

typedef struct spx_line_end {
    spx_canvas_point at;
    float radius;
    spx_color color;
} spx_line_end;

/* A straight line with round ends, whose radius and colour change evenly from one end to the other.
 */
void spx_painter_line(const spx_painter *painter, spx_line_end from, spx_line_end to);

/* A weathered stone whose top is at the point. `bits` choose its faces. */
void spx_painter_stone(const spx_painter *painter, spx_canvas_point top, float radius,
                       spx_color color, uint64_t bits);

#endif
