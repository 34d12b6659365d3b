/* A guard in front of OpenEXR's PIZ decoder. Private to this folder. */
#ifndef SPX_IMAGES_EXR_PIZ_H
#define SPX_IMAGES_EXR_PIZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether a compressed chunk has a whole Huffman table, and one that is quick to use.
 *
 * The library looks a code up by its first 14 bits, and then tries in turn each code that shares
 * them. A table in which all do takes seconds for each 100 kB. No encoder writes one: the codes
 * that share 14 bits stand between them for about one value in 16,384 of a chunk. */
bool spx_piz_is_sound(const uint8_t *chunk, size_t size);

#endif
