/* One region of a bake: its entry in the index, and its bins once they have been read. */
#ifndef SPX_CLIENT_REGION_H
#define SPX_CLIENT_REGION_H

#include "core/culling/choose_bins.h"
#include "files.h"

typedef struct spx_baked_bin {
    spx_bin_header header; /* first, so that a candidate leads back here */
    uint32_t counts[SPX_MAX_LOD + 1];
    uint64_t hashes[SPX_MAX_LOD + 1]; /* of the file to draw each level from */
} spx_baked_bin;

typedef struct spx_region {
    spx_bounds bounds;
    uint64_t hash;
    bool is_in_sight;
    spx_baked_bin *bins; /* NULL until they are loaded */
    size_t bin_count;
} spx_region;

/* False if it has no bins. Faults go to the entry's problem. */
bool spx_region_read(const spx_json *entry, spx_region *out);

/* Does nothing if it is loaded. */
spx_result_t spx_region_load(spx_region *region, spx_files *files);
void spx_region_unload(spx_region *region);

#endif
