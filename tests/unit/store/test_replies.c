#include "../harness.h"
#include "server/store/replies.h"
#include "server/store/sql.h"

#define DAY_S (24 * 3600.0)

static const spx_digest request = {1, 2}, other_request = {1, 3};

static spx_db *file_with_reply(void) {
    spx_problem problem = {0};
    spx_db *db;
    static const char *const scripts[] = {SPX_REPLIES_SCHEMA};
    static const spx_db_format format = {1, 1, .scripts = scripts};
    assert_ok(spx_db_open(":memory:", "a test", &format, SPX_DB_CREATE, &db, &problem), &problem);
    assert_ok(spx_replies_keep(db, "key", request, 0, "{}", &problem), &problem);
    return db;
}

static bool is_kept(spx_db *db, spx_digest asked, double now_s) {
    spx_problem problem = {0};
    spx_buffer reply = {0};
    assert_ok(spx_replies_find(db, "key", asked, now_s, &reply, &problem), &problem);
    bool found = reply.size > 0;
    spx_buffer_free(&reply);
    return found;
}

TEST(a_key_is_one_requests_for_a_day_and_then_free) {
    spx_db *db = file_with_reply();
    ck_assert(is_kept(db, request, DAY_S));
    spx_problem problem = {0};
    spx_buffer reply = {0};
    spx_replies_find(db, "key", other_request, DAY_S, &reply, &problem);
    assert_problem(&problem, SPX_ERR_KEY_REUSED, "", "another request");
    ck_assert(!is_kept(db, other_request, DAY_S + 1));
    spx_buffer_free(&reply);
    spx_db_close(db);
}
END_TEST

TEST(keeping_a_reply_deletes_only_those_that_are_too_old) {
    spx_db *db = file_with_reply();
    spx_problem problem = {0};
    assert_ok(spx_replies_keep(db, "second", request, DAY_S, "{}", &problem), &problem);
    ck_assert(is_kept(db, request, 0));
    assert_ok(spx_replies_keep(db, "third", request, DAY_S + 1, "{}", &problem), &problem);
    ck_assert(!is_kept(db, request, 0));
    spx_db_close(db);
}
END_TEST
