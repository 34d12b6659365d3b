#include <stdio.h>

#include "service_fixture.h"

static void paint_at_random(const service_fixture *r, test_random *random, int strokes) {
    for (int i = 0; i < strokes; i++) {
        double x = random_between(random, -20, 20), z = random_between(random, -20, 20);
        char body[256];
        snprintf(body, sizeof body,
                 "{\"layer\":\"vegetation\",\"value\":%f,"
                 "\"stroke\":{\"id\":\"%f\",\"radius\":9,\"points\":[[%f,%f]]}}",
                 random_between(random, 0, 1), x, x, z);
        fixture_paint(r, "painter", body);
        spx_open_scene_expire_pins(r->open_scene, HUGE_VAL); /* as time does */
    }
}

TEST(the_file_stops_growing_at_the_undo_depth) {
    service_fixture r;
    test_random random = {1};
    fixture_open(&r, 10, 0);
    paint_at_random(&r, &random, 150);
    int64_t pages = fixture_count(&r, "PRAGMA page_count");
    paint_at_random(&r, &random, 450);
    ck_assert_int_le(fixture_count(&r, "PRAGMA page_count"), pages * 5 / 4);
    ck_assert_int_eq(fixture_count(&r, "SELECT count(*) FROM edits"), 10);
    ck_assert_int_eq(fixture_count(&r, "SELECT count(*) FROM steps"), 10);
    ck_assert_int_eq(fixture_count(&r, "SELECT count(*) FROM strokes"), 10);
    assert_contents_exact(&r);
    fixture_close(&r);
}
END_TEST

TEST(an_old_snapshot_keeps_its_cells_until_it_is_released) {
    service_fixture r;
    test_random random = {2};
    fixture_open(&r, 1, 0);
    paint_at_random(&r, &random, 5);
    const spx_snapshot *old = fixture_snapshot(&r);
    spx_digest cells = snapshot_digest(old);
    for (int i = 0; i < 3; i++) {
        fixture_paint(&r, "painter", "{\"layer\":\"vegetation\",\"fill\":{},\"value\":0}");
    }
    ck_assert(spx_digest_equal(cells, snapshot_digest(old)));
    ck_assert_int_gt(fixture_count(&r, "SELECT count(*) FROM bodies"), 0);
    spx_release(old);
    assert_contents_exact(&r);
    ck_assert_int_eq(fixture_count(&r, "SELECT count(*) FROM bodies"), 0);
    fixture_close(&r);
}
END_TEST
