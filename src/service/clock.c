#include "service/clock.h"

#include <string.h>
#include <time.h>

#include "base/json_read.h"
#include "base/json_write.h"

static double seconds_of(clockid_t id) {
    struct timespec now;
    clock_gettime(id, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double spx_steady_s(void) {
    return seconds_of(CLOCK_MONOTONIC);
}

spx_clock spx_clock_resume(const char *mark) {
    const double far_s = 1e15;
    spx_problem problem = {0};
    spx_json json;
    spx_json_parse(mark, strlen(mark), &json, &problem);
    double time_s = spx_json_number(spx_json_at(&json, "time"), 0, far_s, 0);
    double until_s = spx_json_number(spx_json_at(&json, "until"), 0, far_s, 0);
    double ahead_s = spx_json_number(spx_json_at(&json, "ahead"), -far_s, far_s, 0);
    spx_json_free(&json);

    /* A date before the mark has been set back, so skip to a time that the last run never saw. */
    double now_s = seconds_of(CLOCK_REALTIME) + SPX_MAX(ahead_s, 0);
    return (spx_clock){(now_s < time_s ? until_s : now_s) - spx_steady_s()};
}

void spx_clock_mark(spx_clock clock, bool is_last, spx_buffer *out) {
    double date_s = seconds_of(CLOCK_REALTIME), time_s = spx_clock_now(clock);
    spx_put_object(out, NULL);
    spx_put_number(out, "time", time_s);
    spx_put_number(out, "until", time_s + (is_last ? 0 : 2 * SPX_CLOCK_MARK_INTERVAL_S));
    spx_put_number(out, "ahead", time_s - date_s);
    spx_end_object(out);
}
