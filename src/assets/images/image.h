/* Heightmaps and masks, in and out: one channel of samples in rows, in any format users bring. */
#ifndef SPX_IMAGES_IMAGE_H
#define SPX_IMAGES_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/work_budget.h"

/* The formats' names, in the order of spx_image_format. image.c has a row for each. */
#define SPX_HEADERLESS_IMAGE_FORMATS "r8 r16 r32 hgt"
#define SPX_IMAGE_FORMATS "png " SPX_HEADERLESS_IMAGE_FORMATS " asc exr"

typedef enum spx_image_format {
    SPX_IMAGE_DETECT = -1,
    SPX_IMAGE_PNG,
    SPX_IMAGE_R8,
    SPX_IMAGE_R16,
    SPX_IMAGE_R32,
    SPX_IMAGE_HGT,
    SPX_IMAGE_ASC,
    SPX_IMAGE_EXR,
} spx_image_format;

/* What a file may not say of itself. Problems name these by their query parameters: format,
 * width, height and endian. */
typedef struct spx_image_def {
    spx_image_format format;
    uint32_t width, height;  /* 0 when not given */
    bool big_endian;         /* for r16 and r32 */
    spx_work_budget *budget; /* or NULL */
} spx_image_def;

typedef struct spx_image {
    spx_image_format format;
    uint32_t width, height;
    /* Row-major, in the file's order, all finite. Where spx_image_is_ranged, a sample is a whole
     * number from 0 to 65535, to which the file's full range is scaled (8 bits times 257). Other
     * formats hold their own values. Free with spx_free. */
    float *samples;
    size_t filled_count; /* no-data cells that were filled from their neighbours */
} spx_image;

/* Whether the format holds fractions of a range, rather than values of its own. */
static inline bool spx_image_is_ranged(spx_image_format format) {
    return format == SPX_IMAGE_PNG || format == SPX_IMAGE_R8 || format == SPX_IMAGE_R16;
}

/* Refuses a file that is too large, or too short for the size it claims, before allocating for
 * its samples. A failure leaves nothing in `out` to free. */
spx_err spx_image_decode(const uint8_t *data, size_t size, const spx_image_def *def, spx_image *out,
                         spx_problem *problem);

/* Supplies one row of samples, on the scale that spx_image has for the format. Rows are asked for
 * once each, in order. */
typedef spx_err (*spx_image_row_fn)(void *user, uint32_t row, float *out, spx_problem *problem);

/* Where the samples lie, for the one format (asc) that records it. */
typedef struct spx_image_place {
    double x0, z0;         /* of the first sample's centre */
    double step_x, step_z; /* between samples */
} spx_image_place;

/* Appends a file of def->format, width and height to `out`. PNG is 16-bit grey. Ranged
 * formats round and clamp; hgt rounds to metres, and refuses what 16 bits cannot hold. A failure
 * leaves `out` at the size it had. */
spx_err spx_image_encode(const spx_image_def *def, spx_image_place place, spx_image_row_fn rows,
                         void *user, spx_buffer *out, spx_problem *problem);

const char *spx_image_media_type(spx_image_format format);

/* False only for exr, in a build without OpenEXR. */
bool spx_image_is_built_in(spx_image_format format);

#endif
