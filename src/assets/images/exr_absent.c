/* Stands in for exr.c in a build without OpenEXR. */
#include "assets/images/codec.h"

const bool spx_exr_is_built_in = false;

static spx_err refuse(spx_problem *problem) {
    return SPX_FAIL(problem, NOT_IMPLEMENTED,
                    "This server was built without EXR. Use r32 or a 16-bit PNG, or install "
                    "OpenEXR 3.1.5 or later and build with -Dexr=enabled.");
}

spx_err spx_exr_decode(const spx_image_file *file, spx_image *out, spx_problem *problem) {
    (void)file;
    (void)out;
    return refuse(problem);
}

spx_err spx_exr_encode(const spx_image_source *source, spx_buffer *out, spx_problem *problem) {
    (void)source;
    (void)out;
    return refuse(problem);
}
