/* Growing a box of bins, and packing each one's instances into a packed bin. */
#ifndef SPX_ECOLOGY_PACK_BINS_H
#define SPX_ECOLOGY_PACK_BINS_H

#include "core/base/work_budget.h"
#include "core/ecology/packed_bin.h"

/* Grows a box of bins as one plot. `out` has a place for each set of each bin, at
 * spx_packed_bin_index; those of `sets` are filled at level 0, and the caller releases them,
 * whether or not it succeeds. */
spx_err spx_pack_bins(const spx_land *land, const spx_tile_store *store, spx_box bins,
                      spx_sets sets, const spx_work_budget *budget, const spx_packed_bin **out,
                      spx_problem *problem);

static inline size_t spx_packed_bin_index(spx_box bins, spx_bin_id bin) {
    return spx_box_index(bins, bin.x, bin.z) * SPX_SET_COUNT + bin.set;
}

/* What one instance adds to a packed bin's digest. */
uint64_t spx_instance_digest(const spx_plan *plan, const spx_instance *instance);

#endif
