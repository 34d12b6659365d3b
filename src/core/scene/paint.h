/* The edit that paints density on layers, with strokes and fills. */
#ifndef SPX_SCENE_PAINT_H
#define SPX_SCENE_PAINT_H

#include "core/maps/brush.h"
#include "core/scene/edit.h"

/* One operation, or an array of them applied in order. All are checked before any is applied. */
spx_err spx_edit_paint(spx_edit *edit, spx_json body);

/* Applies one tile's worth of paint to a layer, and on a grass layer to its weight as well. */
spx_err spx_edit_paint_tile(spx_edit *edit, const spx_layer *layer, spx_paint_mode mode, int32_t x,
                            int32_t z, spx_tile_key coverage, spx_tile_key target, spx_box cells);

#endif
