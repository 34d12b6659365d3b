/* A scene's deletion waits for the edit in hand. Nothing else may wait for the deletion. */
#include <sched.h>
#include <semaphore.h>

#include "server/service/wind_request.h"
#include "server/store/intents.h"
#include "service_fixture.h"

typedef struct stage {
    rig rig;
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
    spx_order order = rig_order("");
    order.edit = dawdle;
    order.user = user;
    rig_submit(&((stage *)user)->rig, order);
    return NULL;
}

static void *delete_scene(void *user) {
    stage *s = user;
    s->deleted = spx_service_delete(
        s->rig.service, "s", &(spx_order){.if_revision = s->if_revision}, false, &(spx_problem){0});
    return NULL;
}

static spx_err blow(const stage *s) {
    spx_problem problem = {0};
    spx_level *level;
    SPX_TRY(spx_service_level(s->rig.service, "s", &level, &problem));
    spx_wind_order order = {SPX_PUT_ROOM, "match", {.problem = &problem}, .terms = rig_order("")};
    spx_wind_outcome outcome;
    spx_wind_submit(level, &order, &outcome, &problem);
    spx_buffer_free(&outcome.reply);
    spx_release(level);
    return problem.code;
}

/* Nothing shows when the deletion has begun to wait, so the wind is tried many times. */
static void blow_during_deletion(stage *s) {
    pthread_t editor, deleter;
    rig_open(&s->rig, 10, 0);
    sem_init(&s->has_begun, 0, 0);
    sem_init(&s->may_end, 0, 0);
    ck_assert_int_eq(pthread_create(&editor, NULL, edit_slowly, s), 0);
    sem_wait(&s->has_begun);
    ck_assert_int_eq(pthread_create(&deleter, NULL, delete_scene, s), 0);
    for (int i = 0; i < 100; i++) {
        sched_yield();
        ck_assert_int_eq(blow(s), SPX_OK);
    }
    sem_post(&s->may_end);
    pthread_join(editor, NULL);
    pthread_join(deleter, NULL);
}

TEST(the_wind_changes_while_a_deletion_waits_for_an_edit) {
    stage s = {.if_revision = -1};
    blow_during_deletion(&s);
    ck_assert_int_eq(s.deleted, SPX_OK);
    ck_assert_int_eq(blow(&s), SPX_ERR_NOT_FOUND);
    rig_close(&s.rig);
}

TEST(a_refused_deletion_leaves_the_scene_to_be_used_and_deleted) {
    stage s = {.if_revision = 99};
    blow_during_deletion(&s);
    ck_assert_int_eq(s.deleted, SPX_ERR_REVISION_MISMATCH);
    ck_assert_int_eq(blow(&s), SPX_OK);
    s.if_revision = -1;
    delete_scene(&s);
    ck_assert_int_eq(s.deleted, SPX_OK);
    rig_close(&s.rig);
}

TEST(a_put_that_finds_the_scene_leaves_the_intent_of_a_deletion_under_way) {
    rig r;
    rig_open(&r, 10, 0);
    spx_shelf *shelf = spx_service_commons(r.service)->shelf;
    spx_problem problem = {0};
    spx_buffer reply = {0};
    const spx_receipt deletion = {"s", "s delete", .reply = &reply};
    const spx_receipt put = {"s", "s put", .reply = &reply};
    ck_assert_int_eq(spx_receipt_intend(shelf, "s", &deletion, &problem), SPX_OK);
    spx_receipt_conclude(shelf, &put, true);

    ck_assert_int_eq(spx_shelf_lock(shelf, &problem), SPX_OK);
    ck_assert(spx_intents_has(shelf->db, "s", deletion.key, &problem));
    spx_shelf_unlock(shelf);
    ck_assert_int_eq(spx_receipt_hold(shelf, &put, &problem), SPX_OK);
    ck_assert_str_eq(spx_buffer_text(&reply), "{}");
    spx_buffer_free(&reply);
    rig_close(&r);
}
