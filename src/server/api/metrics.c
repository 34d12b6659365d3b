#include "server/api/metrics.h"

#include <assert.h>
#include <stdio.h>

#include "platform/date.h"
#include "server/api/exposition.h"
#include "server/api/handlers.h"
#include "server/api/routes.h"

enum { LEAST_STATUS = 100, STATUS_COUNT = 500 };

static const spx_err errors[] = {
#define X(name, code, status, title) SPX_ERR_##name,
    SPX_ERROR_MAP(X)
#undef X
};

typedef struct tally {
    bool is_used;
    spx_histogram durations;
    uint64_t by_status[STATUS_COUNT];
} tally;

struct spx_metrics {
    double start_time_s;
    uint64_t problems[1 + SPX_COUNT(errors)];
    tally routes[]; /* those of the table, and then one for requests that had none */
};

spx_metrics *spx_metrics_new(void) {
    spx_metrics *metrics = spx_alloc(1, sizeof *metrics + (spx_route_count + 1) * sizeof(tally));
    if (metrics) {
        metrics->start_time_s = floor(spx_date_s());
    }
    return metrics;
}

void spx_metrics_count(spx_metrics *metrics, const spx_route *route, int status, spx_err problem,
                       double duration_s) {
    assert(status >= LEAST_STATUS && status < LEAST_STATUS + STATUS_COUNT);
    tally *t = &metrics->routes[route ? (size_t)(route - spx_routes) : spx_route_count];
    t->is_used = true;
    t->by_status[status - LEAST_STATUS]++;
    spx_histogram_add(&t->durations, duration_s);
    metrics->problems[problem]++;
}

typedef struct labels {
    char text[192];
} labels;

/* Without a code if the status is 0. */
static labels route_labels(size_t index, int status) {
    const spx_route *route = index < spx_route_count ? &spx_routes[index] : NULL;
    labels l;
    int used = snprintf(l.text, sizeof l.text, "method=\"%s\",route=\"%s\"",
                        route ? route->method : "other", route ? route->path : "other");
    if (status) {
        snprintf(l.text + used, sizeof l.text - (size_t)used, ",code=\"%d\"", status);
    }
    return l;
}

static labels label(const char *name, const char *value) {
    labels l;
    snprintf(l.text, sizeof l.text, "%s=\"%s\"", name, value);
    return l;
}

static double reading(spx_meter meter) {
    return (double)spx_meters[meter];
}

static void expose_requests(spx_buffer *out, const spx_metrics *metrics) {
    spx_family family =
        spx_expose_family(out, "spinifex_http_requests_total", "counter", "Requests that ended.");
    for (size_t i = 0; i <= spx_route_count; i++) {
        for (int j = 0; j < STATUS_COUNT && metrics->routes[i].is_used; j++) {
            if (metrics->routes[i].by_status[j]) {
                spx_expose_sample(family, route_labels(i, LEAST_STATUS + j).text,
                                  (double)metrics->routes[i].by_status[j]);
            }
        }
    }
    family = spx_expose_family(out, "spinifex_http_request_duration_seconds", "histogram",
                               "From a request's last byte until all of its reply was queued.");
    for (size_t i = 0; i <= spx_route_count; i++) {
        if (metrics->routes[i].is_used) {
            spx_expose_histogram(family, route_labels(i, 0).text, &metrics->routes[i].durations);
        }
    }
    /* Each is there from the start, or an alert on its increase would miss the first. */
    family = spx_expose_family(out, "spinifex_problems_total", "counter",
                               "Requests that ended in a problem, by its code.");
    for (size_t i = 0; i < SPX_COUNT(errors); i++) {
        spx_expose_sample(family, label("problem", spx_err_code(errors[i])).text,
                          (double)metrics->problems[errors[i]]);
    }
}

static void expose_clients(spx_buffer *out) {
    spx_expose_counter(out, "spinifex_http_received_bytes_total", "Bytes read from clients.",
                       reading(SPX_METER_RECEIVED_BYTES));
    spx_expose_counter(out, "spinifex_http_sent_bytes_total", "Bytes queued for clients.",
                       reading(SPX_METER_SENT_BYTES));
    spx_expose_gauge(out, "spinifex_http_connections", "Open connections.",
                     reading(SPX_METER_CONNECTIONS));
    spx_expose_counter(out, "spinifex_http_accepted_connections_total", "Connections accepted.",
                       reading(SPX_METER_ACCEPTED_CONNECTIONS));
    spx_family family = spx_expose_family(out, "spinifex_subscribers", "gauge",
                                          "Open streams and waiting long polls.");
    spx_expose_sample(family, "transport=\"sse\"", reading(SPX_METER_SSE_SUBSCRIBERS));
    spx_expose_sample(family, "transport=\"websocket\"", reading(SPX_METER_WEBSOCKET_SUBSCRIBERS));
    spx_expose_sample(family, "transport=\"poll\"", reading(SPX_METER_POLLS));
}

static void expose_work(spx_buffer *out, const spx_call *call) {
    labels names[SPX_REQUEST_POOL_COUNT];
    spx_request_pool_load loads[SPX_REQUEST_POOL_COUNT];
    for (int i = 0; i < SPX_REQUEST_POOL_COUNT; i++) {
        names[i] = label("lane", spx_words_at(SPX_REQUEST_POOL_NAMES, i).text);
        loads[i] = spx_request_pool_load_now(spx_api_request_pool(call->api, (spx_thread)i));
    }
    spx_family family = spx_expose_family(out, "spinifex_lane_running_requests", "gauge",
                                          "Requests that a thread is handling.");
    for (int i = 0; i < SPX_REQUEST_POOL_COUNT; i++) {
        spx_expose_sample(family, names[i].text, (double)loads[i].running);
    }
    family = spx_expose_family(out, "spinifex_lane_waiting_requests", "gauge",
                               "Requests that wait for a thread.");
    for (int i = 0; i < SPX_REQUEST_POOL_COUNT; i++) {
        spx_expose_sample(family, names[i].text, (double)loads[i].waiting);
    }
    spx_expose_gauge(out, "spinifex_workers", "Threads that generate.",
                     spx_call_context(call)->grower.runner.width);
    spx_expose_counter(out, "spinifex_worker_busy_seconds_total", "Time that they spent on jobs.",
                       reading(SPX_METER_WORK_NS) / 1e9);
    spx_expose_gauge(out, "spinifex_worker_waiting_jobs", "Jobs that wait for one of them.",
                     reading(SPX_METER_WAITING_JOBS));
    spx_expose_counter(out, "spinifex_grown_bins_total", "Bins of one set that were grown.",
                       reading(SPX_METER_GROWN_BINS));
    spx_expose_counter(out, "spinifex_grown_instances_total", "The instances in those.",
                       reading(SPX_METER_GROWN_INSTANCES));
}

static void expose_cache(spx_buffer *out, spx_cache_figures cache) {
    spx_expose_gauge(out, "spinifex_cache_bytes", "What the cache of buffers and tiles holds.",
                     (double)cache.size_bytes);
    spx_expose_gauge(out, "spinifex_cache_budget_bytes", "The most that it may hold.",
                     (double)cache.budget_bytes);
    spx_expose_counter(out, "spinifex_cache_hits_total", "Buffers and tiles found in it.",
                       (double)cache.hits);
    spx_expose_counter(out, "spinifex_cache_misses_total", "Those that had to be made or loaded.",
                       (double)cache.misses);
    spx_expose_counter(out, "spinifex_cache_evictions_total", "Those dropped to make room.",
                       (double)cache.evictions);
}

static void expose_storage(spx_buffer *out, spx_service *service) {
    spx_expose_gauge(out, "spinifex_open_scenes", "Scenes in memory.",
                     (double)spx_service_count_open(service));
    spx_expose_histogram(spx_expose_family(out, "spinifex_storage_commit_duration_seconds",
                                           "histogram", "Commits, each with its sync to the disk."),
                         "", &spx_commit_durations);
    spx_expose_counter(out, "spinifex_storage_errors_total",
                       "Reads and writes of the data folder's databases that failed.",
                       reading(SPX_METER_STORAGE_ERRORS));
}

/* It runs on the loop, so that it answers when every pool is full. */
spx_err spx_get_metrics(spx_call *call) {
    const spx_metrics *metrics = spx_api_metrics(call->api);
    spx_buffer *out = &call->out;
    call->content_type = SPX_EXPOSITION_TYPE;
    labels build;
    snprintf(build.text, sizeof build.text, "version=\"%s\",generator=\"%d\"", SPX_VERSION,
             SPX_GENERATOR);
    spx_expose_sample(spx_expose_family(out, "spinifex_build_info", "gauge", "What is running."),
                      build.text, 1);
    expose_requests(out, metrics);
    expose_clients(out);
    expose_work(out, call);
    expose_cache(out, spx_cache_figures_now(spx_call_context(call)->grower.cache));
    expose_storage(out, call->def->service);
    spx_expose_counter(out, "spinifex_log_lost_lines_total",
                       "Lines that standard error did not take.", (double)spx_log_lost_lines());
    spx_expose_process(out, metrics->start_time_s);
    return SPX_OK;
}
