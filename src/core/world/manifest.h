/* Manifests: the bins of a rect, or those that a camera sees, each with its count, bounds and hash.
 *
 * One is planned, which grows nothing and tells the cost, and then filled. Free it whether or not
 * those succeed. */
#ifndef SPX_WORLD_MANIFEST_H
#define SPX_WORLD_MANIFEST_H

#include "core/culling/far_squares.h"
#include "core/world/growth.h"
#include "core/world/model_sizes.h"

/* All that a manifest says of a buffer, without holding its bytes. Its bounds and levels go by the
 * bin's models, as core/world/model_sizes.h says. */
typedef struct spx_bin_summary {
    spx_bin_header header;
    uint8_t lods[SPX_MAX_LOD + 1];    /* the buffer's level to use for each that may be wanted */
    uint32_t counts[SPX_MAX_LOD + 1]; /* of those */
    uint64_t hash;
    size_t size_bytes;
} spx_bin_summary;

/* `whole` is packed, and at level 0 unless it is a far bin. */
spx_bin_summary spx_bin_summary_of(const spx_model_sizes *sizes, const spx_packed_bin *whole);

typedef struct spx_manifest {
    spx_bin_request *requests;
    spx_bin_summary *summaries; /* one for each request; a bin may prove to be empty */
    size_t count;
    double instances; /* about the most that filling it may grow */
    bool is_over_budget, has_far_bins;
    spx_model_sizes sizes;
    bool is_fitted; /* its requests and its summaries' bounds have made room for those */
} spx_manifest;

/* The bins of a rect, in rows, each at the `lod` and `format` of `like`. `sets` may have a bit for
 * far bins. */
spx_err spx_manifest_plan_rect(const spx_world *world, spx_rect rect, spx_sets sets,
                               spx_bin_request like, spx_manifest *out, spx_problem *problem);

/* The bins that overlap `within`, and may have something in sight. */
spx_err spx_manifest_plan_visible(const spx_world *world, const spx_culling *culling,
                                  spx_rect within, spx_manifest *out, spx_problem *problem);

/* Waits. Narrows that plan to the bins that do, from near to far, and chooses their levels of
 * detail. It is then ready to be filled. */
spx_err spx_manifest_choose_visible(const spx_world *world, spx_job_options job,
                                    const spx_culling *culling, spx_bin_format format,
                                    spx_manifest *manifest);

/* Waits. A request's level is lowered if its buffer would lack a plant with a large model. */
spx_err spx_manifest_fill(const spx_world *world, spx_job_options job, spx_manifest *manifest);

/* Writes `far` into an open object: what it takes to choose far bins. */
void spx_far_grid_write(spx_height_range heights, spx_buffer *out);

/* Writes `bin_size`, `bins` and `instances` into an open object, and `far` if far bins were asked
 * for. Empty bins are left out. */
void spx_manifest_write(const spx_world *world, const spx_manifest *manifest, spx_buffer *out);

void spx_manifest_free(spx_manifest *manifest);

typedef struct spx_bin_url {
    char text[128];
} spx_bin_url;

/* The immutable URL of a buffer, relative to the scene's own routes. `up` goes before it. */
spx_bin_url spx_bin_url_of(const char *up, spx_bin_request request, uint64_t hash);

#endif
