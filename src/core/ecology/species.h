/* Reading one species of a biome. */
#ifndef SPX_ECOLOGY_SPECIES_H
#define SPX_ECOLOGY_SPECIES_H

#include "core/ecology/biome.h"

/* All but `gathers`, which needs the rest of the biome. Strings go in the arena. */
spx_err spx_species_read(spx_json json, spx_arena *arena, spx_species *out);

/* Reads `gathers`, once every species of the biome has been read. */
spx_err spx_species_read_gathers(spx_json json, const spx_biome *biome, spx_species *species);

/* "#rrggbb" */
uint32_t spx_color_read(spx_json json, uint32_t fallback);

/* Each is "" once the document has failed. */
const char *spx_arena_string(spx_arena *arena, spx_json json, size_t max_bytes,
                             const char *fallback);
const char *spx_arena_json(spx_arena *arena, spx_json json);

#endif
