#include "server/service/library_receipt.h"

#include "platform/files.h"
#include "server/service/log.h"
#include "server/store/replies.h"
#include "server/store/retry_intents.h"

/* Never empty, which would read as no reply. */
static const char *reply_of(const spx_receipt *receipt, spx_problem *problem) {
    if (receipt->reply->failed) {
        spx_no_memory(problem);
    }
    return receipt->reply->size ? spx_buffer_text(receipt->reply) : "{}";
}

spx_err spx_receipt_commit(spx_library_db *library_db, const spx_receipt *receipt,
                           spx_problem *problem) {
    if (receipt) {
        spx_replies_keep(library_db->db, receipt->key, receipt->request, receipt->time_s,
                         reply_of(receipt, problem), problem);
    }
    return spx_db_commit(library_db->db, problem);
}

/* Unless the act is known to be on the disk, the folder is synced first: a rename whose sync failed
 * may not have been undone. */
static void begin_settling(spx_library_db *library_db, const char *scene, bool is_synced,
                           spx_problem *problem) {
    if (!is_synced && !spx_fs_sync_path(spx_folder_scenes(library_db->folder).text)) {
        spx_file_refuse("store the scene", scene, problem);
    }
    spx_db_begin(library_db->db, problem);
    spx_intents_settle(library_db->db, scene, spx_folder_has_scene(library_db->folder, scene),
                       problem);
}

/* What a crash or a fault has left. */
static spx_err settle_leftover(spx_library_db *library_db, const char *scene,
                               spx_problem *problem) {
    if (spx_intents_has(library_db->db, scene, NULL, problem)) {
        begin_settling(library_db, scene, false, problem);
        spx_db_commit(library_db->db, problem);
    }
    return problem->code;
}

spx_err spx_receipt_hold(spx_library_db *library_db, const spx_receipt *receipt,
                         spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(library_db, problem));
    /* Held first, so that an intent with this key is known not to be under way. */
    if (!spx_keys_hold(&library_db->running_keys, receipt->key, problem) &&
        (settle_leftover(library_db, spx_intents_scene(library_db->db, receipt->key, problem).text,
                         problem) ||
         spx_replies_find(library_db->db, receipt->key, receipt->request, receipt->time_s,
                          receipt->reply, problem) ||
         receipt->reply->size)) {
        spx_keys_drop(&library_db->running_keys, receipt->key);
    }
    spx_library_db_unlock(library_db);
    return problem->code;
}

void spx_receipt_drop(spx_library_db *library_db, const spx_receipt *receipt) {
    uv_mutex_lock(&library_db->lock);
    spx_keys_drop(&library_db->running_keys, receipt->key);
    uv_mutex_unlock(&library_db->lock);
}

static void add_intent(spx_library_db *library_db, const spx_receipt *receipt,
                       spx_problem *problem) {
    bool makes = !spx_folder_has_scene(library_db->folder, receipt->scene);
    spx_intent intent = {receipt->scene,   makes,           receipt->key,
                         receipt->request, receipt->time_s, reply_of(receipt, problem)};
    spx_db_begin(library_db->db, problem);
    spx_intents_add(library_db->db, &intent, problem);
    /* Deleting a scene is how room is made. Its receipt then has to wait until afterwards. */
    if (spx_db_commit(library_db->db, problem) == SPX_ERR_DISK_FULL && !makes) {
        *problem = (spx_problem){0};
    }
}

spx_err spx_receipt_intend(spx_library_db *library_db, const char *scene,
                           const spx_receipt *receipt, spx_problem *problem) {
    if (!spx_library_db_lock(library_db, problem)) {
        if (!settle_leftover(library_db, scene, problem) && receipt) {
            add_intent(library_db, receipt, problem);
        }
        spx_library_db_unlock(library_db);
    }
    if (!receipt && problem->code == SPX_ERR_DAMAGED) { /* its intents are lost with it */
        *problem = (spx_problem){0};
    }
    return problem->code;
}

void spx_receipt_conclude(spx_library_db *library_db, const spx_receipt *receipt, bool was_done) {
    spx_problem problem = {0};
    if (!receipt || spx_library_db_lock(library_db, &problem)) {
        return;
    }
    /* A PUT that found its scene there has no intent, and a DELETE's may be under way. */
    if (spx_intents_has(library_db->db, receipt->scene, receipt->key, &problem)) {
        begin_settling(library_db, receipt->scene, was_done, &problem);
    } else {
        spx_db_begin(library_db->db, &problem);
    }
    if (spx_receipt_commit(library_db, was_done ? receipt : NULL, &problem)) {
        spx_log_line(SPX_LOG_WARN, "storage", "an Idempotency-Key was not settled: %s",
                     problem.detail);
    }
    spx_library_db_unlock(library_db);
}
