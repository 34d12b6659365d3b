/* Growing a view's bins, through the cache. Two requests for one cold bin compute it once. */
#ifndef SPX_SERVICE_GROWTH_H
#define SPX_SERVICE_GROWTH_H

#include "core/ecology/bin_survey.h"
#include "core/ecology/pack_bins.h"
#include "server/service/open_scene.h"

/* The crops of some bins that are grown together, at level 0. */
typedef struct spx_block {
    spx_box bins;
    /* At spx_crop_index; NULL for those not asked for. A block has at most 16 x 16 bins. */
    const spx_crop *crops[16 * 16 * SPX_SET_COUNT];
} spx_block;

/* On a worker: grows parcels that together span no more than a block does. Release `out` either
 * way. */
spx_err spx_view_reap(const spx_view *view, spx_use use, const atomic_bool *is_cancelled,
                      const spx_parcel *parcels, size_t count, spx_block *out,
                      spx_problem *problem);
void spx_block_release(spx_block *block);

/* Runs on a worker, beside others. It retains the crop if it wants to keep it. */
typedef spx_err (*spx_crop_visitor)(void *user, size_t parcel, const spx_crop *whole,
                                    spx_problem *problem);

/* Waits while the workers visit each set of each bin of each parcel. Neighbouring parcels of one
 * block are grown together. */
spx_err spx_view_grow(const spx_view *view, spx_errand errand, const spx_parcel *parcels,
                      size_t count, spx_crop_visitor visit, void *user);

/* One buffer of a bin. */
typedef struct spx_wish {
    spx_bin_id bin;
    uint32_t lod;
    spx_bin_format format;
} spx_wish;

/* Retained for the caller, or NULL if it is not in the cache. Never waits. */
const spx_crop *spx_view_cached(const spx_view *view, spx_wish wish);

/* Runs on a worker, or at once for what is in the cache. */
typedef spx_err (*spx_wish_visitor)(void *user, size_t wish, const spx_crop *crop,
                                    spx_problem *problem);

/* Waits while each wish, in no order, is visited with its buffer. */
spx_err spx_view_fetch(const spx_view *view, spx_errand errand, const spx_wish *wishes,
                       size_t count, spx_wish_visitor visit, void *user);

#endif
