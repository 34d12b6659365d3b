#include "platform/folders.h"

#include <string.h>

#include "core/base/memory.h"
#include "platform/files.h"
#include "platform/paths.h"
#include "platform/uv_result.h"

/* For a mkdir that has just failed. Windows denies access to a drive's root and to what is on a
 * read-only volume, before it looks whether they are there. */
static bool is_there_already(const char *path) {
    int cause = errno;
    bool is_there = cause == EEXIST || (cause == EACCES && spx_fs_exists(path));
    errno = cause;
    return is_there;
}

static bool make_folder(const char *path, spx_folder_kind kind) {
    uv_fs_t request;
    int permissions = kind == SPX_FOLDER_PRIVATE ? 0700 : 0777;
    if (!spx_uv_fs_succeeded(
            &request, uv_fs_mkdir(NULL, &request, SPX_SYSTEM_PATH(path), permissions, NULL))) {
        return is_there_already(path);
    }
    if (kind == SPX_FOLDER_DURABLE) {
        char parent[SPX_PATH_BYTES + sizeof "/.."];
        snprintf(parent, sizeof parent, "%s/..", path);
        spx_fs_sync_path(parent);
    }
    return true;
}

bool spx_fs_make_folders(char *path, spx_folder_kind kind) {
    for (size_t end = spx_path_root_length(path) + 1, length = strlen(path); end <= length; end++) {
        char next = path[end];
        if ((spx_path_is_separator(next) || !next) && !spx_path_is_separator(path[end - 1])) {
            path[end] = '\0';
            if (!make_folder(path, kind)) {
                return false;
            }
            path[end] = next;
        }
    }
    return true;
}

bool spx_fs_make_unique_folder(char *path) {
    uv_fs_t request;
    int result = uv_fs_mkdtemp(NULL, &request, SPX_SYSTEM_PATH(path), NULL);
    if (result >= 0) {
        size_t size = sizeof "XXXXXX";
        memcpy(path + strlen(path) + 1 - size, request.path + strlen(request.path) + 1 - size,
               size);
    }
    return spx_uv_fs_succeeded(&request, result);
}

bool spx_fs_remove_folder(const char *path) {
    uv_fs_t request;
    return spx_uv_fs_succeeded(&request, uv_fs_rmdir(NULL, &request, SPX_SYSTEM_PATH(path), NULL));
}

struct spx_listing {
    uv_fs_t request;
};

spx_listing *spx_listing_open(const char *path) {
    spx_listing *listing = spx_alloc(1, sizeof *listing);
    if (!listing) {
        errno = ENOMEM;
        return NULL;
    }
    int result = uv_fs_scandir(NULL, &listing->request, SPX_SYSTEM_PATH(path), 0, NULL);
    if (result < 0) {
        spx_listing_close(listing);
        errno = spx_errno_of_uv(result);
        return NULL;
    }
    return listing;
}

const char *spx_listing_next(spx_listing *listing) {
    uv_dirent_t entry;
    return uv_fs_scandir_next(&listing->request, &entry) == 0 ? entry.name : NULL;
}

void spx_listing_close(spx_listing *listing) {
    while (spx_listing_next(listing)) {
        /* libuv leaks the last entry unless it is asked for the one after. */
    }
    uv_fs_req_cleanup(&listing->request);
    spx_free(listing);
}
