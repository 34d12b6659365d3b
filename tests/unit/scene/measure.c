#include "measure.h"

#include "../harness.h"

double apart_m(const spx_instance *a, const spx_instance *b) {
    double dx = a->x - b->x, dz = a->z - b->z;
    return sqrt(dx * dx + dz * dz) / SPX_LATTICE;
}

size_t first_from(spx_instances sorted, int32_t x) {
    size_t low = 0;
    for (size_t high = sorted.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (sorted.items[middle].x < x) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

double nearest_m(spx_instances sorted, size_t index) {
    const spx_instance *self = &sorted.items[index];
    double least2 = HUGE_VAL;
    for (ptrdiff_t step = -1; step <= 1; step += 2) {
        for (ptrdiff_t i = (ptrdiff_t)index + step; i >= 0 && (size_t)i < sorted.count; i += step) {
            double dx = sorted.items[i].x - self->x, dz = sorted.items[i].z - self->z;
            if (dx * dx >= least2) {
                break;
            }
            least2 = SPX_MIN(least2, dx * dx + dz * dz);
        }
    }
    return sqrt(least2) / SPX_LATTICE;
}

double clark_evans(spx_instances sorted, spx_rect window) {
    double sum_m = 0, count = 0, area_m2 = (window.x1 - window.x0) * (window.z1 - window.z0);
    for (size_t i = 0; i < sorted.count; i++) {
        if (spx_rect_has(window, root_of(&sorted.items[i]))) {
            sum_m += nearest_m(sorted, i);
            count++;
        }
    }
    return sum_m / count / (0.5 * sqrt(area_m2 / count));
}

double dispersion(spx_instances instances, spx_rect window, double side_m) {
    spx_box squares = {0, 0, spx_floor((window.x1 - window.x0) / side_m),
                       spx_floor((window.z1 - window.z0) / side_m)};
    size_t area = spx_box_area(squares);
    double *counts = spx_alloc(area, sizeof *counts), sum = 0, sum2 = 0;
    expect(counts, "out of memory");
    for (size_t i = 0; i < instances.count; i++) {
        spx_point at = root_of(&instances.items[i]);
        int32_t x = spx_floor((at.x - window.x0) / side_m),
                z = spx_floor((at.z - window.z0) / side_m);
        if (spx_box_has(squares, x, z)) {
            counts[spx_box_index(squares, x, z)]++;
        }
    }
    for (size_t i = 0; i < area; i++) {
        sum += counts[i];
        sum2 += counts[i] * counts[i];
    }
    spx_free(counts);
    return sum2 / sum - sum / (double)area;
}

size_t count_within(spx_instances instances, spx_rect window) {
    size_t count = 0;
    for (size_t i = 0; i < instances.count; i++) {
        count += spx_rect_has(window, root_of(&instances.items[i]));
    }
    return count;
}

size_t count_of_kind(spx_instances instances, uint16_t kind) {
    size_t count = 0;
    for (size_t i = 0; i < instances.count; i++) {
        count += instances.items[i].kind == kind;
    }
    return count;
}
