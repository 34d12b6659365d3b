/* A bin's instances, packed for the wire, and its levels of detail. */
#ifndef SPX_FLORA_CROP_H
#define SPX_FLORA_CROP_H

#include "flora/land.h"
#include "flora/sprout.h"

/* One buffer, and what manifests and reports say of it. Immutable and shared. */
typedef struct spx_crop {
    spx_shared shared;
    const spx_bytes *bytes;
    spx_bin bin;   /* reads `bytes` */
    uint64_t hash; /* of `bytes` */

    /* Of the whole bin, at whatever level this buffer is. */
    uint32_t counts[SPX_MAX_LOD + 1];
    uint64_t digest; /* a sum over instances in world space, so any bin size gives one total */
} spx_crop;

/* Grows a box of bins as one plot. `out` has a place for each set of each bin, at
 * spx_crop_index; those of `sets` are filled at level 0, and the caller releases them, whether or
 * not it succeeds. */
spx_err spx_crops_grow(const spx_land *land, const spx_tile_store *store, spx_box bins,
                       spx_sets sets, const spx_crop **out, spx_problem *problem);

static inline size_t spx_crop_index(spx_box bins, spx_bin_id bin) {
    return spx_box_index(bins, bin.x, bin.z) * SPX_SET_COUNT + bin.set;
}

/* `whole` is packed, at level 0, and was grown by this plan. NULL when memory is short. */
const spx_crop *spx_crop_derive(const spx_plan *plan, const spx_crop *whole, uint32_t lod,
                                spx_bin_format format);

/* What one instance adds to a crop's digest. */
uint64_t spx_instance_digest(const spx_plan *plan, const spx_instance *instance);

/* Reads a packed crop's records in order, as instances. */
typedef struct spx_crop_reader {
    const spx_plan *plan; /* that grew it */
    const spx_crop *crop;
    uint32_t next, batch_end, next_batch; /* zero at first */
    uint16_t kind;
    uint8_t variant;
} spx_crop_reader;

/* False at the end. */
bool spx_crop_read(spx_crop_reader *reader, spx_instance *out);

#endif
