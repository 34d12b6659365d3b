/* The edits that import a heightmap as terrain, and that delete terrain. */
#ifndef SPX_SCENE_IMPORT_HEIGHTMAP_H
#define SPX_SCENE_IMPORT_HEIGHTMAP_H

#include "core/scene/edit.h"
#include "core/scene/raster.h"

/* Lays a new heightmap on top, in place of any that it wholly covers. `least_number` is one that no
 * heightmap has had, so that undoing and redoing never mixes two. */
spx_err spx_edit_import_terrain(spx_edit *edit, const spx_raster *raster, uint64_t least_number);

/* Leaves the ground flat. */
spx_err spx_edit_delete_terrain(spx_edit *edit);

/* Sets a heightmap's fact alone. `range_m` is the pair that its image spanned, or NULL. */
spx_err spx_edit_heightmap(spx_edit *edit, const char *number, const spx_heightmap *heightmap,
                           const double *range_m);

#endif
