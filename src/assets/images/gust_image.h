/* The gust texture of proto/wind.md, as a PNG. */
#ifndef SPX_IMAGES_GUST_IMAGE_H
#define SPX_IMAGES_GUST_IMAGE_H

#include "assets/images/png.h"
#include "core/wind/texture.h"

static inline spx_err spx_gust_image_write(spx_buffer *out, spx_problem *problem) {
    return spx_png_encode_rgb((const uint8_t *)spx_gust_texels, SPX_GUST_SIDE, SPX_GUST_SIDE, out,
                              problem);
}

#endif
