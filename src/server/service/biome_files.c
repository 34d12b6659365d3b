/* The biomes of the --biomes folder, read again as their files change. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "server/service/library_entry.h"
#include "server/service/log.h"

enum { SETTLING_S = 3 };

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
static bool refresh_file(const spx_biome_library *library, spx_library_entry *e, const char *path,
                         const struct stat *status) {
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
    bool is_current = !is_new || spx_library_take_text(library, e, text.data, text.size, problem);
    spx_buffer_free(&text);
    if (!is_current) {
        e->stamp = (spx_digest){0};
        return false;
    }
    if (is_new && !e->problem.code) {
        spx_log_line(SPX_LOG_INFO, "biome", "'%s' read from its file", e->name.text);
    }
    e->content = content;
    e->modified_s = (double)status->st_mtime;
    return true;
}

static bool look_at(spx_biome_library *library, const char *file) {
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
    spx_library_entry *e = spx_library_entry_for(library, name.text, SPX_BIOME_FILE);
    return e && refresh_file(library, e, path.text, &status);
}

bool spx_library_read_files(spx_biome_library *library) {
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
        spx_library_entry *e = &library->entries.items[i];
        if (e->source == SPX_BIOME_FILE && !e->is_present) {
            spx_library_remove_entry(library, e);
        } else {
            e->is_present = false;
        }
    }
    return is_current;
}
