#include <stdio.h>

#include "service_fixture.h"

static void paint_at_random(const rig *r, test_random *random, int strokes) {
    for (int i = 0; i < strokes; i++) {
        double x = random_between(random, -20, 20), z = random_between(random, -20, 20);
        char body[256];
        snprintf(body, sizeof body,
                 "{\"layer\":\"vegetation\",\"value\":%f,"
                 "\"stroke\":{\"id\":\"%f\",\"radius\":9,\"points\":[[%f,%f]]}}",
                 random_between(random, 0, 1), x, x, z);
        rig_paint(r, "painter", body);
        spx_level_expire_pins(r->level, HUGE_VAL); /* as time does */
    }
}

TEST(the_file_stops_growing_at_the_undo_depth) {
    rig r;
    test_random random = {1};
    rig_open(&r, 10, 0);
    paint_at_random(&r, &random, 150);
    int64_t pages = rig_count(&r, "PRAGMA page_count");
    paint_at_random(&r, &random, 450);
    ck_assert_int_le(rig_count(&r, "PRAGMA page_count"), pages * 5 / 4);
    ck_assert_int_eq(rig_count(&r, "SELECT count(*) FROM edits"), 10);
    ck_assert_int_eq(rig_count(&r, "SELECT count(*) FROM steps"), 10);
    ck_assert_int_eq(rig_count(&r, "SELECT count(*) FROM strokes"), 10);
    assert_contents_exact(&r);
    rig_close(&r);
}
END_TEST

TEST(an_old_view_keeps_its_cells_until_it_is_released) {
    rig r;
    test_random random = {2};
    rig_open(&r, 1, 0);
    paint_at_random(&r, &random, 5);
    const spx_view *old = rig_view(&r);
    spx_digest cells = view_digest(old);
    for (int i = 0; i < 3; i++) {
        rig_paint(&r, "painter", "{\"layer\":\"vegetation\",\"fill\":{},\"value\":0}");
    }
    ck_assert(spx_digest_equal(cells, view_digest(old)));
    ck_assert_int_gt(rig_count(&r, "SELECT count(*) FROM bodies"), 0);
    spx_release(old);
    assert_contents_exact(&r);
    ck_assert_int_eq(rig_count(&r, "SELECT count(*) FROM bodies"), 0);
    rig_close(&r);
}
END_TEST
