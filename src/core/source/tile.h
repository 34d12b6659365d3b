/* A tile's cells as text in a source file. The coding is exact, and uses no compressor, whose
 * output could change with its version. */
#ifndef SPX_SOURCE_TILE_H
#define SPX_SOURCE_TILE_H

#include "core/base/buffer.h"
#include "core/maps/tile.h"

typedef union spx_source_cells {
    uint16_t density[SPX_TILE_CELLS];
    float heights_m[SPX_TILE_CELLS];
} spx_source_cells;

/* Appends base64. A cell has 2 or 4 bytes. */
void spx_source_tile_encode(const void *cells, size_t cell_bytes, spx_buffer *out);

/* False unless the text holds exactly one tile. */
bool spx_source_tile_decode(const char *text, size_t cell_bytes, spx_source_cells *out);

/* A heightmap's `check` is the exclusive or of this over its tiles. */
uint64_t spx_source_tile_check(int32_t x, int32_t z, const char *text, size_t length);

#endif
