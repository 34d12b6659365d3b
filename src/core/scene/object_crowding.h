/* The limits on how many objects may lie over one another. Growing a block visits each object that
 * touches it, so without them one small request could make every read of a scene slow. */
#ifndef SPX_SCENE_OBJECT_CROWDING_H
#define SPX_SCENE_OBJECT_CROWDING_H

#include "core/ecology/object_set.h"

/* Holds each square of 32 m that the rect touches to three limits. For crowd_objects and
 * crowd_points an object counts wherever its bounds reach. crowd_edges counts only the edges that a
 * seed there would be measured against. A removal costs little, and does not count. */
spx_err spx_crowding_check(const spx_object_set *objects, spx_rect rect, spx_problem *problem);

#endif
