#include <stdio.h>
#include <string.h>

#include "server/service/wind_request.h"
#include "server/store/vfs.h"
#include "service_fixture.h"

static spx_err order_room(const service_fixture *r, spx_wind_action action, const char *name) {
    spx_problem problem = {0};
    spx_wind_request edit_request = {
        action, name, {.problem = &problem}, .terms = fixture_request("")};
    spx_wind_outcome outcome;
    spx_err err = spx_wind_submit(r->open_scene, &edit_request, &outcome, &problem);
    spx_buffer_free(&outcome.reply);
    return err;
}

static bool has_room(const service_fixture *r, const char *name) {
    spx_room *room;
    spx_err err = spx_wind_rooms_room(&r->open_scene->wind_rooms, name, &room, &(spx_problem){0});
    spx_release(room);
    return err == SPX_OK;
}

/* Changes the wind file behind the service's back, and restarts it. */
static void rewrite(service_fixture *r, const char *sql) {
    char path[512];
    snprintf(path, sizeof path, "%s/scenes/wind-s.db", r->folder);
    spx_open_scene_close_at(r->open_scene, -1, &(spx_problem){0});
    sqlite3 *file;
    ck_assert_int_eq(sqlite3_open_v2(path, &file, SQLITE_OPEN_READWRITE, spx_vfs_name(false)),
                     SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(file, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(file);
    fixture_restart(r);
}

TEST(a_scene_has_up_to_ten_thousand_rooms) {
    service_fixture r;
    fixture_open(&r, 10, 0);
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "first"), SPX_OK);
    rewrite(&r, "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)"
                " INSERT INTO rooms SELECT 'r' || i, ttl, kept_until, json FROM n, rooms"
                " WHERE name = 'first'");
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "last"), SPX_OK);
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "more"), SPX_ERR_LIMIT_EXCEEDED);
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "r5000"), SPX_OK);
    ck_assert_int_eq(order_room(&r, SPX_DELETE_ROOM, "r5000"), SPX_OK);
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "more"), SPX_OK);
    ck_assert(has_room(&r, "r4999") && !has_room(&r, "r5000") && has_room(&r, "more"));
    fixture_close(&r);
}

TEST(use_is_remembered_across_restarts_and_time_passes_between_them) {
    service_fixture r;
    fixture_open(&r, 10, 0);
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "idle"), SPX_OK);
    ck_assert_int_eq(order_room(&r, SPX_PUT_ROOM, "used"), SPX_OK);
    const char *most_of_an_hour_passes = "UPDATE rooms SET kept_until = kept_until - 3000";
    rewrite(&r, most_of_an_hour_passes);
    ck_assert(has_room(&r, "used"));
    rewrite(&r, most_of_an_hour_passes);
    ck_assert(has_room(&r, "used") && !has_room(&r, "idle") && has_room(&r, ""));
    fixture_close(&r);
}
