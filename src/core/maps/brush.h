/* A brush: one paint operation as a request gives it, and how strongly it covers each cell.
 * Invariant: a cell's coverage depends only on the brush and the cell's centre, and is the greatest
 * that any part of a stroke gives it. So tiles may be done in any order, and neither the sampling
 * of a stroke nor cutting it into pieces changes the result. */
#ifndef SPX_MAPS_BRUSH_H
#define SPX_MAPS_BRUSH_H

#include "core/maps/outline.h"
#include "core/maps/pattern.h"

#define SPX_PAINT_MODES "set add erase smooth reset"
typedef enum spx_paint_mode {
    SPX_PAINT_SET,
    SPX_PAINT_ADD,
    SPX_PAINT_ERASE,
    SPX_PAINT_SMOOTH,
    SPX_PAINT_RESET,
} spx_paint_mode;

enum { SPX_STROKE_ID_BYTES = 128 };

typedef struct spx_brush {
    spx_name layer;
    spx_paint_mode mode;
    spx_shape shape;
    bool is_nonzero;       /* as an outline is */
    const char *stroke_id; /* borrowed from the JSON; or NULL */
    double value, strength;
    double soft_edge_m; /* coverage rises over this distance, inwards from the shape's edge */
    double blur_m;      /* how far `smooth` looks */
    spx_pattern pattern;
    bool skips_unpainted; /* it covers only the tiles that one of `only_on` has */
    spx_grid only_on[2];  /* freed with the brush */
} spx_brush;

/* An empty fill is `scene_rect`. Free `out` whether or not it succeeds. */
spx_err spx_brush_read(spx_json json, spx_rect scene_rect, spx_brush *out);
void spx_brush_free(spx_brush *brush);

/* A digest of all but the shape: what the pieces of one stroke must have in common. */
spx_digest spx_brush_settings(const spx_brush *brush);

/* Receives a tile that the brush covers somewhere. `covered` bounds those cells. */
typedef spx_err (*spx_brush_visitor)(void *user, int32_t tile_x, int32_t tile_z, spx_box covered,
                                     uint16_t coverage[static SPX_TILE_CELLS]);

/* Visits each tile that the brush covers within `cells`. Its strength is included. */
spx_err spx_brush_cover(const spx_brush *brush, double cell_m, spx_box cells,
                        spx_brush_visitor visit, void *user, spx_problem *problem);

typedef struct spx_brush_cost {
    double cells; /* that it may cover; any tile that it touches counts as at least half full */
    double edge_tests; /* about how often a place is measured against an edge of its shape */
} spx_brush_cost;

/* Adds to *cost what covering `cells` would take. It may stop once either is past `enough`. */
spx_err spx_brush_weigh(const spx_brush *brush, double cell_m, spx_box cells, spx_brush_cost enough,
                        spx_brush_cost *cost, spx_problem *problem);

#endif
