#include "server/service/biome_library.h"

#include <errno.h>
#include <string.h>

#include "core/ecology/calibrate.h"
#include "platform/folders.h"
#include "platform/threads.h"
#include "platform/whole_file.h"
#include "server/service/library_entry.h"
#include "server/service/log.h"
#include "server/store/library_file.h"
#include "server/store/versions.h"

enum { CALIBRATION_BUDGET_BYTES = 4 << 20 };

/* Where the entry is, or would go. */
static size_t place_of(const spx_biome_library *library, const char *name,
                       spx_biome_source source) {
    size_t low = 0;
    for (size_t high = library->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const spx_library_entry *e = &library->entries.items[middle];
        int order = strcmp(e->name.text, name);
        if (order < 0 || (order == 0 && e->source > source)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The entry of this name from this source, or else the one that such an entry would shadow. */
static spx_library_entry *entry_from(const spx_biome_library *library, const char *name,
                                     spx_biome_source source) {
    size_t place = place_of(library, name, source);
    return place < library->entries.count &&
                   strcmp(library->entries.items[place].name.text, name) == 0
               ? &library->entries.items[place]
               : NULL;
}

/* One that cannot be read still shadows the others, so that none is taken for it. */
static spx_library_entry *in_use(const spx_biome_library *library, const char *name) {
    spx_library_entry *e = entry_from(library, name, SPX_BIOME_STORED);
    return e && e->biome ? e : NULL;
}

static uint64_t hash_of(const spx_library_entry *e) {
    return e && e->biome ? e->biome->digest.low : 0;
}

spx_library_entry *spx_library_entry_for(spx_biome_library *library, const char *name,
                                         spx_biome_source source) {
    spx_library_entry *e = entry_from(library, name, source);
    if (e && e->source == source) {
        return e;
    }
    if (!SPX_RESERVE(&library->entries, 1)) {
        return NULL;
    }
    size_t place = place_of(library, name, source);
    e = &library->entries.items[place];
    memmove(e + 1, e, (library->entries.count++ - place) * sizeof *e);
    *e = (spx_library_entry){.name = spx_name_of(name), .source = source};
    return e;
}

void spx_library_remove_entry(spx_biome_library *library, spx_library_entry *e) {
    spx_release(e->biome);
    memmove(e, e + 1, (size_t)(library->entries.items + --library->entries.count - e) * sizeof *e);
}

/* With the library database locked. */
static spx_err read_version(spx_db *db, uint64_t hash, const spx_biome **out,
                            spx_problem *problem) {
    const spx_bytes *text;
    SPX_TRY(spx_versions_body(db, hash, &text, problem));
    spx_err err = spx_biome_parse(text->data, text->size, out, problem);
    spx_release(text);
    return err;
}

/* For a file that was broken before this run had read it. False for want of memory. */
static bool recall_last_good(const spx_biome_library *library, spx_library_entry *e) {
    spx_problem problem = {0};
    uint64_t hash;
    if (!spx_library_db_lock(library->library_db, &problem)) {
        if (!spx_versions_newest_biome(library->library_db->db, e->name.text, "file", &hash,
                                       &problem) &&
            hash) {
            read_version(library->library_db->db, hash, &e->biome, &problem);
        }
        spx_library_db_unlock(library->library_db);
    }
    return problem.code != SPX_ERR_NO_MEMORY;
}

bool spx_library_take_text(const spx_biome_library *library, spx_library_entry *e, const void *text,
                           size_t size, spx_problem problem) {
    const spx_biome *biome;
    if (!problem.code && !spx_biome_parse(text, size, &biome, &problem)) {
        spx_release(e->biome);
        e->biome = biome;
        e->lacks_version = e->source != SPX_BIOME_SHIPPED;
    } else if (problem.code == SPX_ERR_NO_MEMORY ||
               (!e->biome && e->source == SPX_BIOME_FILE && !recall_last_good(library, e))) {
        return false;
    } else if (strcmp(problem.detail, e->problem.detail) != 0) {
        spx_log_line(SPX_LOG_WARN, "biome", "'%s'%s%s: %s%s", e->name.text,
                     *problem.pointer ? " at " : "", problem.pointer, problem.detail,
                     e->biome ? " Its last good version stays in use." : "");
    }
    e->problem = problem;
    return true;
}

static spx_err add_version(spx_db *db, const spx_library_entry *e, const spx_biome *biome,
                           uint64_t parent, const spx_save *save, spx_problem *problem) {
    spx_name source = spx_words_at(SPX_BIOME_SOURCES, (int)e->source);
    spx_version version = {SPX_BIOME_VERSIONS, e->name.text,          0,
                           biome->digest.low,  strlen(biome->json),   source.text,
                           save->author,       .time_s = save->time_s};
    return spx_versions_add(db, &version, parent, biome->json, problem);
}

/* For a biome that no request brought: a file's, or one that was stored before versions were. It
 * follows the last from its source, or else the one that it shadows. */
static spx_err keep_version(const spx_biome_library *library, spx_library_entry *e,
                            spx_problem *problem) {
    spx_db *db = library->library_db->db;
    uint64_t last;
    SPX_TRY(spx_library_db_lock(library->library_db, problem));
    if (!spx_versions_newest_biome(db, e->name.text,
                                   spx_words_at(SPX_BIOME_SOURCES, (int)e->source).text, &last,
                                   problem) &&
        last != hash_of(e)) {
        last = last ? last : hash_of(entry_from(library, e->name.text, e->source - 1));
        spx_db_begin(db, problem);
        add_version(db, e, e->biome, last,
                    &(spx_save){.time_s = e->source == SPX_BIOME_FILE ? e->modified_s : NAN},
                    problem);
        spx_db_commit(db, problem);
    }
    spx_library_db_unlock(library->library_db);
    e->lacks_version = problem->code != SPX_OK;
    return problem->code;
}

/* False for want of memory. A version that the disk will not take is tried again next time. */
static bool refresh(spx_biome_library *library) {
    bool is_current = spx_library_read_files(library);
    for (size_t i = 0; i < library->entries.count; i++) {
        spx_library_entry *e = &library->entries.items[i];
        is_current &=
            !e->lacks_version || keep_version(library, e, &(spx_problem){0}) != SPX_ERR_NO_MEMORY;
    }
    return is_current;
}

/* Takes the lock unless it fails, as it does rather than answer from files as they once were. */
static spx_err lock_and_refresh(spx_biome_library *library, spx_problem *problem) {
    uv_mutex_lock(&library->lock);
    if (refresh(library)) {
        return SPX_OK;
    }
    uv_mutex_unlock(&library->lock);
    return spx_no_memory(problem);
}

spx_err spx_biome_library_refresh(spx_biome_library *library, spx_problem *problem) {
    SPX_TRY(lock_and_refresh(library, problem));
    uv_mutex_unlock(&library->lock);
    return SPX_OK;
}

static void refuse_name(const spx_biome_library *library, const char *name, spx_json at) {
    spx_guess guess = {.wrong = name};
    for (size_t i = 0; i < library->entries.count; i++) {
        const spx_library_entry *e = &library->entries.items[i];
        if (strcmp(e->name.text, name) == 0) {
            spx_json_fail(at, SPX_ERR_UNKNOWN_BIOME, "The biome '%s' cannot be read%s%s. %.300s",
                          name, *e->problem.pointer ? " at " : "", e->problem.pointer,
                          e->problem.detail);
        }
        spx_guess_offer(&guess, e->name.text);
    }
    spx_json_fail(at, SPX_ERR_UNKNOWN_BIOME,
                  "The library has no biome '%s'.%s GET /v1/biomes lists them.", name,
                  spx_guess_hint(&guess).text);
}

static spx_err find(void *user, const char *name, spx_json at, const spx_biome **out) {
    spx_biome_library *library = user;
    *out = NULL;
    SPX_TRY(spx_library_db_check(library->library_db,
                                 at.problem)); /* a lost biome may shadow any other */
    SPX_TRY(lock_and_refresh(library, at.problem));
    const spx_library_entry *e = in_use(library, name);
    *out = e ? spx_retain(e->biome) : NULL;
    if (!e) {
        refuse_name(library, name, at);
    }
    uv_mutex_unlock(&library->lock);
    return spx_json_status(at);
}

spx_err spx_biome_library_compare(spx_biome_library *library, const char *name,
                                  const spx_biome *copy, spx_biome_match *out,
                                  const spx_biome **out_later, spx_problem *problem) {
    *out = SPX_BIOME_MISSING;
    SPX_TRY(lock_and_refresh(library, problem));
    const spx_library_entry *e = library->library_db->fault.code ? NULL : in_use(library, name);
    if (e) {
        *out = spx_digest_equal(e->biome->digest, copy->digest) ? SPX_BIOME_SAME : SPX_BIOME_OTHER;
    }
    if (e && *out == SPX_BIOME_OTHER && e->source != SPX_BIOME_SHIPPED &&
        !spx_library_db_lock(library->library_db, problem)) {
        if (spx_versions_descends(library->library_db->db, name, hash_of(e), copy->digest.low,
                                  problem)) {
            *out = SPX_BIOME_LATER;
        }
        spx_library_db_unlock(library->library_db);
    }
    if (e && *out == SPX_BIOME_LATER && out_later) {
        *out_later = spx_retain(e->biome);
    }
    uv_mutex_unlock(&library->lock);
    return problem->code;
}

static spx_err find_later(void *user, const char *name, const spx_biome *copy,
                          const spx_biome **out, spx_problem *problem) {
    spx_biome_library *library = user;
    spx_biome_match match;
    *out = NULL;
    SPX_TRY(spx_library_db_check(library->library_db, problem));
    return spx_biome_library_compare(library, name, copy, &match, out, problem);
}

spx_err spx_biome_library_need(spx_biome_library *library, const char *name, const spx_biome **out,
                               spx_problem *problem) {
    if (find(library, name, (spx_json){.problem = problem}, out) == SPX_ERR_UNKNOWN_BIOME) {
        problem->code = SPX_ERR_NOT_FOUND;
    }
    return problem->code;
}

static spx_err find_shipped(spx_biome_library *library, const char *name, const spx_biome **out,
                            spx_problem *problem) {
    uv_mutex_lock(&library->lock);
    const spx_library_entry *e = entry_from(library, name, SPX_BIOME_SHIPPED);
    *out = e ? spx_retain(e->biome) : NULL;
    uv_mutex_unlock(&library->lock);
    return *out ? SPX_OK : SPX_FAIL(problem, NOT_FOUND, "No biome '%s' is shipped.", name);
}

spx_err spx_biome_library_version(spx_biome_library *library, const char *name, int64_t number,
                                  const spx_biome **out, spx_problem *problem) {
    if (number == SPX_SHIPPED_VERSION) {
        return find_shipped(library, name, out, problem);
    }
    uint64_t hash;
    SPX_TRY(spx_library_db_lock(library->library_db, problem));
    if (!spx_versions_find(library->library_db->db, SPX_BIOME_VERSIONS, name, number, &hash,
                           problem)) {
        read_version(library->library_db->db, hash, out, problem);
    }
    spx_library_db_unlock(library->library_db);
    return problem->code;
}

spx_err spx_biome_library_calibrate(spx_biome_library *library, const spx_work_budget *budget,
                                    const spx_generator *generator, const spx_biome *biome,
                                    const spx_calibration **out, spx_problem *problem) {
    spx_digest key = spx_calibration_key(generator, biome);
    *out = spx_cache_wait(library->calibrations, key);
    if (*out) {
        return SPX_OK;
    }
    spx_err err = spx_calibrate(generator, biome, budget, out, problem);
    spx_cache_put(library->calibrations, key, *out, biome->species_count * sizeof(spx_curve));
    return err;
}

static spx_err calibrate(void *user, const spx_generator *generator, const spx_biome *biome,
                         const spx_calibration **out, spx_problem *problem) {
    return spx_biome_library_calibrate(user, NULL, generator, biome, out, problem);
}

const spx_biome_provider *spx_biome_library_provider(spx_biome_library *library) {
    return &library->provider;
}

spx_err spx_biome_library_visit(spx_biome_library *library,
                                void (*visit)(void *user, const spx_listing *), void *user,
                                spx_problem *problem) {
    SPX_TRY(lock_and_refresh(library, problem));
    for (size_t i = 0; i < library->entries.count; i++) {
        const spx_library_entry *e = &library->entries.items[i];
        visit(user, &(spx_listing){e->name.text, e->source,
                                   in_use(library, e->name.text) == e ? e->biome : NULL,
                                   e->problem.code ? &e->problem : NULL});
    }
    uv_mutex_unlock(&library->lock);
    return SPX_OK;
}

static spx_err check_precondition(const spx_biome_library *library, const spx_save *save,
                                  spx_problem *problem) {
    uint64_t hash = hash_of(in_use(library, save->name));
    return spx_precondition_check(save->precondition, hash != 0, spx_hash_hex(hash).text, problem);
}

/* NULL `biome` deletes. `parent` is the hash of the one in use until now, or 0. */
static spx_err commit(spx_library_db *library_db, const spx_library_entry *e,
                      const spx_biome *biome, uint64_t parent, const spx_save *save,
                      spx_problem *problem) {
    SPX_TRY(spx_library_db_lock(library_db, problem));
    spx_db_begin(library_db->db, problem);
    spx_library_file_put(library_db->db, save->name, biome ? biome->json : NULL, problem);
    if (biome && hash_of(e) != biome->digest.low) {
        add_version(library_db->db, e, biome, parent, save, problem);
    }
    spx_err err = spx_receipt_commit(library_db, save->receipt, problem);
    spx_library_db_unlock(library_db);
    return err;
}

static void store(spx_biome_library *library, const spx_save *save, const spx_biome *biome,
                  spx_problem *problem) {
    uint64_t parent = hash_of(in_use(library, save->name));
    spx_library_entry *e = spx_library_entry_for(library, save->name, SPX_BIOME_STORED);
    if (!e) {
        spx_no_memory(problem);
    } else if (!commit(library->library_db, e, biome, parent, save, problem)) {
        spx_release(e->biome);
        e->biome = spx_retain(biome);
        e->problem = (spx_problem){0};
        spx_log_line(SPX_LOG_INFO, "biome", "'%s' stored", save->name);
    } else if (!e->biome && !e->problem.code) {
        spx_library_remove_entry(library, e);
    }
}

spx_err spx_biome_library_put(spx_biome_library *library, const spx_save *save,
                              const spx_biome *biome, bool *out_is_new, spx_problem *problem) {
    SPX_TRY(lock_and_refresh(library, problem));
    *out_is_new = !in_use(library, save->name);
    if (!check_precondition(library, save, problem) && !save->is_dry_run) {
        store(library, save, biome, problem);
    }
    uv_mutex_unlock(&library->lock);
    return problem->code;
}

spx_err spx_biome_library_delete(spx_biome_library *library, const spx_save *save,
                                 spx_problem *problem) {
    const char *name = save->name;
    SPX_TRY(spx_library_db_check(library->library_db, problem));
    SPX_TRY(lock_and_refresh(library, problem));
    spx_library_entry *e = entry_from(library, name, SPX_BIOME_STORED);
    if (!e) {
        spx_problem_set(problem, SPX_ERR_NOT_FOUND,
                        "The library has no biome '%s'. GET /v1/biomes lists them.", name);
    } else if (e->source != SPX_BIOME_STORED) {
        spx_problem_set(problem, SPX_ERR_CONFLICT,
                        "Only a biome that was PUT can be deleted, and '%s' %s.", name,
                        e->source == SPX_BIOME_FILE
                            ? "is a file under --biomes. Delete the file"
                            : "is shipped. PUT one of its name to shadow it");
    } else if (!check_precondition(library, save, problem) && !save->is_dry_run &&
               !commit(library->library_db, e, NULL, 0, save, problem)) {
        spx_library_remove_entry(library, e);
        spx_log_line(SPX_LOG_INFO, "biome", "'%s' deleted", name);
    }
    uv_mutex_unlock(&library->lock);
    return problem->code;
}

typedef struct loading {
    spx_biome_library *library;
    spx_biome_source source;
    spx_problem *problem;
} loading;

static spx_err load(void *user, const char *name, const char *json) {
    const loading *l = user;
    spx_library_entry *e = spx_library_entry_for(l->library, name, l->source);
    return e && spx_library_take_text(l->library, e, json, strlen(json), (spx_problem){0})
               ? SPX_OK
               : spx_no_memory(l->problem);
}

static spx_err fill(spx_biome_library *library, const spx_embedded *shipped, spx_problem *problem) {
    spx_listing *listing = library->folder ? spx_listing_open(library->folder) : NULL;
    if (library->folder && !listing) {
        return SPX_FAIL(problem, STORAGE, "Cannot read the --biomes folder '%.200s': %s.",
                        library->folder, spx_errno_describe(errno).text);
    }
    if (listing) {
        spx_listing_close(listing);
    }
    library->calibrations = spx_cache_new(CALIBRATION_BUDGET_BYTES, &spx_system_locking);
    if (!library->calibrations) {
        return spx_no_memory(problem);
    }
    for (; shipped && shipped->name; shipped++) {
        SPX_TRY(load(&(loading){library, SPX_BIOME_SHIPPED, problem}, shipped->name,
                     (const char *)shipped->data));
    }
    if (!spx_library_db_lock(library->library_db, problem)) {
        spx_library_file_visit(library->library_db->db, load,
                               &(loading){library, SPX_BIOME_STORED, problem}, problem);
        spx_library_db_unlock(library->library_db);
    }
    SPX_TRY(spx_library_db_tolerate_damage(library->library_db, problem));
    return spx_biome_library_refresh(library, problem);
}

spx_err spx_biome_library_open(spx_library_db *library_db, const spx_embedded *shipped,
                               const char *folder, spx_biome_library **out, spx_problem *problem) {
    spx_biome_library *library = spx_alloc(1, sizeof *library);
    if (!library) {
        return spx_no_memory(problem);
    }
    uv_mutex_init(&library->lock);
    library->folder = folder;
    library->library_db = library_db;
    library->provider = (spx_biome_provider){library, find, calibrate, find_later};
    spx_err err = fill(library, shipped, problem);
    if (err) {
        spx_biome_library_close(library);
        return err;
    }
    *out = library;
    return SPX_OK;
}

void spx_biome_library_close(spx_biome_library *library) {
    if (!library) {
        return;
    }
    for (size_t i = 0; i < library->entries.count; i++) {
        spx_release(library->entries.items[i].biome);
    }
    spx_free(library->entries.items);
    spx_cache_free(library->calibrations);
    uv_mutex_destroy(&library->lock);
    spx_free(library);
}
