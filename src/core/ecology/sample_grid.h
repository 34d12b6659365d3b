/* Sampling a land for a picture: the mean density, roots and soil in each square of a grid, and
 * each instance in turn. Memory is that of one block of ground, however large the rect. */
#ifndef SPX_ECOLOGY_SAMPLE_GRID_H
#define SPX_ECOLOGY_SAMPLE_GRID_H

#include "core/ecology/land.h"
#include "core/ecology/sprout.h"

/* Some squares of a grid whose square (0, 0) has its low corner at `origin`. Arrays over a frame
 * are row-major. */
typedef struct spx_frame {
    spx_point origin;
    double step_m;
    spx_box squares;
} spx_frame;

static inline spx_rect spx_frame_rect(const spx_frame *frame) {
    spx_rect from = spx_box_rect(frame->squares, frame->step_m);
    return (spx_rect){frame->origin.x + from.x0, frame->origin.z + from.z0,
                      frame->origin.x + from.x1, frame->origin.z + from.z1};
}

/* Fills `out` with the density that a layer grows by, from 0 to 1. Squares smaller than the map's
 * cells are interpolated, and those much larger take the mean of sixteen cells or so. */
spx_err spx_sample_density(const spx_land *land, const spx_tile_store *store, int layer,
                           const spx_frame *frame, float *out, spx_problem *problem);

typedef struct spx_sample_def {
    spx_frame frame;
    float *roots, *soil; /* each NULL, or zeroed; they get means from 0 to 1 */

    spx_sets sets;                 /* whose instances to visit */
    spx_rect rects[SPX_SET_COUNT]; /* in which each set's are rooted */

    /* Called at least once for each block grown, perhaps with no instances. An error ends it. */
    spx_err (*visit)(void *user, const spx_instance *instances, size_t count);
    void *user;
} spx_sample_def;

/* Grows the land block by block. One growth serves both the root field and the instances. */
spx_err spx_sample_growth(const spx_land *land, const spx_tile_store *store,
                          const spx_sample_def *def, spx_problem *problem);

#endif
