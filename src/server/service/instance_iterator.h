/* Every instance in a rect of one view, in groups that each have one species and variant. It holds
 * a few blocks at a time, however large the rect, and gives the same groups each time round. */
#ifndef SPX_SERVICE_INSTANCE_ITERATOR_H
#define SPX_SERVICE_INSTANCE_ITERATOR_H

#include "server/service/growth.h"

enum { SPX_GROUP_INSTANCES = 1 << 16 }; /* at most */

/* Fill in the first part, and zero the rest. It borrows all that it is given. */
typedef struct spx_roster {
    const spx_view *view;
    spx_rect rect;
    spx_sets sets;
    const bool *wants_kind;

    spx_survey survey;
    size_t next_parcel;
    spx_instances held; /* of the parcels before that, by kind and variant */
    size_t next_held;
} spx_roster;

/* Grows nothing, and fills in the survey. Free the roster whether or not it succeeds. */
spx_err spx_roster_survey(spx_roster *roster, spx_problem *problem);
void spx_roster_free(spx_roster *roster);

/* Waits. The group lasts until the next call. After the last comes a count of 0, and then the first
 * again. */
spx_err spx_roster_next(spx_roster *roster, spx_errand errand, const spx_instance **out,
                        size_t *out_count);

#endif
