#include "service/library.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "flora/calibrate.h"
#include "service/cache.h"
#include "service/log.h"
#include "store/library_file.h"

enum { CALIBRATION_BUDGET_BYTES = 4 << 20, SETTLING_S = 3 };

typedef struct entry {
    spx_name name;
    spx_biome_source source;
    const spx_biome *biome;
    spx_problem problem;

    /* Of a file. */
    spx_digest stamp, content;
    bool is_present;
} entry;

struct spx_library {
    pthread_mutex_t lock;
    SPX_ARRAY(entry) entries; /* by name, then with the one that shadows the others first */
    const char *folder;
    spx_shelf *shelf; /* locked after the library */
    spx_cache *calibrations;
    spx_nursery nursery;
};

/* Adds it if need be. NULL when memory is short. */
static entry *entry_for(spx_library *library, const char *name, spx_biome_source source) {
    size_t place = 0;
    for (; place < library->entries.count; place++) {
        entry *e = &library->entries.items[place];
        int order = strcmp(e->name.text, name);
        if (order == 0 && e->source == source) {
            return e;
        }
        if (order > 0 || (order == 0 && e->source < source)) {
            break;
        }
    }
    if (!SPX_RESERVE(&library->entries, 1)) {
        return NULL;
    }
    entry *e = &library->entries.items[place];
    memmove(e + 1, e, (library->entries.count++ - place) * sizeof *e);
    *e = (entry){.name = spx_name_of(name), .source = source};
    return e;
}

static void remove_entry(spx_library *library, entry *e) {
    spx_release(e->biome);
    memmove(e, e + 1, (size_t)(library->entries.items + --library->entries.count - e) * sizeof *e);
}

static entry *in_use(const spx_library *library, const char *name) {
    for (size_t i = 0; i < library->entries.count; i++) {
        entry *e = &library->entries.items[i];
        if (e->biome && strcmp(e->name.text, name) == 0) {
            return e;
        }
    }
    return NULL;
}

/* `problem` is set already if the text could not be had. False for want of memory, which is no
 * fault of the biome's, and leaves the entry as it was. */
static bool take_text(entry *e, const void *text, size_t size, spx_problem problem) {
    const spx_biome *biome;
    if (!problem.code && !spx_biome_parse(text, size, &biome, &problem)) {
        spx_release(e->biome);
        e->biome = biome;
    } else if (problem.code == SPX_ERR_NO_MEMORY) {
        return false;
    } else if (strcmp(problem.detail, e->problem.detail) != 0) {
        spx_log_line(SPX_LOG_WARN, "biome", "'%s'%s%s: %s%s", e->name.text,
                     *problem.pointer ? " at " : "", problem.pointer, problem.detail,
                     e->biome ? " Its last good version stays in use." : "");
    }
    e->problem = problem;
    return true;
}

static void read_whole(const char *path, spx_buffer *out, spx_problem *problem) {
    FILE *file = fopen(path, "rb");
    char chunk[16384];
    for (size_t size;
         file && out->size <= SPX_MAX_JSON_BYTES && (size = fread(chunk, 1, sizeof chunk, file));) {
        spx_buffer_add(out, chunk, size);
    }
    if (out->failed || (!file && errno == ENOMEM)) {
        spx_no_memory(problem);
    } else if (!file || ferror(file)) {
        spx_problem_set(problem, SPX_ERR_STORAGE, "The file cannot be read: %s.", strerror(errno));
    } else if (out->size > SPX_MAX_JSON_BYTES) {
        spx_problem_set(problem, SPX_ERR_LIMIT_EXCEEDED,
                        "The file is over %d bytes (the limit json_bytes).", SPX_MAX_JSON_BYTES);
    }
    if (file) {
        fclose(file);
    }
}

/* This and the next two give false for want of memory. */
static bool refresh_file(entry *e, const char *path, const struct stat *status) {
    spx_digest stamp = {(uint64_t)status->st_ino, (uint64_t)status->st_size};
    spx_digest_add(
        &stamp, (spx_digest){(uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec});
    e->is_present = true;
    if (spx_digest_equal(stamp, e->stamp)) {
        return true;
    }
    /* File times are coarse, so a file written just now may be written again under the same stamp.
     */
    e->stamp = time(NULL) - status->st_ctim.tv_sec < SETTLING_S ? (spx_digest){0} : stamp;
    spx_buffer text = {0};
    spx_problem problem = {0};
    if (!spx_name_is_valid(e->name.text)) {
        spx_problem_set(&problem, SPX_ERR_INVALID_NAME,
                        "The file's name is no biome's. Use " SPX_NAME_RULE ".");
    }
    read_whole(path, &text, &problem);
    if (spx_err_status(problem.code) >= 500) { /* not the file's fault, so it is tried again */
        e->stamp = (spx_digest){0};
    }
    spx_digest content = spx_digest_bytes(spx_buffer_text(&text), text.size);
    bool is_new = problem.code || !spx_digest_equal(content, e->content);
    bool is_current = !is_new || take_text(e, text.data, text.size, problem);
    spx_buffer_free(&text);
    if (!is_current) {
        e->stamp = (spx_digest){0};
        return false;
    }
    if (is_new && !e->problem.code) {
        spx_log_line(SPX_LOG_INFO, "biome", "'%s' read from its file", e->name.text);
    }
    e->content = content;
    return true;
}

static bool look_at(spx_library *library, const char *file) {
    size_t length = strlen(file), suffix = strlen(".json");
    spx_path path;
    struct stat status;
    snprintf(path.text, sizeof path.text, "%s/%s", library->folder, file);
    if (file[0] == '.' || length <= suffix || strcasecmp(file + length - suffix, ".json") != 0 ||
        stat(path.text, &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    spx_name name;
    if (snprintf(name.text, sizeof name.text, "%.*s", (int)(length - suffix), file) >
        SPX_NAME_LENGTH) {
        name.text[SPX_NAME_LENGTH - 1] = '*'; /* cut short, and so no valid name */
    }
    entry *e = entry_for(library, name.text, SPX_BIOME_FILE);
    return e && refresh_file(e, path.text, &status);
}

/* With the lock held. A folder that cannot be listed stays as it was last seen. */
static bool refresh(spx_library *library) {
    DIR *listing = library->folder ? opendir(library->folder) : NULL;
    if (!listing) {
        return !library->folder || errno != ENOMEM;
    }
    bool is_current = true;
    for (const struct dirent *file; (file = readdir(listing));) {
        is_current &= look_at(library, file->d_name);
    }
    closedir(listing);
    for (size_t i = library->entries.count; i-- > 0;) {
        entry *e = &library->entries.items[i];
        if (e->source == SPX_BIOME_FILE && !e->is_present) {
            remove_entry(library, e);
        } else {
            e->is_present = false;
        }
    }
    return is_current;
}

/* Takes the lock unless it fails, as it does rather than answer from files as they once were. */
static spx_err lock_and_refresh(spx_library *library, spx_problem *problem) {
    pthread_mutex_lock(&library->lock);
    if (refresh(library)) {
        return SPX_OK;
    }
    pthread_mutex_unlock(&library->lock);
    return spx_no_memory(problem);
}

spx_err spx_library_refresh(spx_library *library, spx_problem *problem) {
    SPX_TRY(lock_and_refresh(library, problem));
    pthread_mutex_unlock(&library->lock);
    return SPX_OK;
}

static void refuse_name(const spx_library *library, const char *name, spx_json at) {
    spx_guess guess = {.wrong = name};
    for (size_t i = 0; i < library->entries.count; i++) {
        const entry *e = &library->entries.items[i];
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
    spx_library *library = user;
    *out = NULL;
    SPX_TRY(spx_shelf_check(library->shelf, at.problem)); /* a lost biome may shadow any other */
    SPX_TRY(lock_and_refresh(library, at.problem));
    const entry *e = in_use(library, name);
    *out = e ? spx_retain(e->biome) : NULL;
    if (!e && at.node) {
        refuse_name(library, name, at);
    }
    pthread_mutex_unlock(&library->lock);
    return spx_json_status(at);
}

const spx_biome *spx_library_find(spx_library *library, const char *name, spx_problem *problem) {
    const spx_biome *biome;
    if (find(library, name, (spx_json){.problem = &(spx_problem){0}}, &biome) ==
        SPX_ERR_NO_MEMORY) {
        spx_no_memory(problem);
    }
    return biome;
}

spx_err spx_library_need(spx_library *library, const char *name, const spx_biome **out,
                         spx_problem *problem) {
    *out = spx_library_find(library, name, problem);
    if (*out || problem->code) {
        return problem->code;
    }
    SPX_TRY(spx_shelf_check(library->shelf, problem));
    pthread_mutex_lock(&library->lock);
    refuse_name(library, name, (spx_json){.problem = problem});
    pthread_mutex_unlock(&library->lock);
    problem->code = SPX_ERR_NOT_FOUND;
    return SPX_ERR_NOT_FOUND;
}

spx_err spx_library_calibrate(spx_library *library, const spx_allowance *allowance,
                              const spx_biome *biome, const spx_calibration **out,
                              spx_problem *problem) {
    *out = spx_cache_wait(library->calibrations, biome->digest);
    if (*out) {
        return SPX_OK;
    }
    spx_err err = spx_calibrate_within(allowance, biome, out, problem);
    spx_cache_put(library->calibrations, biome->digest, *out,
                  biome->species_count * sizeof(spx_curve));
    return err;
}

static spx_err calibrate(void *user, const spx_biome *biome, const spx_calibration **out,
                         spx_problem *problem) {
    return spx_library_calibrate(user, NULL, biome, out, problem);
}

const spx_nursery *spx_library_nursery(spx_library *library) {
    return &library->nursery;
}

spx_err spx_library_visit(spx_library *library, void (*visit)(void *user, const spx_listing *),
                          void *user, spx_problem *problem) {
    SPX_TRY(lock_and_refresh(library, problem));
    for (size_t i = 0; i < library->entries.count; i++) {
        const entry *e = &library->entries.items[i];
        visit(user, &(spx_listing){e->name.text, e->source,
                                   in_use(library, e->name.text) == e ? e->biome : NULL,
                                   e->problem.code ? &e->problem : NULL});
    }
    pthread_mutex_unlock(&library->lock);
    return SPX_OK;
}

static spx_err commit(spx_shelf *shelf, const char *name, const char *json,
                      const spx_receipt *receipt, spx_problem *problem) {
    SPX_TRY(spx_shelf_lock(shelf, problem));
    spx_db_begin(shelf->db, problem);
    spx_library_file_put(shelf->db, name, json, problem);
    spx_err err = spx_receipt_commit(shelf, receipt, problem);
    spx_shelf_unlock(shelf);
    return err;
}

spx_err spx_library_put(spx_library *library, const char *name, const spx_biome *biome,
                        const spx_receipt *receipt, spx_problem *problem) {
    pthread_mutex_lock(&library->lock);
    entry *e = entry_for(library, name, SPX_BIOME_STORED);
    if (!e) {
        spx_no_memory(problem);
    } else if (!commit(library->shelf, name, biome->json, receipt, problem)) {
        spx_release(e->biome);
        e->biome = spx_retain(biome);
        e->problem = (spx_problem){0};
        spx_log_line(SPX_LOG_INFO, "biome", "'%s' stored", name);
    } else if (!e->biome && !e->problem.code) {
        remove_entry(library, e);
    }
    pthread_mutex_unlock(&library->lock);
    return problem->code;
}

spx_err spx_library_delete(spx_library *library, const char *name, bool is_dry_run,
                           const spx_receipt *receipt, spx_problem *problem) {
    SPX_TRY(spx_shelf_check(library->shelf, problem));
    SPX_TRY(lock_and_refresh(library, problem));
    entry *e = NULL;
    for (size_t i = library->entries.count; i-- > 0;) {
        e = strcmp(library->entries.items[i].name.text, name) == 0 ? &library->entries.items[i] : e;
    }
    if (!e) {
        spx_problem_set(problem, SPX_ERR_NOT_FOUND,
                        "The library has no biome '%s'. GET /v1/biomes lists them.", name);
    } else if (e->source != SPX_BIOME_STORED) {
        spx_problem_set(problem, SPX_ERR_CONFLICT,
                        "Only a biome that was PUT can be deleted, and '%s' %s.", name,
                        e->source == SPX_BIOME_FILE
                            ? "is a file under --biomes. Delete the file"
                            : "is shipped. PUT one of its name to shadow it");
    } else if (!is_dry_run && !commit(library->shelf, name, NULL, receipt, problem)) {
        remove_entry(library, e);
        spx_log_line(SPX_LOG_INFO, "biome", "'%s' deleted", name);
    }
    pthread_mutex_unlock(&library->lock);
    return problem->code;
}

typedef struct loading {
    spx_library *library;
    spx_biome_source source;
    spx_problem *problem;
} loading;

static spx_err load(void *user, const char *name, const char *json) {
    const loading *l = user;
    entry *e = entry_for(l->library, name, l->source);
    return e && take_text(e, json, strlen(json), (spx_problem){0}) ? SPX_OK
                                                                   : spx_no_memory(l->problem);
}

static spx_err fill(spx_library *library, const spx_embedded *shipped, spx_problem *problem) {
    DIR *listing = library->folder ? opendir(library->folder) : NULL;
    if (library->folder && !listing) {
        return SPX_FAIL(problem, STORAGE, "Cannot read the --biomes folder '%.200s': %s.",
                        library->folder, strerror(errno));
    }
    if (listing) {
        closedir(listing);
    }
    library->calibrations = spx_cache_new(CALIBRATION_BUDGET_BYTES);
    if (!library->calibrations) {
        return spx_no_memory(problem);
    }
    for (; shipped && shipped->name; shipped++) {
        SPX_TRY(load(&(loading){library, SPX_BIOME_SHIPPED, problem}, shipped->name,
                     (const char *)shipped->data));
    }
    if (!spx_shelf_lock(library->shelf, problem)) {
        spx_library_file_visit(library->shelf->db, load,
                               &(loading){library, SPX_BIOME_STORED, problem}, problem);
        spx_shelf_unlock(library->shelf);
    }
    SPX_TRY(spx_shelf_bear(library->shelf, problem));
    return spx_library_refresh(library, problem);
}

spx_err spx_library_open(spx_shelf *shelf, const spx_embedded *shipped, const char *folder,
                         spx_library **out, spx_problem *problem) {
    spx_library *library = spx_alloc(1, sizeof *library);
    if (!library) {
        return spx_no_memory(problem);
    }
    pthread_mutex_init(&library->lock, NULL);
    library->folder = folder;
    library->shelf = shelf;
    library->nursery = (spx_nursery){library, find, calibrate};
    spx_err err = fill(library, shipped, problem);
    if (err) {
        spx_library_close(library);
        return err;
    }
    *out = library;
    return SPX_OK;
}

void spx_library_close(spx_library *library) {
    if (!library) {
        return;
    }
    for (size_t i = 0; i < library->entries.count; i++) {
        spx_release(library->entries.items[i].biome);
    }
    spx_free(library->entries.items);
    spx_cache_free(library->calibrations);
    pthread_mutex_destroy(&library->lock);
    spx_free(library);
}
