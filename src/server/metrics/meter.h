/* What the process counts about itself, for GET /metrics. Any thread may move or read a meter, for
 * the cost of one relaxed atomic. Nothing that the server does may depend on a reading. */
#ifndef SPX_METRICS_METER_H
#define SPX_METRICS_METER_H

#include <stdatomic.h>
#include <stdint.h>

/* server/handlers/status/metrics.c names and describes each. */
typedef enum spx_meter {
    SPX_METER_CONNECTIONS,
    SPX_METER_ACCEPTED_CONNECTIONS,
    SPX_METER_RECEIVED_BYTES,
    SPX_METER_SENT_BYTES,
    SPX_METER_SSE_SUBSCRIBERS,
    SPX_METER_WEBSOCKET_SUBSCRIBERS,
    SPX_METER_POLLS,
    SPX_METER_WAITING_JOBS,
    SPX_METER_WORK_NS,
    SPX_METER_GROWN_BINS,
    SPX_METER_GROWN_INSTANCES,
    SPX_METER_STORAGE_ERRORS,
    SPX_METER_COUNT
} spx_meter;

extern _Atomic int64_t spx_meters[SPX_METER_COUNT];

static inline void spx_meter_add(spx_meter meter, int64_t amount) {
    atomic_fetch_add_explicit(&spx_meters[meter], amount, memory_order_relaxed);
}

static inline void spx_meter_set(spx_meter meter, int64_t value) {
    atomic_store_explicit(&spx_meters[meter], value, memory_order_relaxed);
}

enum { SPX_HISTOGRAM_BOUNDS = 12 };
extern const double spx_histogram_bounds_s[SPX_HISTOGRAM_BOUNDS];

/* Durations. Each is counted once: at the first bound that it does not pass, or after the last. */
typedef struct spx_histogram {
    _Atomic int64_t counts[SPX_HISTOGRAM_BOUNDS + 1];
    _Atomic int64_t sum_us;
} spx_histogram;

void spx_histogram_add(spx_histogram *histogram, double duration_s);

extern spx_histogram spx_commit_durations;

#endif
