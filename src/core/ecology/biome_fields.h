/* The tables that declare every field of a biome file. A test holds them to
 * proto/biome.schema.json, and docs/biomes.md explains each field. */
#ifndef SPX_ECOLOGY_BIOME_FIELDS_H
#define SPX_ECOLOGY_BIOME_FIELDS_H

#include "core/ecology/field_table.h"

extern const spx_field_table spx_biome_fields;   /* of a spx_biome */
extern const spx_field_table spx_species_fields; /* of a spx_species */
extern const spx_field_table spx_gather_fields;  /* of a spx_gather */

#endif
