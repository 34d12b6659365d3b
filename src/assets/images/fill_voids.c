/* A pyramid: halve the image until its holes close, then on the way back start each hole from the
 * coarser level and relax it towards the mean of its neighbours. That approaches the membrane
 * stretched over the hole, which relaxation alone would need a sweep per cell of its area for. */
#include "assets/images/fill_voids.h"

#include <math.h>

#include "core/base/exact.h"

enum { SWEEPS = 6 };

typedef struct level {
    float *samples;
    size_t width, height;
} level;

static size_t count_holes(level grid) {
    size_t count = 0;
    for (size_t i = 0; i < grid.width * grid.height; i++) {
        count += isnan(grid.samples[i]) != 0;
    }
    return count;
}

/* The mean of the valid samples under a coarse cell, or NaN. */
static float block_mean(level fine, size_t coarse_x, size_t coarse_y) {
    double sum = 0;
    int count = 0;
    for (size_t y = 2 * coarse_y; y < SPX_MIN(2 * coarse_y + 2, fine.height); y++) {
        for (size_t x = 2 * coarse_x; x < SPX_MIN(2 * coarse_x + 2, fine.width); x++) {
            float sample = fine.samples[y * fine.width + x];
            if (!isnan(sample)) {
                sum += sample;
                count++;
            }
        }
    }
    return count ? (float)(sum / count) : NAN;
}

/* The neighbouring index, or the same one at the image's edge. */
static size_t before(size_t at) {
    return at - (at > 0);
}

static size_t after(size_t at, size_t size) {
    return at + (at + 1 < size);
}

/* Bilinear, at the centre of a fine cell. */
static float interpolate(level coarse, size_t fine_x, size_t fine_y) {
    size_t x = fine_x / 2, other_x = fine_x % 2 ? after(x, coarse.width) : before(x);
    size_t y = fine_y / 2, other_y = fine_y % 2 ? after(y, coarse.height) : before(y);
    const float *row = coarse.samples + y * coarse.width;
    const float *other_row = coarse.samples + other_y * coarse.width;
    double sum = 9.0 * row[x] + 3.0 * row[other_x] + 3.0 * other_row[x] + other_row[other_x];
    return (float)(sum / 16);
}

/* Relaxes the holes on one colour of a chessboard, so that the result leans in no direction. */
static void relax(level grid, const uint8_t *hole_bits, size_t colour) {
    for (size_t y = 0; y < grid.height; y++) {
        float *row = grid.samples + y * grid.width;
        const float *above = grid.samples + before(y) * grid.width;
        const float *below = grid.samples + after(y, grid.height) * grid.width;
        for (size_t x = (y + colour) % 2; x < grid.width; x += 2) {
            size_t index = y * grid.width + x;
            if (hole_bits[index / 8] >> index % 8 & 1) {
                double beside = (double)row[before(x)] + row[after(x, grid.width)];
                row[x] = (float)((beside + above[x] + below[x]) / 4);
            }
        }
    }
}

static bool refine(level fine, level coarse) {
    uint8_t *hole_bits = spx_alloc(fine.width * fine.height / 8 + 1, 1);
    if (!hole_bits) {
        return false;
    }
    for (size_t y = 0, index = 0; y < fine.height; y++) {
        for (size_t x = 0; x < fine.width; x++, index++) {
            if (isnan(fine.samples[index])) {
                hole_bits[index / 8] |= (uint8_t)(1 << index % 8);
                fine.samples[index] = interpolate(coarse, x, y);
            }
        }
    }
    for (size_t half_sweep = 0; half_sweep < 2 * SWEEPS; half_sweep++) {
        relax(fine, hole_bits, half_sweep % 2);
    }
    spx_free(hole_bits);
    return true;
}

/* Takes a level with both holes and valid samples. False when memory is short. */
static bool fill(level fine) {
    level coarse = {NULL, (fine.width + 1) / 2, (fine.height + 1) / 2};
    coarse.samples = spx_alloc(coarse.width * coarse.height, sizeof *coarse.samples);
    if (!coarse.samples) {
        return false;
    }
    for (size_t y = 0; y < coarse.height; y++) {
        for (size_t x = 0; x < coarse.width; x++) {
            coarse.samples[y * coarse.width + x] = block_mean(fine, x, y);
        }
    }
    bool filled = (count_holes(coarse) == 0 || fill(coarse)) && refine(fine, coarse);
    spx_free(coarse.samples);
    return filled;
}

spx_err spx_fill_no_data(spx_image *image, spx_problem *problem) {
    level whole = {image->samples, image->width, image->height};
    image->filled_count = count_holes(whole);
    if (image->filled_count == whole.width * whole.height) {
        return SPX_FAIL(problem, INVALID_IMAGE,
                        "Every cell of the image is no-data. Export an area that has values.");
    }
    return image->filled_count == 0 || fill(whole) ? SPX_OK : spx_no_memory(problem);
}
