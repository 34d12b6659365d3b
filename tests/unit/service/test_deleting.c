/* A scene's deletion waits for the edit in hand. Nothing else may wait for the deletion. */
#include <sched.h>
#include <semaphore.h>

#include "server/service/wind_request.h"
#include "server/store/retry_intents.h"
#include "service_fixture.h"

typedef struct stage {
    service_fixture fixture;
    sem_t has_begun, may_end;
    int64_t if_revision;
    spx_err deleted;
} stage;

static spx_err dawdle(void *user, spx_edit *edit, uint64_t revision) {
    (void)edit;
    (void)revision;
    stage *s = user;
    sem_post(&s->has_begun);
    sem_wait(&s->may_end);
    return SPX_OK;
}

static void *edit_slowly(void *user) {
    spx_edit_request edit_request = fixture_request("");
    edit_request.edit = dawdle;
    edit_request.user = user;
    fixture_submit(&((stage *)user)->fixture, edit_request);
    return NULL;
}

static void *delete_scene(void *user) {
    stage *s = user;
    s->deleted = spx_service_delete(s->fixture.service, "s",
                                    &(spx_edit_request){.if_revision = s->if_revision}, false,
                                    &(spx_problem){0});
    return NULL;
}

static spx_err change_wind(const stage *s) {
    spx_problem problem = {0};
    spx_open_scene *open_scene;
    SPX_TRY(spx_service_open_scene(s->fixture.service, "s", &open_scene, &problem));
    spx_wind_request edit_request = {
        SPX_PUT_ROOM, "match", {.problem = &problem}, .terms = fixture_request("")};
    spx_wind_outcome outcome;
    spx_wind_submit(open_scene, &edit_request, &outcome, &problem);
    spx_buffer_free(&outcome.reply);
    spx_release(open_scene);
    return problem.code;
}

/* Nothing shows when the deletion has begun to wait, so the wind is tried many times. */
static void blow_during_deletion(stage *s) {
    pthread_t editor, deleter;
    fixture_open(&s->fixture, 10, 0);
    sem_init(&s->has_begun, 0, 0);
    sem_init(&s->may_end, 0, 0);
    ck_assert_int_eq(pthread_create(&editor, NULL, edit_slowly, s), 0);
    sem_wait(&s->has_begun);
    ck_assert_int_eq(pthread_create(&deleter, NULL, delete_scene, s), 0);
    for (int i = 0; i < 100; i++) {
        sched_yield();
        ck_assert_int_eq(change_wind(s), SPX_OK);
    }
    sem_post(&s->may_end);
    pthread_join(editor, NULL);
    pthread_join(deleter, NULL);
}

TEST(the_wind_changes_while_a_deletion_waits_for_an_edit) {
    stage s = {.if_revision = -1};
    blow_during_deletion(&s);
    ck_assert_int_eq(s.deleted, SPX_OK);
    ck_assert_int_eq(change_wind(&s), SPX_ERR_NOT_FOUND);
    fixture_close(&s.fixture);
}

TEST(a_refused_deletion_leaves_the_scene_to_be_used_and_deleted) {
    stage s = {.if_revision = 99};
    blow_during_deletion(&s);
    ck_assert_int_eq(s.deleted, SPX_ERR_REVISION_MISMATCH);
    ck_assert_int_eq(change_wind(&s), SPX_OK);
    s.if_revision = -1;
    delete_scene(&s);
    ck_assert_int_eq(s.deleted, SPX_OK);
    fixture_close(&s.fixture);
}

TEST(a_put_that_finds_the_scene_leaves_the_intent_of_a_deletion_under_way) {
    service_fixture r;
    fixture_open(&r, 10, 0);
    spx_library_db *library_db = spx_service_context(r.service)->library_db;
    spx_problem problem = {0};
    spx_buffer reply = {0};
    const spx_receipt deletion = {"s", "s delete", .reply = &reply};
    const spx_receipt put = {"s", "s put", .reply = &reply};
    ck_assert_int_eq(spx_receipt_intend(library_db, "s", &deletion, &problem), SPX_OK);
    spx_receipt_conclude(library_db, &put, true);

    ck_assert_int_eq(spx_library_db_lock(library_db, &problem), SPX_OK);
    ck_assert(spx_intents_has(library_db->db, "s", deletion.key, &problem));
    spx_library_db_unlock(library_db);
    ck_assert_int_eq(spx_receipt_hold(library_db, &put, &problem), SPX_OK);
    ck_assert_str_eq(spx_buffer_text(&reply), "{}");
    spx_buffer_free(&reply);
    fixture_close(&r);
}
