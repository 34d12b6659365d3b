#include "server/service/clock.h"

#include <string.h>

#include "core/base/json_read.h"
#include "core/base/json_write.h"
#include "platform/date.h"

spx_clock spx_clock_resume(const char *mark, spx_problem *problem) {
    const double far_s = 1e15;
    spx_problem unread = {0};
    spx_json json;
    if (spx_json_parse(mark, strlen(mark), &json, &unread) == SPX_ERR_NO_MEMORY) {
        spx_no_memory(problem);
    }
    double time_s = spx_json_number(spx_json_at(&json, "time"), 0, far_s, 0);
    double until_s = spx_json_number(spx_json_at(&json, "until"), 0, far_s, 0);
    double ahead_s = spx_json_number(spx_json_at(&json, "ahead"), -far_s, far_s, 0);
    double lead_s = spx_json_number(spx_json_at(&json, "ahead_of_steady"), -far_s, far_s, 0);
    const char *boot = spx_json_string(spx_json_at(&json, "boot"), sizeof(spx_boot_id), "");
    bool is_same_boot = *boot && strcmp(boot, spx_this_boot().text) == 0;
    spx_json_free(&json);

    /* The date may have been set back, so it is not trusted to be past all that the last run saw.
     * Until the machine restarts, that run's clock can still be read; after that, only bounded. */
    double date_s = spx_date_s(), steady_s = spx_steady_s();
    double seen_s = is_same_boot && steady_s + lead_s >= time_s ? steady_s + lead_s : until_s;
    return (spx_clock){SPX_MAX(date_s + SPX_MAX(ahead_s, 0), seen_s) - steady_s};
}

void spx_clock_mark(spx_clock clock, bool is_last, spx_buffer *out) {
    double time_s = spx_clock_now(clock), date_s = spx_date_s();
    spx_put_object(out, NULL);
    spx_put_number(out, "time", time_s);
    spx_put_number(out, "until", time_s + (is_last ? 0 : 2 * SPX_CLOCK_MARK_INTERVAL_S));
    spx_put_number(out, "ahead", time_s - date_s);
    spx_put_number(out, "ahead_of_steady", clock.ahead_of_steady_s);
    spx_put_string(out, "boot", spx_this_boot().text);
    spx_end_object(out);
}
