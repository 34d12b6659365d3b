/* Statistics of patterns of points. */
#ifndef SPX_TESTS_SCENE_MEASURE_H
#define SPX_TESTS_SCENE_MEASURE_H

#include "core/ecology/sprout.h"

static inline spx_point root_of(const spx_instance *instance) {
    return spx_lattice_point(instance->x, instance->z);
}

double apart_m(const spx_instance *a, const spx_instance *b);

/* The first with an x of at least this, among instances that are sorted by x. */
size_t first_from(spx_instances sorted, int32_t x);

/* From one of the instances, which are sorted by x, to its nearest neighbour. */
double nearest_m(spx_instances sorted, size_t index);

/* Clark and Evans's R: the mean distance to the nearest neighbour, over what random points would
 * give. It is taken over the instances in the window, whose neighbours may lie outside it. */
double clark_evans(spx_instances sorted, spx_rect window);

/* The variance of counts in squares over their mean, which is 1 for random points. */
double dispersion(spx_instances instances, spx_rect window, double side_m);

size_t count_within(spx_instances instances, spx_rect window);
size_t count_of_kind(spx_instances instances, uint16_t kind);

#endif
