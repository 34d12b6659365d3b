/* The colour of the ground, unlit and without plants: a texture for a renderer's terrain. It needs
 * only the core, so libspinifex takes it in too. */
#ifndef SPX_PREVIEWS_GROUND_VIEW_H
#define SPX_PREVIEWS_GROUND_VIEW_H

#include "assets/previews/color.h"
#include "core/ecology/sample_grid.h"

/* Wider pixels are judged from the paint alone, so that a picture can show a whole scene. */
static inline bool spx_ground_view_is_grown(double step_m) {
    return step_m <= 3;
}

/* Fills an array over the frame. Once the optional flag is set, it gives up with
 * SPX_ERR_CANCELLED. */
spx_err spx_ground_view_draw(const spx_land *land, const spx_tile_store *store,
                             const spx_frame *frame, const atomic_bool *is_cancelled,
                             spx_color *out, spx_problem *problem);

#endif
