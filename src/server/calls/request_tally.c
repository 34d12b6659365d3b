#include "server/calls/request_tally.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "platform/date.h"
#include "server/metrics/exposition.h"

enum { LEAST_STATUS = 100, STATUS_COUNT = 500 };

static const spx_err errors[] = {
#define X(name, code, status, title) SPX_ERR_##name,
    SPX_ERROR_MAP(X)
#undef X
};

typedef struct route_tally {
    bool is_used;
    spx_histogram durations;
    uint64_t by_status[STATUS_COUNT];
} route_tally;

struct spx_tally {
    const spx_route *table;
    size_t route_count;
    double start_time_s;
    uint64_t problems[1 + SPX_COUNT(errors)];
    route_tally routes[]; /* those of the table, and then one for requests that had none */
};

spx_tally *spx_tally_new(const spx_route *table, size_t count) {
    spx_tally *tally = spx_alloc(1, sizeof *tally + (count + 1) * sizeof(route_tally));
    if (tally) {
        tally->table = table;
        tally->route_count = count;
        tally->start_time_s = floor(spx_date_s());
    }
    return tally;
}

void spx_tally_count(spx_tally *tally, const spx_route *route, int status, spx_err problem,
                     double duration_s) {
    assert(status >= LEAST_STATUS && status < LEAST_STATUS + STATUS_COUNT);
    route_tally *t = &tally->routes[route ? (size_t)(route - tally->table) : tally->route_count];
    t->is_used = true;
    t->by_status[status - LEAST_STATUS]++;
    spx_histogram_add(&t->durations, duration_s);
    tally->problems[problem]++;
}

/* Without a code if the status is 0. */
static spx_labels route_labels(const spx_tally *tally, size_t index, int status) {
    const spx_route *route = index < tally->route_count ? &tally->table[index] : NULL;
    spx_labels l;
    int used = snprintf(l.text, sizeof l.text, "method=\"%s\",route=\"%s\"",
                        route ? route->method : "other", route ? route->path : "other");
    if (status) {
        snprintf(l.text + used, sizeof l.text - (size_t)used, ",code=\"%d\"", status);
    }
    return l;
}

void spx_tally_expose(const spx_tally *tally, spx_buffer *out) {
    spx_family family =
        spx_expose_family(out, "spinifex_http_requests_total", "counter", "Requests that ended.");
    for (size_t i = 0; i <= tally->route_count; i++) {
        for (int j = 0; j < STATUS_COUNT && tally->routes[i].is_used; j++) {
            if (tally->routes[i].by_status[j]) {
                spx_expose_sample(family, route_labels(tally, i, LEAST_STATUS + j).text,
                                  (double)tally->routes[i].by_status[j]);
            }
        }
    }
    family = spx_expose_family(out, "spinifex_http_request_duration_seconds", "histogram",
                               "From a request's last byte until all of its reply was queued.");
    for (size_t i = 0; i <= tally->route_count; i++) {
        if (tally->routes[i].is_used) {
            spx_expose_histogram(family, route_labels(tally, i, 0).text,
                                 &tally->routes[i].durations);
        }
    }
    /* Each is there from the start, or an alert on its increase would miss the first. */
    family = spx_expose_family(out, "spinifex_problems_total", "counter",
                               "Requests that ended in a problem, by its code.");
    for (size_t i = 0; i < SPX_COUNT(errors); i++) {
        spx_expose_sample(family, spx_label("problem", spx_err_code(errors[i])).text,
                          (double)tally->problems[errors[i]]);
    }
}

double spx_tally_start_time_s(const spx_tally *tally) {
    return tally->start_time_s;
}
