/* Pictures for people to look at. Heightmaps and masks go through assets/images/image.h, but for
 * the note that they may carry. */
#ifndef SPX_IMAGES_PNG_H
#define SPX_IMAGES_PNG_H

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Appends a PNG to `out`. `rgb` has three bytes a pixel, in rows from the top, with no padding. */
spx_err spx_png_encode_rgb(const uint8_t *rgb, uint32_t width, uint32_t height, spx_buffer *out,
                           spx_problem *problem);

/* The same with a fourth byte, alpha, which is not premultiplied. */
spx_err spx_png_encode_rgba(const uint8_t *rgba, uint32_t width, uint32_t height, spx_buffer *out,
                            spx_problem *problem);

typedef struct spx_rgba {
    uint8_t *texels; /* as above; free them with spx_free */
    uint32_t width, height;
} spx_rgba;

/* Leaves `out` zeroed if the file is no sound PNG, or is too large. False for want of memory. */
bool spx_png_decode_rgba(const uint8_t *data, size_t size, size_t most_texels, spx_rgba *out);

typedef struct spx_png_note {
    char text[256];
} spx_png_note;

/* The first tEXt chunk with the keyword "Spinifex". Empty if the file is no PNG or has none, or if
 * that chunk is damaged or too long. */
spx_png_note spx_png_read_note(const uint8_t *data, size_t size);

/* Puts the note before the pixels. `file` holds one whole PNG, and nothing else. */
spx_err spx_png_add_note(spx_buffer *file, const spx_png_note *note, spx_problem *problem);

#endif
