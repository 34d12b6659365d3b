/* The root field: a grid of how dense earlier plants' roots are, and of how much soil they gather,
 * which later strata avoid or seek. Both are sums of whole numbers that stop at
 * SPX_ROOT_FIELD_FULL, so the order of adding does not matter. */
#ifndef SPX_ECOLOGY_ROOT_FIELD_H
#define SPX_ECOLOGY_ROOT_FIELD_H

#include "core/base/arena.h"
#include "core/base/geometry.h"
#include "core/base/simd.h"

enum {
    SPX_ROOT_FIELD_BITS = SPX_LATTICE_BITS - 1 /* SPX_ROOT_CELL_M */,
    SPX_ROOT_FIELD_FULL = 255
};

typedef struct spx_root_cell {
    uint8_t roots, soil;
} spx_root_cell;

typedef struct spx_root_field {
    spx_box cells;         /* with SPX_LANES columns to spare on the high side */
    spx_root_cell *ground; /* at each cell's centre */
} spx_root_field;

/* An empty field over a box of the lattice. False when memory is short. */
bool spx_root_field_open(spx_root_field *root_field, spx_box box, spx_arena *arena);

/* Soil lies within 0.6 of the roots' radius, and is at its full depth within 0.35. */
#define SPX_SOIL_HEIGHT 1.5f
#define SPX_SOIL_FALL 4.17f

/* Adds to one cell what roots give at this share of their radius, squared. */
static inline void spx_root_field_add(spx_root_cell *ground, float share2) {
    float root_part = (1 - share2) * SPX_ROOT_FIELD_FULL;
    float soil_part = (SPX_SOIL_HEIGHT - share2 * SPX_SOIL_FALL) * SPX_ROOT_FIELD_FULL;
    int32_t root_sum = ground->roots + (int32_t)SPX_MAX(root_part, 0.0f);
    int32_t soil_sum = ground->soil + (int32_t)SPX_MAX(soil_part, 0.0f);
    *ground = (spx_root_cell){(uint8_t)SPX_MIN(root_sum, SPX_ROOT_FIELD_FULL),
                              (uint8_t)SPX_MIN(soil_sum, SPX_ROOT_FIELD_FULL)};
}

/* Adds one plant's roots, as far as they matter to lattice points in `needed`. */
void spx_root_field_root(spx_root_field *root_field, int32_t x, int32_t z, int32_t radius,
                         spx_box needed);

/* The low 14 bits of a dither that reads the cell in which the point lies. */
enum { SPX_NO_DITHER = 64 | 64 << 7 };

/* The cell for a lattice point. Nudging each reading by up to half a cell, at random, hides the
 * cells' edges as well as interpolating would, and costs one load. */
static inline int32_t spx_root_field_cell(spx_box cells, int32_t x, int32_t z, uint32_t dither) {
    int32_t half = 1 << (SPX_ROOT_FIELD_BITS - 1);
    int32_t dx = (int32_t)(dither & 127) * 4 - half, dz = (int32_t)(dither >> 7 & 127) * 4 - half;
    return spx_box_place(cells, (x + dx) >> SPX_ROOT_FIELD_BITS, (z + dz) >> SPX_ROOT_FIELD_BITS);
}

#endif
