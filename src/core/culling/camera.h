/* What a camera sees: which boxes, and how large. Nothing here is stored or hashed, so it may use
 * cglm and the C library's maths. */
#ifndef SPX_CULLING_CAMERA_H
#define SPX_CULLING_CAMERA_H

#include <stdbool.h>

#include "core/base/geometry.h"
#include "core/base/json_read.h"

/* Least x, y, z and greatest x, y, z, in world metres. */
typedef struct spx_bounds {
    double min[3], max[3];
} spx_bounds;

/* For each axis: at most nine planes that run along it, and the two ends of the frustum. */
enum { SPX_CAMERA_OUTLINE_PLANES = 3 * (9 + 2) };

/* Made by spx_camera_read alone, and not changed afterwards. */
typedef struct spx_camera {
    bool orthographic;
    double eye[3];       /* of an orthographic camera, the middle of its near plane */
    double forward[3];   /* unit length */
    double planes[6][4]; /* unit normals point inwards: inside is dot(n, p) + d >= 0 */
    int plane_count;     /* 5 without a far plane */
    double view_height;  /* metres that the screen's height spans: at 1 m, for a perspective one */

    /* More planes that the frustum lies inside: its outline as seen along each axis. They rule out
     * the large boxes that pass by its edges and corners, which `planes` alone would let in. */
    double outline[SPX_CAMERA_OUTLINE_PLANES][4];
    int outline_count;
} spx_camera;

/* The fields of a request that describe its camera. */
#define SPX_CAMERA_FIELDS "camera view_projection depth"

/* Reads them from the request's object: a `camera`, or a `view_projection` with its `depth`. */
spx_err spx_camera_read(const spx_json *request, spx_camera *out);

/* Never false if any part of the bounds is on screen. True only if a part is, or misses the
 * view by a rounding margin (2 microradians at its sides), however large the bounds are. */
bool spx_camera_sees(const spx_camera *camera, const spx_bounds *bounds);

/* From the eye to the nearest part of the bounds; for an orthographic camera, along `forward`
 * from its near plane. Never negative. */
double spx_camera_distance_m(const spx_camera *camera, const spx_bounds *bounds);

/* The share of the screen's height that one metre takes at the nearest part of the bounds.
 * It goes by distance rather than depth, so turning the camera does not change it. Always finite.
 */
double spx_camera_magnification(const spx_camera *camera, const spx_bounds *bounds);

#endif
