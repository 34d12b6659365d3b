/* Which level of its model an instance is drawn with: "Choosing levels" in docs/renderers.md. It is
 * a pure function of size on screen, and continuous, so nothing pops as the camera moves. */
#ifndef SPX_CULLING_CHOOSE_LEVELS_H
#define SPX_CULLING_CHOOSE_LEVELS_H

#include "core/culling/choose_bins.h"

enum { SPX_MOST_LEVELS = 8 };

/* All of a camera that levels depend on. */
typedef struct spx_viewpoint {
    double eye[3];
    bool orthographic, is_for_shadows;
    double
        magnification; /* the share of the screen's height that 1 m takes, at 1 m if that matters */
} spx_viewpoint;

spx_viewpoint spx_viewpoint_of(const spx_culling *culling);

/* All of a look that they depend on, at scale 1. */
typedef struct spx_level_table {
    double diagonal_m, far_size_m;
    uint32_t count; /* from 1 */
    double screen_sizes[SPX_MOST_LEVELS];
} spx_level_table;

/* From a look's `bounds`, and the `screen_size` of each of its levels. */
spx_level_table spx_level_table_of(const float bounds[static 6], const float *screen_sizes,
                                   uint32_t count);

/* Each pixel has a threshold from 0 up to 1, from any dither pattern. Below `split` it shows
 * `level`, from there to `shown` the next level, and above that nothing. */
typedef struct spx_level_choice {
    uint32_t level;
    float split, shown;
} spx_level_choice;

spx_level_choice spx_level_choose(const spx_viewpoint *viewpoint, const spx_level_table *table,
                                  const double root[static 3], double scale);

/* From 0 to 1, over the share of the screen's height that a metre of the model takes. */
typedef struct spx_level_ramp {
    double start, end;
} spx_level_ramp;

/* The same rule for one level: it has the thresholds from shown * finer up to shown * own. */
typedef struct spx_level_range {
    spx_level_ramp finer, own, shown;
} spx_level_range;

spx_level_range spx_level_range_of(const spx_level_table *table, uint32_t level,
                                   bool is_for_shadows);

/* One instance at one level, on the pixels whose threshold is from `from` up to `to`. */
typedef struct spx_level_draw {
    uint32_t index; /* of its record in the buffer */
    float from, to;
} spx_level_draw;

/* Sorts a batch of a packed buffer. `out` has room for twice its count. The draws of level i are
 * from starts[i] up to starts[i + 1], in the buffer's order. */
void spx_levels_sort(const spx_viewpoint *viewpoint, const spx_level_table *table,
                     const spx_bin *bin, spx_batch batch, spx_level_draw *out,
                     uint32_t starts[static SPX_MOST_LEVELS + 1]);

#endif
