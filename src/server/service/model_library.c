#include "server/service/model_library.h"

#include <string.h>

#include "assets/models/model_check.h"
#include "assets/standins/standin_model.h"
#include "core/base/limits.h"
#include "core/world/cache.h"
#include "platform/libuv.h"
#include "platform/threads.h"
#include "server/service/log.h"
#include "server/service/model_notes.h"

enum { CACHE_BYTES = 4 * SPX_MAX_MODEL_BYTES };

struct spx_models {
    spx_library_db *library_db;
    spx_cache *cache;

    /* Taken within the lock on the file, so that the two agree for whoever holds that. */
    uv_mutex_t lock;
    SPX_ARRAY(spx_model_row) rows; /* by name */
    uint64_t hash;
};

/* The place of the first row whose name is not before this one. */
static size_t place_of(const spx_models *models, const char *name) {
    size_t low = 0;
    for (size_t high = models->rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(models->rows.items[middle].name.text, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_named(const spx_models *models, size_t place, const char *name) {
    return place < models->rows.count && strcmp(models->rows.items[place].name.text, name) == 0;
}

static bool look_up(spx_models *models, const char *name, bool is_after, spx_model_row *out) {
    uv_mutex_lock(&models->lock);
    size_t place = place_of(models, name);
    bool is_there = is_named(models, place, name);
    if (is_after) {
        place += is_there;
        is_there = place < models->rows.count;
    }
    *out = is_there ? models->rows.items[place] : (spx_model_row){0};
    uv_mutex_unlock(&models->lock);
    return is_there;
}

bool spx_models_find(spx_models *models, const char *name, spx_model_row *out) {
    return look_up(models, name, false, out);
}

bool spx_models_after(spx_models *models, const char *name, spx_model_row *out) {
    return look_up(models, name, true, out);
}

static uint64_t hash_of(const spx_model_row *row) {
    spx_color_choice colors = row->info.colors;
    return spx_hash_text(spx_hash_at(row->info.hash, (int32_t)colors.wind, (int32_t)colors.paint),
                         row->name.text);
}

uint64_t spx_models_hash(spx_models *models) {
    uv_mutex_lock(&models->lock);
    uint64_t hash = models->hash;
    uv_mutex_unlock(&models->lock);
    return hash;
}

static spx_digest key_of(const spx_model_row *row) {
    return (spx_digest){hash_of(row), row->info.hash};
}

/* False if the bytes have to be read from the library database. */
static bool get_cached(spx_models *models, const char *name, spx_model_row *out_row,
                       const spx_bytes **out_bytes) {
    bool is_there = spx_models_find(models, name, out_row);
    *out_bytes = is_there ? spx_cache_get(models->cache, key_of(out_row)) : NULL;
    return !is_there || *out_bytes;
}

spx_err spx_models_get(spx_models *models, const char *name, spx_model_row *out_row,
                       const spx_bytes **out_bytes, spx_problem *problem) {
    *out_bytes = NULL;
    SPX_TRY(spx_library_db_check(models->library_db, problem));
    if (get_cached(models, name, out_row, out_bytes)) {
        return SPX_OK;
    }
    SPX_TRY(spx_library_db_lock(models->library_db, problem));
    if (!get_cached(models, name, out_row, out_bytes) &&
        !spx_versions_body(models->library_db->db, out_row->info.hash, out_bytes, problem)) {
        spx_cache_put(models->cache, key_of(out_row), *out_bytes, out_row->size_bytes);
    }
    spx_library_db_unlock(models->library_db);
    return problem->code;
}

static bool find_model(void *user, const char *name, spx_model_info *out) {
    spx_model_row row;
    bool is_there = spx_models_find(user, name, &row);
    *out = row.info;
    return is_there;
}

static spx_err get_model(void *user, const char *name, const spx_bytes **out,
                         spx_model_info *out_info, spx_problem *problem) {
    spx_model_row row;
    SPX_TRY(spx_models_get(user, name, &row, out, problem));
    *out_info = row.info;
    return SPX_OK;
}

spx_model_finder spx_models_finder(spx_models *models) {
    return (spx_model_finder){models, find_model, get_model, spx_standin_summarise, models->cache};
}

/* The caller has reserved room for one more row. */
static void set_row(spx_models *models, const spx_model_row *row, bool is_kept) {
    uv_mutex_lock(&models->lock);
    size_t place = place_of(models, row->name.text);
    spx_model_row *at = &models->rows.items[place];
    if (is_named(models, place, row->name.text)) {
        models->hash ^= hash_of(at);
        memmove(at, at + 1, (--models->rows.count - place) * sizeof *at);
    }
    if (is_kept) {
        models->hash ^= hash_of(row);
        memmove(at + 1, at, (models->rows.count++ - place) * sizeof *at);
        *at = *row;
    }
    uv_mutex_unlock(&models->lock);
}

typedef struct noting {
    spx_model_info *info;
    spx_problem *problem;
} noting;

static void take_notes(void *user, const spx_version *version) {
    const noting *n = user;
    spx_model_notes_read(version->notes, n->info, n->problem);
}

spx_err spx_models_version(spx_models *models, const char *name, int64_t number,
                           spx_model_info *out_info, const spx_bytes **out, spx_problem *problem) {
    *out_info = (spx_model_info){0};
    SPX_TRY(spx_library_db_lock(models->library_db, problem));
    spx_db *db = models->library_db->db;
    if (!spx_versions_find(db, SPX_MODEL_VERSIONS, name, number, &out_info->hash, problem) &&
        !spx_versions_visit(db, SPX_MODEL_VERSIONS, name, number, 1, take_notes,
                            &(noting){out_info, problem}, problem)) {
        spx_versions_body(db, out_info->hash, out, problem);
    }
    spx_library_db_unlock(models->library_db);
    return problem->code;
}

static void add_version(spx_db *db, const spx_save *save, const spx_model_row *row, uint64_t parent,
                        const void *data, spx_problem *problem) {
    spx_buffer notes = {0};
    spx_model_notes_write(&row->info, &notes);
    if (notes.failed) {
        spx_no_memory(problem);
    }
    spx_version version = {SPX_MODEL_VERSIONS, save->name,      0,
                           row->info.hash,     row->size_bytes, "stored",
                           save->author,       save->time_s,    spx_buffer_text(&notes)};
    spx_versions_add(db, &version, parent, data, problem);
    spx_buffer_free(&notes);
}

/* With the library database locked. */
static spx_err store(spx_models *models, const spx_save *save, const spx_model_row *row,
                     const void *data, spx_problem *problem) {
    spx_db *db = models->library_db->db;
    spx_model_row old;
    bool exists = spx_models_find(models, save->name, &old);
    SPX_TRY(spx_precondition_check(save->precondition, exists, spx_hash_hex(old.info.hash).text,
                                   problem));
    if (save->is_dry_run) {
        return SPX_OK;
    }
    uv_mutex_lock(&models->lock);
    bool has_room = SPX_RESERVE(&models->rows, 1);
    uv_mutex_unlock(&models->lock);
    SPX_TRY(has_room ? spx_db_begin(db, problem) : spx_no_memory(problem));
    if (!data || hash_of(row) != hash_of(&old)) {
        spx_versions_retire_model(db, save->name, save->time_s, problem);
        if (data) {
            add_version(db, save, row, old.info.hash, data, problem);
        }
        spx_versions_trim_models(db, (size_t)SPX_LIMIT(MODEL_HISTORY_BYTES), problem);
    }
    SPX_TRY(spx_receipt_commit(models->library_db, save->receipt, problem));
    set_row(models, row, data != NULL);
    spx_log_line(SPX_LOG_INFO, "model", "'%s' %s", save->name, data ? "stored" : "deleted");
    return SPX_OK;
}

spx_err spx_models_put(spx_models *models, const spx_save *save, const spx_model_row *row,
                       const void *data, spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(models->library_db, problem));
    spx_err err = store(models, save, row, data, problem);
    spx_library_db_unlock(models->library_db);
    return err;
}

typedef struct loading {
    spx_models *models;
    spx_problem *problem;
} loading;

static void load_row(void *user, const spx_version *version) {
    const loading *l = user;
    spx_model_row row = {spx_name_of(version->name), {.hash = version->hash}, version->size_bytes};
    if (!spx_model_notes_read(version->notes, &row.info, l->problem) &&
        !SPX_PUSH(&l->models->rows, row)) {
        spx_no_memory(l->problem);
    }
}

/* On a full disk they are not kept, and the next start works them out again. */
static void keep_notes(spx_library_db *library_db, const spx_model_row *row) {
    spx_problem unkept = {0};
    spx_buffer notes = {0};
    spx_model_notes_write(&row->info, &notes);
    if (!notes.failed && !spx_db_begin(library_db->db, &unkept)) {
        spx_versions_set_notes(library_db->db, row->name.text, spx_buffer_text(&notes), &unkept);
        spx_receipt_commit(library_db, NULL, &unkept);
    }
    spx_buffer_free(&notes);
}

/* With the library database locked. A model that can no longer be drawn keeps its bytes and its
 * zeroed summary, so that its species have stand-ins. */
static spx_err summarise(spx_library_db *library_db, spx_model_row *row, spx_problem *problem) {
    const spx_bytes *glb;
    spx_problem fault = {0};
    spx_model_report report;
    spx_model_options options = spx_model_defaults();
    options.colors = row->info.colors;
    if (!spx_versions_body(library_db->db, row->info.hash, &glb, problem) &&
        !spx_model_check(glb->data, glb->size, &options, &report, &fault)) {
        row->info.summary = report.summary;
        keep_notes(library_db, row);
    } else if (fault.code == SPX_ERR_NO_MEMORY) {
        spx_no_memory(problem);
    } else if (fault.code) {
        spx_log_line(SPX_LOG_WARN, "model", "'%s' cannot be drawn: %s", row->name.text,
                     fault.detail);
    }
    spx_release(glb);
    return problem->code;
}

spx_err spx_models_open(spx_library_db *library_db, spx_models **out, spx_problem *problem) {
    spx_models *models = spx_alloc(1, sizeof *models);
    if (!models) {
        return spx_no_memory(problem);
    }
    uv_mutex_init(&models->lock);
    models->library_db = library_db;
    models->cache = spx_cache_new(CACHE_BYTES, &spx_system_locking);
    if (!spx_library_db_lock(library_db, problem)) {
        spx_versions_visit_models(library_db->db, load_row, &(loading){models, problem}, problem);
        for (size_t i = 0; i < models->rows.count && !problem->code; i++) {
            if (!models->rows.items[i].info.summary.level_count) {
                summarise(library_db, &models->rows.items[i], problem);
            }
        }
        spx_library_db_unlock(library_db);
    }
    spx_err err = spx_library_db_tolerate_damage(library_db, problem);
    if (err || !models->cache) {
        spx_models_close(models);
        return err ? err : spx_no_memory(problem);
    }
    for (size_t i = 0; i < models->rows.count; i++) {
        models->hash ^= hash_of(&models->rows.items[i]);
    }
    *out = models;
    return SPX_OK;
}

void spx_models_close(spx_models *models) {
    if (models) {
        spx_cache_free(models->cache);
        spx_free(models->rows.items);
        uv_mutex_destroy(&models->lock);
        spx_free(models);
    }
}
