/* Building every bin of a scene, and saying what is there and what an edit changed. */
#ifndef SPX_SERVICE_REGENERATE_REPORT_H
#define SPX_SERVICE_REGENERATE_REPORT_H

#include "core/world/growth.h"

typedef struct spx_report_def {
    const spx_world *before, *after; /* of one rect and bin size */
    spx_rect rect;
    spx_sets sets;
    bool counts_changes; /* of single instances, which is slower */

    /* Optional. From any worker, one at a time. */
    void (*on_progress)(void *user, size_t blocks_done, size_t blocks, uint64_t instances);
    void *user;
} spx_report_def;

typedef struct spx_report {
    uint64_t digest; /* the same for any bin size */
    uint64_t instances;
    uint64_t *counts; /* for each kind of the plan after */
    size_t bins, changed_bins;
    uint64_t added, removed;
    SPX_ARRAY(const spx_object *)
    unmet_removals; /* sorted by id; borrowed from the world after */
} spx_report;

/* Refuses a scene whose report would pass the limit. */
spx_err spx_report_check(const spx_land *land, spx_rect rect, spx_sets sets, spx_problem *problem);

/* Waits. Free the report whether or not it succeeds. */
spx_err spx_report_make(const spx_report_def *def, spx_job_options job, spx_report *out);
void spx_report_free(spx_report *report);

#endif
