#include "flora/earth.h"

enum { CELL = 1 << SPX_EARTH_BITS };

static spx_box cells_read_from(spx_box box) {
    return spx_box_coarsen(spx_box_grow(box, CELL / 2), SPX_EARTH_BITS);
}

bool spx_earth_open(spx_earth *earth, spx_box box, spx_arena *arena) {
    earth->cells = cells_read_from(box);
    earth->roots = spx_arena_alloc(arena, spx_box_area(earth->cells), 1);
    earth->soil = spx_arena_alloc(arena, spx_box_area(earth->cells), 1);
    return earth->roots && earth->soil;
}

void spx_earth_root(spx_earth *earth, int32_t x, int32_t z, int32_t radius, spx_box needed) {
    if (radius == 0) {
        return;
    }
    /* The cells whose centres may lie within the radius. */
    spx_box cells = {x - radius + CELL / 2, z - radius + CELL / 2, x + radius + CELL / 2,
                     z + radius + CELL / 2};
    cells = (spx_box){cells.x0 >> SPX_EARTH_BITS, cells.z0 >> SPX_EARTH_BITS,
                      cells.x1 >> SPX_EARTH_BITS, cells.z1 >> SPX_EARTH_BITS};
    cells = spx_box_clip(cells, cells_read_from(needed));
    if (spx_box_is_empty(cells)) {
        return;
    }
    float per_radius2 = 1 / ((float)radius * (float)radius);
    int32_t width = cells.x1 - cells.x0, first_dx = cells.x0 * CELL + CELL / 2 - x;
    for (int32_t j = cells.z0; j < cells.z1; j++) {
        size_t first = spx_box_index(earth->cells, cells.x0, j);
        uint8_t *restrict roots = earth->roots + first, *restrict soil = earth->soil + first;
        int32_t centre_z = j * CELL + CELL / 2;
        float dz = (float)(centre_z - z);
        for (int32_t i = 0; i < width; i++) {
            float dx = (float)(first_dx + i * CELL);
            spx_earth_add(&roots[i], &soil[i], (dx * dx + dz * dz) * per_radius2);
        }
    }
}
