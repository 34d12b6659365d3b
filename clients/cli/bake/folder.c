#include "bake/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "assets/bakes/index.h"
#include "core/base/exact.h"
#include "core/base/text.h"
#include "files.h"
#include "platform/file_locks.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/whole_file.h"

#define INDEX_NAME "bake.json"
#define ENDINGS ".bin .json .png .glb .r32"
enum { MAX_FILE_BYTES = 1 << 30, SUBFOLDERS = 256, HASH_DIGITS = 16 };
enum { HASHES_A_SWEEP = 1 << 21 }; /* bounds the memory of tidying a large bake */

typedef struct file_path {
    char text[SPX_PATH_BYTES];
} file_path;

static bool starts_with_hash(const char *text) {
    return strspn(text, "0123456789abcdef") == HASH_DIGITS;
}

static file_path path_of(const cli_folder *folder, const char *hash, const char *ending) {
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/data/%.2s/%.16s%s", folder->path, hash, hash, ending);
    return path;
}

/* Into an empty buffer. A hash from a file or a server is never trusted to be one. */
static bool load(const cli_folder *folder, const char *hash, const char *ending, spx_buffer *out) {
    file_path path = path_of(folder, hash, ending);
    return starts_with_hash(hash) && spx_fs_is_readable(path.text) &&
           !cli_read_file(path.text, MAX_FILE_BYTES, out) &&
           strcmp(spx_hash_hex(spx_hash_bytes(cli_text_of(out), out->size)).text, hash) == 0;
}

static cli_status fail_to_load(const cli_folder *folder, const char *hash, const char *ending) {
    return CLI_FAIL(REFUSED, "%s is missing or damaged. Bake %s again.",
                    path_of(folder, hash, ending).text, folder->path);
}

static cli_status read_index(cli_folder *folder, const char *path) {
    spx_buffer text = {0};
    cli_status status = cli_read_file(path, MAX_FILE_BYTES, &text);
    folder->index = status ? NULL : cJSON_Parse(cli_text_of(&text));
    spx_buffer_free(&text);
    CLI_TRY(status);
    if (!cli_says(folder->index, "format", SPX_BAKE_FORMAT)) {
        return CLI_FAIL(REFUSED, "%s is not the index of a bake. Remove it, or use another folder.",
                        path);
    }
    return cli_number(folder->index, "version") == SPX_BAKE_VERSION
               ? CLI_OK
               : CLI_FAIL(REFUSED, "%s is of a newer version. Upgrade spinifex.", path);
}

static int count_absent_folders(const char *path) {
    int count = 0;
    for (char *at = cli_format("%s", path); !spx_fs_exists(at) && errno == ENOENT &&
                                            at[spx_path_root_length(at)] && strcmp(at, ".") != 0;
         at = spx_path_parent(at)) {
        count++;
    }
    return count;
}

/* The bake that held the lock before may have removed the folder. */
static bool is_lock_stale(const cli_folder *folder) {
    spx_fs_info info;
    return spx_fs_stat_open(folder->lock, &info) && info.link_count == 0;
}

static cli_status take_lock(cli_folder *folder) {
    folder->made_folders = count_absent_folders(folder->path);
    CLI_TRY(cli_make_folder(folder->path));
    folder->lock = spx_fs_open_folder_lock(folder->path);
    if (folder->lock < 0) {
        return CLI_FAIL(FAILED, "%s cannot be written: %s.", folder->path,
                        spx_errno_describe(errno).text);
    }
    /* Some network file systems have no locks, and go without. */
    if (!spx_fs_try_lock(folder->lock, SPX_LOCK_EXCLUSIVE) && errno == EWOULDBLOCK) {
        cli_note("Waiting for another bake into %s.", folder->path);
        spx_fs_lock(folder->lock, SPX_LOCK_EXCLUSIVE);
    }
    return CLI_OK;
}

cli_status cli_folder_open(const char *path, bool is_to_write, cli_folder *out) {
    *out = (cli_folder){path, .lock = -1};
    const char *index = cli_format("%s/" INDEX_NAME, path);
    CLI_TRY(is_to_write ? take_lock(out) : CLI_OK);
    while (is_to_write && is_lock_stale(out)) {
        spx_fs_close_folder_lock(path, out->lock);
        out->lock = -1;
        CLI_TRY(take_lock(out));
    }
    return is_to_write && !spx_fs_exists(index) ? CLI_OK : read_index(out, index);
}

void cli_folder_close(cli_folder *folder) {
    cJSON_Delete(folder->index);
    if (!folder->made_folders) {
        spx_fs_close_folder_lock(folder->path, folder->lock);
        return;
    }
    char *path = cli_format("%s", folder->path);
    bool is_removed = spx_fs_remove_locked_folder(path, folder->lock);
    for (int i = 1; i < folder->made_folders && is_removed; i++) {
        is_removed = spx_fs_remove_folder(spx_path_parent(path));
    }
}

bool cli_folder_has(const cli_folder *folder, const char *hash, const char *ending) {
    spx_buffer bytes = {0};
    bool is_there = load(folder, hash, ending, &bytes);
    spx_buffer_free(&bytes);
    return is_there;
}

cli_status cli_folder_put(cli_folder *folder, const void *data, size_t size, const char *ending,
                          spx_hex *out_hash) {
    *out_hash = spx_hash_hex(spx_hash_bytes(data, size));
    if (cli_folder_has(folder, out_hash->text, ending)) {
        return CLI_OK;
    }
    file_path path = path_of(folder, out_hash->text, ending), subfolder = path;
    *strrchr(subfolder.text, '/') = '\0';
    CLI_TRY(spx_fs_exists(subfolder.text) ? CLI_OK : cli_make_folder(subfolder.text));
    cli_output output;
    CLI_TRY(cli_output_open_in_bulk(path.text, &output));
    folder->written++;
    folder->written_bytes += size;
    return cli_output_close(&output, cli_output_write(&output, data, size));
}

cli_status cli_folder_get_json(const cli_folder *folder, const char *hash, cJSON **out) {
    spx_buffer text = {0};
    *out = load(folder, hash, ".json", &text) ? cJSON_Parse(cli_text_of(&text)) : NULL;
    spx_buffer_free(&text);
    return *out ? CLI_OK : fail_to_load(folder, hash, ".json");
}

/* A visit of every file that an index leads to. Each is visited before it is read from `folder`. */
typedef struct walk {
    cli_folder *folder;
    cli_status (*visit)(struct walk *w, const char *hash, const char *ending);
    const cli_folder *parts; /* to gather from */
    size_t part_count;
    unsigned first_subfolder, end_subfolder; /* whose hashes are wanted */
    SPX_ARRAY(uint64_t) hashes;
} walk;

static cli_status walk_images(walk *w, const cJSON *owner) {
    const char *terrain = cli_string(cli_at(owner, "terrain"), "hash");
    const char *ground = cli_string(cli_at(owner, "ground"), "hash");
    const char *beyond = cli_string(cli_at(owner, "beyond"), "hash");
    const char *cover = cli_string(cli_at(owner, "cover"), "hash");
    CLI_TRY(*terrain ? w->visit(w, terrain, ".r32") : CLI_OK);
    CLI_EACH (patch, cli_at(owner, "terrain_patches")) {
        CLI_TRY(w->visit(w, cli_string(patch, "hash"), ".r32"));
    }
    CLI_TRY(*beyond ? w->visit(w, beyond, ".png") : CLI_OK);
    CLI_TRY(*cover ? w->visit(w, cover, ".png") : CLI_OK);
    return *ground ? w->visit(w, ground, ".png") : CLI_OK;
}

/* Species list their looks, and looks their levels, as a region's bins list their files. */
static cli_status walk_lists(walk *w, const cJSON *owners, const char *key, const char *ending) {
    CLI_EACH (owner, owners) {
        CLI_EACH (file, cli_at(owner, key)) {
            CLI_TRY(w->visit(w, cli_string(file, "hash"), ending));
        }
    }
    return CLI_OK;
}

static cli_status walk_document(walk *w, const char *hash) {
    cJSON *json;
    CLI_TRY(w->visit(w, hash, ".json"));
    CLI_TRY(cli_folder_get_json(w->folder, hash, &json));
    cli_status status = walk_images(w, json);
    status = status ? status : walk_lists(w, cli_at(json, "species"), "looks", ".glb");
    CLI_EACH (species, cli_at(json, "species")) {
        status = status ? status : walk_lists(w, cli_at(species, "looks"), "levels", ".glb");
    }
    status = status ? status : walk_lists(w, cli_at(json, "bins"), "files", ".bin");
    cJSON_Delete(json);
    return status;
}

static cli_status walk_index(walk *w, const cJSON *index) {
    CLI_TRY(walk_document(w, cli_string(index, "scene")));
    CLI_TRY(w->visit(w, cli_string(index, "wind"), ".json"));
    CLI_TRY(w->visit(w, cli_string(index, "gust_texture"), ".png"));
    CLI_TRY(walk_images(w, cli_at(index, "overview")));
    double done = 0, count = cJSON_GetArraySize(cli_at(index, "regions"));
    CLI_EACH (region, cli_at(index, "regions")) {
        cli_progress(w->parts ? "Combining" : "Tidying", done++, count, false);
        CLI_TRY(walk_document(w, cli_string(region, "hash")));
        const char *far = cli_string(region, "far");
        CLI_TRY(*far ? walk_document(w, far) : CLI_OK);
    }
    return CLI_OK;
}

static cli_status copy_file(walk *w, const char *hash, const char *ending) {
    bool is_found = cli_folder_has(w->folder, hash, ending);
    cli_status status = CLI_OK;
    for (size_t i = 0; i < w->part_count && !is_found; i++) {
        spx_buffer bytes = {0};
        spx_hex same;
        is_found = load(&w->parts[i], hash, ending, &bytes);
        if (is_found) {
            status = cli_folder_put(w->folder, cli_text_of(&bytes), bytes.size, ending, &same);
        }
        spx_buffer_free(&bytes);
    }
    return is_found ? status
                    : CLI_FAIL(REFUSED,
                               "data/%.2s/%s%s is missing or damaged in every part. Copy "
                               "or bake the parts again.",
                               hash, hash, ending);
}

cli_status cli_folder_gather(cli_folder *folder, const char *index, const cli_folder *parts,
                             size_t part_count) {
    cJSON *json = cJSON_Parse(index);
    cli_need(json);
    cli_status status =
        walk_index(&(walk){folder, copy_file, parts, .part_count = part_count}, json);
    cJSON_Delete(json);
    return status;
}

static cli_status count_file(walk *w, const char *hash, const char *ending) {
    w->folder->files++;
    return spx_fs_exists(path_of(w->folder, hash, ending).text)
               ? CLI_OK
               : fail_to_load(w->folder, hash, ending);
}

static cli_status note_hash(walk *w, const char *hash, const char *ending) {
    (void)ending;
    uint64_t bits = strtoull(hash, NULL, 16);
    if (bits >> 56 >= w->first_subfolder && bits >> 56 < w->end_subfolder) {
        cli_need(SPX_PUSH(&w->hashes, bits));
    }
    return CLI_OK;
}

static int compare_hashes(const void *a, const void *b) {
    return SPX_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Whether a bake wrote this file, and has no more use for it. */
static bool is_unused(const walk *w, unsigned subfolder, const char *name) {
    if (strncmp(name, CLI_TEMPORARY_PREFIX, strlen(CLI_TEMPORARY_PREFIX)) == 0) {
        return starts_with_hash(name + strlen(CLI_TEMPORARY_PREFIX));
    }
    uint64_t bits = strtoull(name, NULL, 16);
    return starts_with_hash(name) && bits >> 56 == subfolder &&
           spx_words_find(ENDINGS, name + HASH_DIGITS) >= 0 &&
           !(w->hashes.count &&
             bsearch(&bits, w->hashes.items, w->hashes.count, sizeof bits, compare_hashes));
}

static bool remove_from(const char *folder, const char *name) {
    file_path path;
    return snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < SPX_PATH_BYTES &&
           spx_fs_remove(path.text);
}

static void sweep_subfolder(walk *w, unsigned subfolder) {
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/data/%02x", w->folder->path, subfolder);
    spx_listing *listing = spx_listing_open(path.text);
    if (!listing) {
        return;
    }
    for (const char *name; (name = spx_listing_next(listing));) {
        if (is_unused(w, subfolder, name) && remove_from(path.text, name)) {
            w->folder->removed++;
        }
    }
    spx_listing_close(listing);
    spx_fs_remove_folder(path.text); /* if that emptied it */
}

static cli_status sweep(cli_folder *folder, const cJSON *index) {
    unsigned step = (unsigned)SPX_MAX(SUBFOLDERS / (1 + folder->files / HASHES_A_SWEEP), 1);
    cli_status status = CLI_OK;
    for (unsigned first = 0; first < SUBFOLDERS && !status; first += step) {
        walk w = {folder, note_hash, .first_subfolder = first, SPX_MIN(first + step, SUBFOLDERS)};
        status = walk_index(&w, index);
        spx_sort(w.hashes.items, w.hashes.count, sizeof *w.hashes.items, compare_hashes);
        for (unsigned subfolder = first; subfolder < w.end_subfolder && !status; subfolder++) {
            sweep_subfolder(&w, subfolder);
        }
        spx_free(w.hashes.items);
    }
    return status;
}

static cli_status replace_index(cli_folder *folder, const char *index) {
    const char *path = cli_format("%s/" INDEX_NAME, folder->path);
    if (!spx_fs_finish_sync(folder->path)) {
        return CLI_FAIL(FAILED, "%s cannot be written: %s.", folder->path,
                        spx_errno_describe(errno).text);
    }
    CLI_TRY(cli_write_file(path, index, strlen(index)));
    spx_fs_sync_path(folder->path); /* so that no removal reaches the disk before it */
    folder->written++;
    folder->written_bytes += strlen(index);
    return CLI_OK;
}

cli_status cli_folder_publish(cli_folder *folder, const char *index) {
    cJSON *json = cJSON_Parse(index);
    cli_need(json);
    folder->files = 1;
    cli_status status = walk_index(&(walk){folder, .visit = count_file}, json);
    if (!status && !cJSON_Compare(json, folder->index, true)) {
        status = replace_index(folder, index);
    }
    status = status ? status : sweep(folder, json);
    cJSON_Delete(json);
    return status;
}
