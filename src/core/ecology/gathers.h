/* Reading the debris that each species of a biome gathers around itself. A gather names another
 * species, so gathers are read once all the species have been. */
#ifndef SPX_ECOLOGY_GATHERS_H
#define SPX_ECOLOGY_GATHERS_H

#include "core/ecology/biome.h"

/* A species' `gather_depth` until its gathers are read. */
enum { SPX_DEPTH_UNMEASURED = -1 };

/* `list` is the JSON of the biome's species from the index `first` on. Fills the `gathers`,
 * `gather_depth` and `most_debris` of each. Refuses cycles, and too much debris. */
void spx_gathers_read(spx_biome *biome, const spx_json *list, size_t first);

#endif
