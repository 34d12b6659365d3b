#include "server/service/library_db.h"

#include "server/service/log.h"
#include "server/store/library_file.h"

spx_err spx_shelf_open(const spx_folder *folder, spx_shelf **out, spx_problem *problem) {
    spx_shelf *shelf = *out = spx_alloc(1, sizeof *shelf);
    if (!shelf) {
        return spx_no_memory(problem);
    }
    shelf->folder = folder;
    pthread_mutex_init(&shelf->lock, NULL);
    spx_library_file_open(spx_folder_library(folder).text, &shelf->db, problem);
    const spx_loss *loss;
    if (shelf->db && !spx_db_loss(shelf->db, &loss, problem)) {
        if (spx_loss_warning(loss)) {
            spx_log_line(SPX_LOG_ERROR, "storage", "%s", loss->warning);
        }
        spx_release(loss);
    }
    return spx_shelf_bear(shelf, problem);
}

void spx_shelf_close(spx_shelf *shelf) {
    if (shelf) {
        spx_db_close(shelf->db);
        spx_free(shelf->running_keys.items);
        pthread_mutex_destroy(&shelf->lock);
        spx_free(shelf);
    }
}

spx_err spx_shelf_bear(spx_shelf *shelf, spx_problem *problem) {
    if (problem->code != SPX_ERR_DAMAGED) {
        return problem->code;
    }
    if (!shelf->fault.code) {
        shelf->fault = *problem;
        spx_log_line(SPX_LOG_ERROR, "storage", "%s Scenes are served without it.", problem->detail);
    }
    *problem = (spx_problem){0};
    return SPX_OK;
}

spx_err spx_shelf_check(const spx_shelf *shelf, spx_problem *problem) {
    if (shelf->fault.code) {
        spx_problem_set(problem, shelf->fault.code, "%s", shelf->fault.detail);
    }
    return shelf->fault.code;
}

spx_err spx_shelf_lock(spx_shelf *shelf, spx_problem *problem) {
    SPX_TRY(spx_shelf_check(shelf, problem));
    pthread_mutex_lock(&shelf->lock);
    return SPX_OK;
}

void spx_shelf_unlock(spx_shelf *shelf) {
    pthread_mutex_unlock(&shelf->lock);
}

void spx_shelf_flush_idle_log(spx_shelf *shelf) {
    if (!spx_shelf_lock(shelf, &(spx_problem){0})) {
        spx_db_flush_idle_log(shelf->db);
        spx_shelf_unlock(shelf);
    }
}

spx_err spx_shelf_get(spx_shelf *shelf, const char *name, spx_buffer *out, spx_problem *problem) {
    SPX_TRY(spx_shelf_lock(shelf, problem));
    spx_err err = spx_db_get(shelf->db, name, out, problem);
    spx_shelf_unlock(shelf);
    return err;
}

spx_err spx_shelf_set(spx_shelf *shelf, const char *name, const char *text, spx_problem *problem) {
    SPX_TRY(spx_shelf_lock(shelf, problem));
    spx_db_begin(shelf->db, problem);
    spx_db_set(shelf->db, name, text, problem);
    spx_err err = spx_db_commit(shelf->db, problem);
    spx_shelf_unlock(shelf);
    return err;
}

spx_err spx_shelf_visit_versions(spx_shelf *shelf, const char *kind, const char *name,
                                 int64_t newest, size_t most, spx_version_visitor visit, void *user,
                                 spx_problem *problem) {
    SPX_TRY(spx_shelf_lock(shelf, problem));
    spx_err err = spx_versions_visit(shelf->db, kind, name, newest, most, visit, user, problem);
    spx_shelf_unlock(shelf);
    return err;
}
