/* The edits that import an image as a layer's density or as a heightmap, and that delete terrain.
 */
#ifndef SPX_SCENE_IMPORT_IMAGES_H
#define SPX_SCENE_IMPORT_IMAGES_H

#include "core/scene/edit.h"

/* A decoded image and how to lay it. Columns run along +X and rows along +Z, unless flipped. */
typedef struct spx_raster {
    const float *samples;
    int32_t width, height;
    bool flip_x, flip_z;
    spx_rect rect;
    /* A sample s stands for low + s / full * (high - low); with `full` 0, for itself. */
    double low, high, full;
} spx_raster;

/* Sets the named layer's density over the rect, widened to whole cells. A pixel covers an area, and
 * each cell takes the mean of what lies on it. */
spx_err spx_edit_import_density(spx_edit *edit, const char *name, const spx_raster *raster);

/* Lays a new heightmap on top, in place of any that it wholly covers. `least_number` is one that no
 * heightmap has had, so that undoing and redoing never mixes two. */
spx_err spx_edit_import_terrain(spx_edit *edit, const spx_raster *raster, uint64_t least_number);

/* Leaves the ground flat. */
spx_err spx_edit_delete_terrain(spx_edit *edit);

/* Sets a heightmap's fact alone. `range_m` is the pair that its image spanned, or NULL. */
spx_err spx_edit_heightmap(spx_edit *edit, const char *number, const spx_heightmap *heightmap,
                           const double *range_m);

#endif
