/* Every instance in a rect of one world, in groups that each have one species and variant. It
 * holds a few blocks at a time, however large the rect, and gives the same groups each time round.
 */
#ifndef SPX_WORLD_INSTANCE_ITERATOR_H
#define SPX_WORLD_INSTANCE_ITERATOR_H

#include "core/world/growth.h"

enum { SPX_GROUP_INSTANCES = 1 << 16 }; /* at most */

typedef struct spx_instance_iterator {
    /* What to visit. It borrows these. */
    const spx_world *world;
    spx_rect rect;
    spx_sets sets;
    const bool *wants_kind; /* for each kind of the plan; NULL for all */

    /* Its own, and zero at first. */
    spx_survey survey;
    size_t next_bin_range;
    spx_instances held; /* of the bin ranges before that, by kind and variant */
    size_t next_held;
} spx_instance_iterator;

/* Grows nothing, and fills in the survey. Free the iterator whether or not it succeeds. */
spx_err spx_instance_iterator_survey(spx_instance_iterator *iterator, spx_problem *problem);
void spx_instance_iterator_free(spx_instance_iterator *iterator);

/* Waits. The group lasts until the next call. After the last comes a count of 0, and then the first
 * again. */
spx_err spx_instance_iterator_next(spx_instance_iterator *iterator, spx_job_options job,
                                   const spx_instance **out, size_t *out_count);

#endif
