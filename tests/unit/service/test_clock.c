#include <math.h>

#include "../harness.h"
#include "core/base/json_read.h"
#include "server/service/clock.h"

/* Resumes a clock that was marked 25 s ago, with the date since set back by so much. */
static spx_clock resume_after(spx_clock clock, double set_back_s, bool is_same_boot, bool is_last) {
    spx_buffer text = {0}, changed = {0};
    spx_clock_mark(clock, is_last, &text);
    spx_problem problem = {0};
    spx_json mark;
    spx_json_parse(spx_buffer_text(&text), text.size, &mark, &problem);
#define NUMBER(name) spx_json_number(spx_json_at(&mark, name), -1e15, 1e15, NAN)
    spx_buffer_printf(&changed,
                      "{\"time\":%.17g,\"until\":%.17g,\"ahead\":%.17g,\"ahead_of_steady\":%.17g,"
                      "\"boot\":\"%s\"}",
                      NUMBER("time") - 25, NUMBER("until") - 25, NUMBER("ahead") - set_back_s,
                      is_same_boot ? NUMBER("ahead_of_steady") : 0,
                      is_same_boot ? spx_json_string(spx_json_at(&mark, "boot"), 64, "")
                                   : "another");
    assert_ok(problem.code, &problem);
    spx_clock resumed = spx_clock_resume(spx_buffer_text(&changed), &problem);
    spx_json_free(&mark);
    spx_buffer_free(&text);
    spx_buffer_free(&changed);
    return resumed;
}

/* So far ahead of the date that there is room to set that back. */
static spx_clock fast_clock(void) {
    return (spx_clock){spx_clock_resume("", &(spx_problem){0}).ahead_of_steady_s + 100000};
}

static const double set_backs_s[] = {0, 10, 40, 3600};

TEST_ROUNDS(after_a_crash_it_never_steps_back_whatever_the_date, SPX_COUNT(set_backs_s)) {
    spx_clock clock = fast_clock();
    double step_s = resume_after(clock, set_backs_s[_i], true, false).ahead_of_steady_s -
                    clock.ahead_of_steady_s;
    expect(step_s > -1e-5 && step_s < 20, "it stepped by %g s", step_s);

    step_s = resume_after(clock, set_backs_s[_i], false, false).ahead_of_steady_s -
             clock.ahead_of_steady_s;
    expect(step_s > 0 && step_s <= 2 * SPX_CLOCK_MARK_INTERVAL_S,
           "after a reboot it stepped by %g s", step_s);
}
END_TEST

TEST(after_a_clean_stop_and_a_reboot_it_follows_the_date) {
    spx_clock clock = fast_clock();
    ck_assert_double_eq_tol(resume_after(clock, 0, false, true).ahead_of_steady_s,
                            clock.ahead_of_steady_s, 20);
}
END_TEST
