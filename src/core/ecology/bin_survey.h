/* Finding the parts of a scene where anything may grow, without growing it. Unpainted ground is
 * passed over in large squares, so it costs next to nothing. */
#ifndef SPX_ECOLOGY_BIN_SURVEY_H
#define SPX_ECOLOGY_BIN_SURVEY_H

#include "core/ecology/land.h"

/* Work is shared out in blocks of 128 m: large enough that halos cost little. */
enum { SPX_BLOCK_BITS = SPX_LATTICE_BITS + 7 };

/* A box of bins, within one block, and the sets that it may hold. */
typedef struct spx_bin_range {
    spx_box bins;
    spx_sets sets;
} spx_bin_range;

typedef struct spx_survey {
    SPX_ARRAY(spx_bin_range) ranges; /* those of one block come together */
    double instances;                /* about the most that they hold */
    bool is_cut_short;
} spx_survey;

typedef struct spx_survey_def {
    spx_box bins;
    spx_sets sets;
    bool by_block;         /* else each bin range is one bin */
    size_t max_bin_ranges; /* it stops once there are more */

    /* Optional: which of `sets` are wanted in this rect. Asked of ever smaller rects. */
    spx_sets (*filter)(void *user, spx_rect rect, spx_sets sets);

    /* Optional, and asked likewise: which of `sets` are wanted there even if nothing can grow. */
    spx_sets (*insist)(void *user, spx_rect rect, spx_sets sets);
    void *user;
} spx_survey_def;

/* Free out->ranges.items whether or not it succeeds. */
spx_err spx_survey_land(const spx_land *land, const spx_survey_def *def, spx_survey *out,
                        spx_problem *problem);

#endif
