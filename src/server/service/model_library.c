#include "server/service/model_library.h"

#include <string.h>
#include <uv.h>

#include "core/base/limits.h"
#include "core/world/cache.h"
#include "platform/threads.h"
#include "server/service/log.h"

enum { CACHE_BYTES = 2 * SPX_MAX_MODEL_BYTES };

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
    return spx_hash_text(row->hash, row->name.text);
}

uint64_t spx_models_hash(spx_models *models) {
    uv_mutex_lock(&models->lock);
    uint64_t hash = models->hash;
    uv_mutex_unlock(&models->lock);
    return hash;
}

static spx_digest key_of(const spx_model_row *row) {
    return (spx_digest){hash_of(row), row->hash};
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
        !spx_versions_body(models->library_db->db, out_row->hash, out_bytes, problem)) {
        spx_cache_put(models->cache, key_of(out_row), *out_bytes, out_row->size_bytes);
    }
    spx_library_db_unlock(models->library_db);
    return problem->code;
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

spx_err spx_models_version(spx_models *models, const char *name, int64_t number, uint64_t *out_hash,
                           const spx_bytes **out, spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(models->library_db, problem));
    if (!spx_versions_find(models->library_db->db, SPX_MODEL_VERSIONS, name, number, out_hash,
                           problem)) {
        spx_versions_body(models->library_db->db, *out_hash, out, problem);
    }
    spx_library_db_unlock(models->library_db);
    return problem->code;
}

/* With the library database locked. */
static spx_err store(spx_models *models, const spx_save *save, const spx_model_row *row,
                     const void *data, spx_problem *problem) {
    spx_db *db = models->library_db->db;
    spx_model_row old;
    bool exists = spx_models_find(models, save->name, &old);
    SPX_TRY(
        spx_precondition_check(save->precondition, exists, spx_hash_hex(old.hash).text, problem));
    if (save->is_dry_run) {
        return SPX_OK;
    }
    uv_mutex_lock(&models->lock);
    bool has_room = SPX_RESERVE(&models->rows, 1);
    uv_mutex_unlock(&models->lock);
    SPX_TRY(has_room ? spx_db_begin(db, problem) : spx_no_memory(problem));
    if (!data || row->hash != old.hash) {
        spx_version version = {SPX_MODEL_VERSIONS, save->name,      0,
                               row->hash,          row->size_bytes, "stored",
                               save->author,       save->time_s};
        spx_versions_retire_model(db, save->name, save->time_s, problem);
        if (data) {
            spx_versions_add(db, &version, old.hash, data, problem);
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
    spx_model_row row = {spx_name_of(version->name), version->hash, version->size_bytes};
    if (!SPX_PUSH(&l->models->rows, row)) {
        spx_no_memory(l->problem);
    }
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
