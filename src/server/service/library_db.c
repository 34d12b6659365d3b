#include "server/service/library_db.h"

#include "server/service/log.h"
#include "server/store/library_file.h"

spx_err spx_library_db_open(const spx_folder *folder, spx_library_db **out, spx_problem *problem) {
    spx_library_db *library_db = *out = spx_alloc(1, sizeof *library_db);
    if (!library_db) {
        return spx_no_memory(problem);
    }
    library_db->folder = folder;
    uv_mutex_init(&library_db->lock);
    spx_library_file_open(spx_folder_library(folder).text, &library_db->db, problem);
    const spx_loss *loss;
    if (library_db->db && !spx_db_loss(library_db->db, &loss, problem)) {
        if (spx_loss_warning(loss)) {
            spx_log_line(SPX_LOG_ERROR, "storage", "%s", loss->warning);
        }
        spx_release(loss);
    }
    return spx_library_db_tolerate_damage(library_db, problem);
}

void spx_library_db_close(spx_library_db *library_db) {
    if (library_db) {
        spx_db_close(library_db->db);
        spx_free(library_db->running_keys.items);
        uv_mutex_destroy(&library_db->lock);
        spx_free(library_db);
    }
}

spx_err spx_library_db_tolerate_damage(spx_library_db *library_db, spx_problem *problem) {
    if (problem->code != SPX_ERR_DAMAGED) {
        return problem->code;
    }
    if (!library_db->fault.code) {
        library_db->fault = *problem;
        spx_log_line(SPX_LOG_ERROR, "storage", "%s Scenes are served without it.", problem->detail);
    }
    *problem = (spx_problem){0};
    return SPX_OK;
}

spx_err spx_library_db_check(const spx_library_db *library_db, spx_problem *problem) {
    if (library_db->fault.code) {
        spx_problem_set(problem, library_db->fault.code, "%s", library_db->fault.detail);
    }
    return library_db->fault.code;
}

spx_err spx_library_db_lock(spx_library_db *library_db, spx_problem *problem) {
    SPX_TRY(spx_library_db_check(library_db, problem));
    uv_mutex_lock(&library_db->lock);
    return SPX_OK;
}

void spx_library_db_unlock(spx_library_db *library_db) {
    uv_mutex_unlock(&library_db->lock);
}

void spx_library_db_flush_idle_log(spx_library_db *library_db) {
    if (!spx_library_db_lock(library_db, &(spx_problem){0})) {
        spx_db_flush_idle_log(library_db->db);
        spx_library_db_unlock(library_db);
    }
}

spx_err spx_library_db_get(spx_library_db *library_db, const char *name, spx_buffer *out,
                           spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(library_db, problem));
    spx_err err = spx_db_get(library_db->db, name, out, problem);
    spx_library_db_unlock(library_db);
    return err;
}

spx_err spx_library_db_set(spx_library_db *library_db, const char *name, const char *text,
                           spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(library_db, problem));
    spx_db_begin(library_db->db, problem);
    spx_db_set(library_db->db, name, text, problem);
    spx_err err = spx_db_commit(library_db->db, problem);
    spx_library_db_unlock(library_db);
    return err;
}

spx_err spx_library_db_visit_versions(spx_library_db *library_db, const char *kind,
                                      const char *name, int64_t newest, size_t most,
                                      spx_version_visitor visit, void *user, spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(library_db, problem));
    spx_err err =
        spx_versions_visit(library_db->db, kind, name, newest, most, visit, user, problem);
    spx_library_db_unlock(library_db);
    return err;
}
