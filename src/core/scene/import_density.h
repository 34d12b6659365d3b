/* The edit that imports a mask as a layer's density. */
#ifndef SPX_SCENE_IMPORT_DENSITY_H
#define SPX_SCENE_IMPORT_DENSITY_H

#include "core/scene/edit.h"
#include "core/scene/raster.h"

/* Sets the named layer's density over the rect, widened to whole cells. A pixel covers an area, and
 * each cell takes the mean of what lies on it. */
spx_err spx_edit_import_density(spx_edit *edit, const char *name, const spx_raster *raster);

#endif
