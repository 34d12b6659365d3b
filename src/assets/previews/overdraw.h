/* How many crowns lie over a pixel, which is what a picture of plants costs to draw. Crowns do not
 * compete, so a biome may pile up thousands. */
#ifndef SPX_PREVIEWS_OVERDRAW_H
#define SPX_PREVIEWS_OVERDRAW_H

#include "core/ecology/land.h"

/* The mean over a picture of `rect`, of one set's instances that are rooted in `roots`. Any tile
 * with paint counts as full, since a species may be thickest at a low density. Reads no tile. */
double spx_crown_depth(const spx_land *land, spx_set set, spx_rect rect, spx_rect roots);

#endif
