/* `explain`: why each species does or does not grow at a point, in words and figures. */
#ifndef SPX_WORLD_EXPLANATION_H
#define SPX_WORLD_EXPLANATION_H

#include "core/base/buffer.h"
#include "core/world/world.h"

/* Waits. Writes its members into an open object. `at` is within SPX_MAX_COORDINATE_M. */
spx_err spx_explanation_write(const spx_world *world, spx_job_options job, spx_point at,
                              spx_buffer *out);

#endif
