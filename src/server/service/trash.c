#include "server/service/trash.h"

#include <string.h>

#include "core/base/limits.h"
#include "server/service/log.h"

void spx_trash_init(spx_trash *trash, const spx_folder *folder, const spx_clock *clock) {
    *trash = (spx_trash){folder, clock, .is_settled = false};
    uv_mutex_init(&trash->lock);
}

void spx_trash_free(spx_trash *trash) {
    uv_mutex_destroy(&trash->lock);
}

/* ---- With the lock held ---- */

static spx_err settle(spx_trash *trash, spx_problem *problem) {
    trash->is_settled = trash->is_settled || !spx_trash_settle(trash->folder, problem);
    return problem->code;
}

static int64_t now_ms(const spx_trash *trash) {
    return (int64_t)(spx_clock_now(*trash->clock) * 1000);
}

static spx_err list(spx_trash *trash, spx_trash_list *out, spx_problem *problem) {
    settle(trash, &(spx_problem){0}); /* a scene that is moving can still be listed */
    SPX_TRY(spx_trash_list_all(trash->folder, out, problem));
    int64_t oldest_ms = now_ms(trash) - SPX_LIMIT(TRASH_S) * INT64_C(1000);
    for (; out->count && out->items[out->count - 1].deleted_ms < oldest_ms; out->count--) {
        spx_trashed scene = out->items[out->count - 1];
        if (trash->is_settled && !spx_trash_delete(trash->folder, scene, &(spx_problem){0})) {
            spx_log_line(SPX_LOG_INFO, "change", "%s expired from the trash", scene.name.text);
        }
    }
    return SPX_OK;
}

static spx_err find(spx_trash *trash, const char *uid, spx_trashed *out, spx_problem *problem) {
    spx_trash_list all = {0};
    bool is_found = false;
    list(trash, &all, problem);
    for (size_t i = 0; i < all.count && !is_found; i++) {
        *out = all.items[i];
        is_found = strcmp(out->uid.text, uid) == 0;
    }
    spx_free(all.items);
    return is_found ? problem->code
                    : SPX_FAIL(problem, NOT_FOUND,
                               "The trash has no scene with the uid '%.64s'. GET /v1/trash lists "
                               "those that it has.",
                               uid);
}

static spx_err take(spx_trash *trash, const char *uid, const char *name, spx_problem *problem) {
    spx_trashed scene;
    SPX_TRY(settle(trash, problem));
    SPX_TRY(find(trash, uid, &scene, problem));
    if (!name) {
        SPX_TRY(spx_trash_delete(trash->folder, scene, problem));
        spx_log_line(SPX_LOG_INFO, "change", "%s deleted from the trash", scene.name.text);
    } else if (spx_trash_restore(trash->folder, scene, name, problem)) {
        trash->is_settled = false;
    } else {
        spx_log_line(SPX_LOG_INFO, "change", "%s restored from the trash", name);
    }
    return problem->code;
}

/* ---- Taking the lock ---- */

spx_err spx_trash_make_way(spx_trash *trash, spx_problem *problem) {
    uv_mutex_lock(&trash->lock);
    spx_err err = settle(trash, problem);
    uv_mutex_unlock(&trash->lock);
    return err;
}

spx_err spx_trash_contents(spx_trash *trash, spx_trash_list *out, spx_problem *problem) {
    uv_mutex_lock(&trash->lock);
    spx_err err = list(trash, out, problem);
    uv_mutex_unlock(&trash->lock);
    return err;
}

spx_err spx_trash_find(spx_trash *trash, const char *uid, spx_trashed *out, spx_problem *problem) {
    uv_mutex_lock(&trash->lock);
    find(trash, uid, out, problem);
    uv_mutex_unlock(&trash->lock);
    return problem->code;
}

spx_err spx_trash_add(spx_trash *trash, const char *name, spx_hex uid, spx_problem *problem) {
    bool is_settled;
    uv_mutex_lock(&trash->lock);
    spx_trashed scene = {uid, now_ms(trash), .name = spx_name_of(name)};
    spx_err err = spx_trash_put(trash->folder, scene, &is_settled, problem);
    trash->is_settled &= is_settled;
    uv_mutex_unlock(&trash->lock);
    return err;
}

spx_err spx_trash_take(spx_trash *trash, const char *uid, const char *name, spx_problem *problem) {
    uv_mutex_lock(&trash->lock);
    take(trash, uid, name, problem);
    uv_mutex_unlock(&trash->lock);
    return problem->code;
}
