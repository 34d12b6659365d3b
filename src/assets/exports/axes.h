/* The axes, units and origin that an export is written in. docs/engines.md has the four sets of
 * axes. Models and instances go through the same change, so a scene keeps its shape. */
#ifndef SPX_EXPORTS_AXES_H
#define SPX_EXPORTS_AXES_H

#include "assets/gltf/affine.h"
#include "core/ecology/sprout.h"

/* Zeroed is the server's own, and glTF's. */
typedef struct spx_axes {
    bool is_z_up, is_left_handed, is_centimetres;
    spx_point origin_m;
} spx_axes;

/* For a model, and so without the origin. */
spx_affine spx_axes_transform(const spx_axes *axes);

typedef struct spx_pose {
    double position[3];
    double rotation[4]; /* a unit quaternion: x, y, z, w */
    double scale[3];    /* all the same */
    double yaw_degrees; /* about the up axis, in the sense of its handedness */
} spx_pose;

spx_pose spx_axes_pose(const spx_axes *axes, const spx_instance *instance);

#endif
