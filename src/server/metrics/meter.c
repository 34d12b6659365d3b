#include "server/metrics/meter.h"

_Atomic int64_t spx_meters[SPX_METER_COUNT];
spx_histogram spx_commit_durations;

/* From a cached buffer to a large regeneration. */
const double spx_histogram_bounds_s[SPX_HISTOGRAM_BOUNDS] = {
    0.0005, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60};

void spx_histogram_add(spx_histogram *histogram, double duration_s) {
    int bucket = 0;
    while (bucket < SPX_HISTOGRAM_BOUNDS && duration_s > spx_histogram_bounds_s[bucket]) {
        bucket++;
    }
    atomic_fetch_add_explicit(&histogram->counts[bucket], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&histogram->sum_us, (int64_t)(duration_s * 1e6 + 0.5),
                              memory_order_relaxed);
}
