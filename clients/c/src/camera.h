/* A caller's camera. It is written as a request and read back by the server's own code, so that it
 * is checked, and sees, exactly as it would there. */
#ifndef SPX_CLIENT_CAMERA_H
#define SPX_CLIENT_CAMERA_H

#include "abi.h"
#include "core/culling/choose_bins.h"

typedef struct spx_checked_camera {
    char request[SPX_REQUEST_SIZE]; /* the body of POST visible */
    spx_culling culling;
} spx_checked_camera;

spx_result_t spx_camera_check(const spx_camera_t *camera, spx_checked_camera *out);

#endif
