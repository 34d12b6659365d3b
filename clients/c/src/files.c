#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/hash.h"
#include "platform/whole_file.h"

enum { HASH_AT = sizeof "data/00/" - 1, HASH_DIGITS = 16 };

spx_file_path spx_file_path_of(uint64_t hash, const char *ending) {
    spx_file_path path;
    spx_hex hex = spx_hash_hex(hash);
    snprintf(path.text, sizeof path.text, "data/%.2s/%s.%s", hex.text, hex.text, ending);
    return path;
}

/* False unless it is exactly as spx_file_path_of would write it. */
static bool parse_path(const char *path, uint64_t *out_hash) {
    if (strlen(path) <= HASH_AT + HASH_DIGITS + 1) {
        return false;
    }
    const char *ending = path + HASH_AT + HASH_DIGITS + 1;
    *out_hash = strtoull(path + HASH_AT, NULL, 16);
    return !strpbrk(ending, "./\\") && strcmp(spx_file_path_of(*out_hash, ending).text, path) == 0;
}

spx_result_t spx_files_open(spx_files *files, const spx_bake_def_t *def) {
    *files = (spx_files){0};
    SPX_PASS(spx_struct_take(&files->def, sizeof files->def, def));
    const char *folder = files->def.folder;
    files->def.folder = folder ? spx_duplicate(*folder ? folder : ".") : NULL;
    if (!folder == !files->def.read) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "Give a bake either a 'folder' or a 'read' function.");
    }
    return folder && !files->def.folder ? spx_refuse_memory() : SPX_SUCCESS;
}

void spx_files_close(spx_files *files) {
    spx_free((char *)files->def.folder);
    spx_buffer_free(&files->content);
}

static spx_result_t read_from_folder(spx_files *files, const char *path) {
    spx_buffer full = {0};
    spx_buffer_printf(&full, "%s/%s", files->def.folder, path);
    spx_buffer_free(&files->content);
    bool is_read =
        !full.failed && spx_read_whole_file(spx_buffer_text(&full), SIZE_MAX, &files->content);
    spx_result_t result = SPX_SUCCESS;
    if (full.failed || files->content.failed) {
        result = spx_refuse_memory();
    } else if (!is_read) {
        result = spx_refuse(SPX_ERROR_SYSTEM,
                            "Cannot read %s: %s. Give a folder that `spinifex bake` wrote, and "
                            "open it again after each bake.",
                            spx_buffer_text(&full), spx_errno_describe(errno).text);
    }
    spx_buffer_free(&full);
    return result;
}

spx_result_t spx_files_read(spx_files *files, const char *path, const void **out_data,
                            size_t *out_size) {
    *out_data = NULL;
    *out_size = 0;
    bool is_index = strcmp(path, SPX_BAKE_INDEX) == 0;
    uint64_t hash = 0;
    if (!is_index && !parse_path(path, &hash)) {
        return spx_refuse(SPX_ERROR_ARGUMENT,
                          "'%.80s' is not a path in a bake. Give " SPX_BAKE_INDEX
                          ", or one like data/3f/3fa1c07be5d2904c.bin.",
                          path);
    }
    const void *data;
    size_t size = 0;
    if (files->def.read) {
        data = files->def.read(files->def.user, path, &size);
    } else {
        SPX_PASS(read_from_folder(files, path));
        data = files->content.data;
        size = files->content.size;
    }
    if (!data) {
        return spx_refuse(SPX_ERROR_SYSTEM, "The 'read' function has no %s. Ship the whole bake.",
                          path);
    }
    if (!is_index && spx_hash_bytes(data, size) != hash) {
        return spx_refuse(SPX_ERROR_DATA,
                          "%s does not have the hash in its name, so it is damaged. Copy it again, "
                          "or delete it and bake again.",
                          path);
    }
    *out_data = data;
    *out_size = size;
    return SPX_SUCCESS;
}
