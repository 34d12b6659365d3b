#include "state.h"

#include <string.h>

#include "http.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/paths.h"
#include "platform/process.h"

/* NULL if the user has no home. */
static char *path_of(const char *key) {
    const char *folder = spx_process_state_folder();
    spx_hex name = spx_hash_hex(spx_hash_text(spx_hash_text(0, cli_http_address()), key));
    return folder ? cli_format("%s/%s", folder, name.text) : NULL;
}

spx_hex cli_state_get(const char *key) {
    const char *path = path_of(key);
    FILE *file = path ? spx_fs_open_stream(path, SPX_FS_READ) : NULL;
    spx_hex hash = {""};
    if (file) {
        fread(hash.text, 1, sizeof hash.text - 1, file);
        fclose(file);
    }
    return strspn(hash.text, "0123456789abcdef") == sizeof hash.text - 1 ? hash : (spx_hex){""};
}

static bool write_new(const char *path, const char *hash) {
    FILE *file = spx_fs_open_stream(path, SPX_FS_NEW);
    if (!file) {
        return false;
    }
    bool is_written = fputs(hash, file) >= 0;
    return fclose(file) == 0 && is_written;
}

void cli_state_set(const char *key, const char *hash) {
    char *path = path_of(key);
    if (!path) {
        return;
    }
    if (!*hash) {
        spx_fs_remove(path);
        return;
    }
    const char *temporary = cli_format("%s.%s", path, spx_hash_hex(cli_random()).text);
    spx_fs_make_folders(spx_path_parent(cli_format("%s", path)), SPX_FOLDER_PRIVATE);
    if (!write_new(temporary, hash) || !spx_fs_rename(temporary, path)) {
        spx_fs_remove(temporary);
        spx_fs_remove(path); /* an outdated hash would refuse the user's next save */
    }
}
