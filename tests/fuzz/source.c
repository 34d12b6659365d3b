/* Source files. One that is accepted grows, round-trips, and makes the same scene whether it is a
 * new one or takes the place of another. */
#include "fuzz_scene_source.h"

static void check_replacing(const stand *wanted, fuzz_bytes file) {
    stand old;
    stand_open(&old);
    spx_problem problem = {0};
    expect(stand_plant(&old, "scrub"), "the scene was not made");
    if (stand_load(&old, file, &problem)) {
        spx_buffer one = stand_save(wanted), other = stand_save(&old);
        fuzz_expect_same("a scene that was replaced", &one, &other);
        spx_buffer_free(&one);
        spx_buffer_free(&other);
    } else {
        expect(wanted->scene->land.cell_m != old.scene->land.cell_m,
               "the file makes a scene, and cannot replace one: %s", problem.detail);
    }
    stand_close(&old);
}

void fuzz_one(fuzz_bytes input) {
    stand s;
    stand_open(&s);
    if (stand_load(&s, input, &(spx_problem){0})) {
        stand_check_growth(&s);
        if (stand_is_small(s.scene)) {
            stand_check_source(&s);
            check_replacing(&s, input);
        }
    }
    stand_close(&s);
}
