/* Fills the holes in a heightmap, so that no-data cells are not pits. */
#ifndef SPX_IMAGES_FILL_VOIDS_H
#define SPX_IMAGES_FILL_VOIDS_H

#include "assets/images/image.h"

/* Replaces each NaN with a value that joins its surroundings smoothly, and sets filled_count.
 * Other samples must be finite, and stay as they are. Refuses an image of NaNs alone.
 *
 * Each new value is a weighted mean of valid ones, so it lies within their range. It is the same
 * on every machine, and time is linear in the image whatever the holes' size. */
spx_err spx_fill_no_data(spx_image *image, spx_problem *problem);

#endif
