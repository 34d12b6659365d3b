/* The biomes of the --biomes folder, read again as their files change. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "platform/date.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/whole_file.h"
#include "server/service/library_entry.h"
#include "server/service/log.h"

enum { SETTLING_S = 3 };

static void read_whole(const char *path, spx_buffer *out, spx_problem *problem) {
    bool is_read = spx_read_whole_file(path, SPX_MAX_JSON_BYTES, out);
    if (!is_read && errno == ENOMEM) {
        spx_no_memory(problem);
    } else if (!is_read) {
        spx_problem_set(problem, SPX_ERR_STORAGE, "The file cannot be read: %s.",
                        spx_errno_describe(errno).text);
    } else if (out->size > SPX_MAX_JSON_BYTES) {
        spx_problem_set(problem, SPX_ERR_LIMIT_EXCEEDED,
                        "The file is over %d bytes (the limit json_bytes).", SPX_MAX_JSON_BYTES);
    }
}

/* This and the next two give false for want of memory. */
static bool refresh_file(const spx_biome_library *library, spx_library_entry *e, const char *path,
                         const spx_fs_info *info) {
    spx_digest stamp = {info->number, info->size_bytes};
    spx_digest_add(&stamp, (spx_digest){(uint64_t)info->changed_s, (uint64_t)info->changed_ns});
    e->is_present = true;
    if (spx_digest_equal(stamp, e->stamp)) {
        return true;
    }
    /* File times are coarse, so a file written just now may be written again under the same stamp.
     */
    e->stamp = (int64_t)spx_date_s() - info->changed_s < SETTLING_S ? (spx_digest){0} : stamp;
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
    e->modified_s = (double)info->modified_s;
    return true;
}

static bool look_at(spx_biome_library *library, const char *file) {
    size_t length = strlen(file), suffix = strlen(".json");
    spx_path path;
    spx_fs_info info;
    snprintf(path.text, sizeof path.text, "%s/%s", library->folder, file);
    if (file[0] == '.' || length <= suffix || strcasecmp(file + length - suffix, ".json") != 0 ||
        !spx_fs_stat(path.text, &info) || !info.is_file) {
        return true;
    }
    spx_name name;
    if (snprintf(name.text, sizeof name.text, "%.*s", (int)(length - suffix), file) >
        SPX_NAME_LENGTH) {
        name.text[SPX_NAME_LENGTH - 1] = '*'; /* cut short, and so no valid name */
    }
    spx_library_entry *e = spx_library_entry_for(library, name.text, SPX_BIOME_FILE);
    return e && refresh_file(library, e, path.text, &info);
}

bool spx_library_read_files(spx_biome_library *library) {
    spx_listing *listing = library->folder ? spx_listing_open(library->folder) : NULL;
    if (!listing) {
        return !library->folder || errno != ENOMEM;
    }
    bool is_current = true;
    for (const char *file; (file = spx_listing_next(listing));) {
        is_current &= look_at(library, file);
    }
    spx_listing_close(listing);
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
