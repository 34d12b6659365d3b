/* What image.c and the file of each format share. Private to this folder.
 *
 * A decoder sets its image up with spx_image_allocate, and leaves NaN in no-data cells. image.c
 * fills those, and frees the samples if anything fails. */
#ifndef SPX_IMAGES_CODEC_H
#define SPX_IMAGES_CODEC_H

#include <math.h>

#include "assets/images/image.h"
#include "core/base/exact.h"
#include "core/base/text.h"

typedef struct spx_image_file {
    const uint8_t *data;
    size_t size;
    spx_image_def def; /* complete for a format that has no header */
} spx_image_file;

typedef struct spx_image_source {
    spx_image_def def;
    spx_image_place place;
    spx_image_row_fn fetch;
    void *user;
    float *row; /* what spx_image_fetch_row fetched last */
} spx_image_source;

typedef spx_err spx_image_decoder(const spx_image_file *file, spx_image *out, spx_problem *problem);
typedef spx_err spx_image_encoder(const spx_image_source *source, spx_buffer *out,
                                  spx_problem *problem);

spx_image_decoder spx_png_decode, spx_raw_decode, spx_hgt_decode, spx_asc_decode, spx_exr_decode;
spx_image_encoder spx_png_encode, spx_raw_encode, spx_hgt_encode, spx_asc_encode, spx_exr_encode;

extern const bool spx_exr_is_built_in;

/* Refuses a size that is empty or past the limit. */
spx_err spx_image_check_size(int64_t width, int64_t height, spx_problem *problem);

/* Takes a checked size, and refuses it if the request gave another. */
spx_err spx_image_allocate(const spx_image_file *file, uint32_t width, uint32_t height,
                           spx_image *out, spx_problem *problem);

/* Sets file->def.format if a header names it. Otherwise leaves it as it was given, but refuses a
 * file that is plainly not of that format, or of any that we read. */
spx_err spx_image_detect(spx_image_file *file, spx_problem *problem);

/* Completes file->def for a file without a header, or says what the request must add. */
spx_err spx_raw_find_layout(spx_image_file *file, spx_problem *problem);

/* Whether the file starts with a key of an ESRI grid's header. */
bool spx_asc_has_header(const spx_image_file *file);

/* Whether a file of 16-bit samples can only be a tile of elevations. */
bool spx_hgt_is_unmistakable(const spx_image_file *file);

static inline spx_name spx_image_format_name(spx_image_format format) {
    return spx_words_at(SPX_IMAGE_FORMATS, format);
}

static inline bool spx_image_has_header(spx_image_format format) {
    return format == SPX_IMAGE_PNG || format == SPX_IMAGE_ASC || format == SPX_IMAGE_EXR;
}

/* Of a format that has no header. */
static inline size_t spx_raw_sample_bytes(spx_image_format format) {
    if (format == SPX_IMAGE_R8) {
        return 1;
    }
    return format == SPX_IMAGE_R32 ? 4 : 2;
}

/* NaN for what marks no-data in a file of floats. GIS tools write values near -FLT_MAX. */
static inline float spx_image_float_sample(float value) {
    return isfinite(value) && value >= -1e30f ? value : NAN;
}

static inline uint16_t spx_image_ranged_sample(float value) {
    return (uint16_t)spx_round(spx_clamp(value, 0, UINT16_MAX));
}

static inline spx_err spx_image_fetch_row(const spx_image_source *source, uint32_t row,
                                          spx_problem *problem) {
    SPX_TRY(spx_work_budget_check(source->def.budget, problem));
    return source->fetch(source->user, row, source->row, problem);
}

#endif
