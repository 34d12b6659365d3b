/* Source files. One that is accepted grows, round-trips, and makes the same scene whether it is a
 * new one or takes the place of another. */
#include "fuzz_scene_source.h"

static void check_replacing(const fuzz_scene *wanted, fuzz_bytes file) {
    fuzz_scene old;
    fuzz_scene_open(&old);
    spx_problem problem = {0};
    expect(fuzz_scene_plant(&old, "scrub"), "the scene was not made");
    if (fuzz_scene_load(&old, file, &problem)) {
        spx_buffer one = fuzz_scene_save(wanted), other = fuzz_scene_save(&old);
        fuzz_expect_same("a scene that was replaced", &one, &other);
        spx_buffer_free(&one);
        spx_buffer_free(&other);
    } else {
        expect(wanted->scene->land.cell_m != old.scene->land.cell_m,
               "the file makes a scene, and cannot replace one: %s", problem.detail);
    }
    fuzz_scene_close(&old);
}

void fuzz_one(fuzz_bytes input) {
    fuzz_scene s;
    fuzz_scene_open(&s);
    if (fuzz_scene_load(&s, input, &(spx_problem){0})) {
        fuzz_scene_check_growth(&s);
        if (fuzz_scene_is_small(s.scene)) {
            fuzz_scene_check_source(&s);
            check_replacing(&s, input);
        }
    }
    fuzz_scene_close(&s);
}
