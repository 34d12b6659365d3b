/* GET /metrics. */
#include <stdio.h>

#include "server/handlers/status/handlers.h"
#include "server/metrics/exposition.h"

static double reading(spx_meter meter) {
    return (double)spx_meters[meter];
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
    spx_labels names[SPX_REQUEST_POOL_COUNT];
    spx_request_pool_load loads[SPX_REQUEST_POOL_COUNT];
    for (int i = 0; i < SPX_REQUEST_POOL_COUNT; i++) {
        names[i] = spx_label("lane", spx_words_at(SPX_REQUEST_POOL_NAMES, i).text);
        loads[i] = spx_request_pool_load_now(call->dispatcher->pools[i]);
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
    spx_buffer *out = &call->out;
    call->content_type = SPX_EXPOSITION_TYPE;
    spx_labels build;
    snprintf(build.text, sizeof build.text, "version=\"%s\",generator=\"%d\"", SPX_VERSION,
             SPX_GENERATOR);
    spx_expose_sample(spx_expose_family(out, "spinifex_build_info", "gauge", "What is running."),
                      build.text, 1);
    spx_tally_expose(call->dispatcher->tally, out);
    expose_clients(out);
    expose_work(out, call);
    expose_cache(out, spx_cache_figures_now(spx_call_context(call)->grower.cache));
    expose_storage(out, call->def->service);
    spx_expose_counter(out, "spinifex_log_lost_lines_total",
                       "Lines that standard error did not take.", (double)spx_log_lost_lines());
    spx_expose_process(out, spx_tally_start_time_s(call->dispatcher->tally));
    return SPX_OK;
}
