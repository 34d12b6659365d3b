/* What the tests of every image format share. */
#ifndef SPX_TESTS_IMAGES_H
#define SPX_TESTS_IMAGES_H

#include "assets/images/image.h"
#include "harness.h"

#define DETECT ((spx_image_def){.format = SPX_IMAGE_DETECT})
/* A format by its name, then any other fields: AS(R16, .width = 2). */
#define AS(...) ((spx_image_def){.format = SPX_IMAGE_##__VA_ARGS__})

/* Decodes a copy of exactly `size` bytes, so that AddressSanitizer sees any read past them. */
spx_err try_decode(const void *data, size_t size, spx_image_def def, spx_image *out,
                   spx_problem *problem);

/* Each fails the test unless it succeeds. */
spx_image decode(const void *data, size_t size, spx_image_def def);
spx_buffer encode(spx_image_def def, const float *samples);

/* A spx_image_row_fn over an array. It fails the test if rows are asked for out of order. */
typedef struct row_feed {
    const float *samples;
    uint32_t width, next_row;
} row_feed;

spx_err feed_row(void *user, uint32_t row, float *out, spx_problem *problem);

void assert_refused(const void *data, size_t size, spx_image_def def, spx_err code,
                    const char *words);

/* Also frees the image. */
void assert_samples(spx_image image, uint32_t width, uint32_t height, const float *samples);

#endif
