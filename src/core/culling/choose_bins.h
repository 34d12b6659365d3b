/* Which bins a camera needs, and at what level of detail: "Choosing bins" in proto/bake.md. The
 * server and libspinifex both choose here, so a bake looks as the live scene does. */
#ifndef SPX_CULLING_CHOOSE_BINS_H
#define SPX_CULLING_CHOOSE_BINS_H

#include "core/bin_format/bin.h"
#include "core/culling/camera.h"

/* As a share of the screen's height. A plant may go once it is under three pixels of 1080. */
#define SPX_LEAST_PLANT_SHOWN (1.0 / 400)

/* Grass is whole while a metre is this share of the screen's height, and beyond that keeps as many
 * cards to a pixel. */
#define SPX_WHOLE_GRASS_METRE (1.0 / 40)

typedef struct spx_culling {
    spx_camera camera;
    spx_sets sets;
    double margin_m;
    double distance_m[SPX_SET_COUNT];
    double detail;  /* 2 chooses levels as if everything were twice as large */
    int64_t budget; /* of instances, or -1 */
    bool has_far_bins;
} spx_culling;

#define SPX_CULLING_FIELDS SPX_CAMERA_FIELDS " sets margin distance detail budget far_bins"

/* From an object whose fields have been checked. */
spx_err spx_culling_read(const spx_json *request, spx_culling *out);

/* An array of set names; both when absent. */
spx_sets spx_sets_read(spx_json json);

spx_bounds spx_bounds_grow(spx_bounds bounds, double margin_m);

/* Whether a bin of this set is wanted there. True of any bounds around some that it is true of. */
bool spx_culling_takes_in(const spx_culling *culling, spx_set set, spx_bounds bounds);

typedef struct spx_cull_candidate {
    const spx_bin_header *bin; /* only its place, set and bounds are read, and a far bin's level */
    const uint32_t *counts;    /* at each level of detail, never rising */
    double distance_m;
    uint32_t lod;
} spx_cull_candidate;

/* Given each candidate's bin and counts, moves those in sight to the front, from near to far,
 * chooses their levels and returns their count. No level is chosen that would leave a bin empty.
 * A far bin keeps the level that it comes with, unless the budget needs a coarser one. */
size_t spx_culling_choose(const spx_culling *culling, spx_cull_candidate *candidates, size_t count,
                          bool *out_over_budget);

#endif
