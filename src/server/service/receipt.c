#include "server/service/receipt.h"

#include "server/service/log.h"
#include "server/store/intents.h"
#include "server/store/replies.h"

/* Never empty, which would read as no reply. */
static const char *reply_of(const spx_receipt *receipt, spx_problem *problem) {
    if (receipt->reply->failed) {
        spx_no_memory(problem);
    }
    return receipt->reply->size ? spx_buffer_text(receipt->reply) : "{}";
}

spx_err spx_receipt_commit(spx_shelf *shelf, const spx_receipt *receipt, spx_problem *problem) {
    if (receipt) {
        spx_replies_keep(shelf->db, receipt->key, receipt->request, receipt->time_s,
                         reply_of(receipt, problem), problem);
    }
    return spx_db_commit(shelf->db, problem);
}

/* Unless the act is known to be on the disk, the folder is synced first: a rename whose sync failed
 * may not have been undone. */
static void begin_settling(spx_shelf *shelf, const char *scene, bool is_synced,
                           spx_problem *problem) {
    if (!is_synced && !spx_file_sync(spx_folder_scenes(shelf->folder).text)) {
        spx_file_refuse("store the scene", scene, problem);
    }
    spx_db_begin(shelf->db, problem);
    spx_intents_settle(shelf->db, scene, spx_folder_has_scene(shelf->folder, scene), problem);
}

/* What a crash or a fault has left. */
static spx_err settle_leftover(spx_shelf *shelf, const char *scene, spx_problem *problem) {
    if (spx_intents_has(shelf->db, scene, NULL, problem)) {
        begin_settling(shelf, scene, false, problem);
        spx_db_commit(shelf->db, problem);
    }
    return problem->code;
}

spx_err spx_receipt_hold(spx_shelf *shelf, const spx_receipt *receipt, spx_problem *problem) {
    SPX_TRY(spx_shelf_lock(shelf, problem));
    /* Held first, so that an intent with this key is known not to be under way. */
    if (!spx_keys_hold(&shelf->running_keys, receipt->key, problem) &&
        (settle_leftover(shelf, spx_intents_scene(shelf->db, receipt->key, problem).text,
                         problem) ||
         spx_replies_find(shelf->db, receipt->key, receipt->request, receipt->time_s,
                          receipt->reply, problem) ||
         receipt->reply->size)) {
        spx_keys_drop(&shelf->running_keys, receipt->key);
    }
    spx_shelf_unlock(shelf);
    return problem->code;
}

void spx_receipt_drop(spx_shelf *shelf, const spx_receipt *receipt) {
    pthread_mutex_lock(&shelf->lock);
    spx_keys_drop(&shelf->running_keys, receipt->key);
    pthread_mutex_unlock(&shelf->lock);
}

static void add_intent(spx_shelf *shelf, const spx_receipt *receipt, spx_problem *problem) {
    bool makes = !spx_folder_has_scene(shelf->folder, receipt->scene);
    spx_intent intent = {receipt->scene,   makes,           receipt->key,
                         receipt->request, receipt->time_s, reply_of(receipt, problem)};
    spx_db_begin(shelf->db, problem);
    spx_intents_add(shelf->db, &intent, problem);
    /* Deleting a scene is how room is made. Its receipt then has to wait until afterwards. */
    if (spx_db_commit(shelf->db, problem) == SPX_ERR_DISK_FULL && !makes) {
        *problem = (spx_problem){0};
    }
}

spx_err spx_receipt_intend(spx_shelf *shelf, const char *scene, const spx_receipt *receipt,
                           spx_problem *problem) {
    if (!spx_shelf_lock(shelf, problem)) {
        if (!settle_leftover(shelf, scene, problem) && receipt) {
            add_intent(shelf, receipt, problem);
        }
        spx_shelf_unlock(shelf);
    }
    if (!receipt && problem->code == SPX_ERR_DAMAGED) { /* its intents are lost with it */
        *problem = (spx_problem){0};
    }
    return problem->code;
}

void spx_receipt_conclude(spx_shelf *shelf, const spx_receipt *receipt, bool was_done) {
    spx_problem problem = {0};
    if (!receipt || spx_shelf_lock(shelf, &problem)) {
        return;
    }
    /* A PUT that found its scene there has no intent, and a DELETE's may be under way. */
    if (spx_intents_has(shelf->db, receipt->scene, receipt->key, &problem)) {
        begin_settling(shelf, receipt->scene, was_done, &problem);
    } else {
        spx_db_begin(shelf->db, &problem);
    }
    if (spx_receipt_commit(shelf, was_done ? receipt : NULL, &problem)) {
        spx_log_line(SPX_LOG_WARN, "storage", "an Idempotency-Key was not settled: %s",
                     problem.detail);
    }
    spx_shelf_unlock(shelf);
}
