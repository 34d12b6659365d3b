#include "server/store/folder.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "platform/file_locks.h"
#include "platform/files.h"
#include "platform/folders.h"

/* A scene's file is PREFIX, its name with a '+' before each capital, and SUFFIX. */
#define PREFIX "scene-"
#define WIND_PREFIX "wind-"
#define SUFFIX ".db"

enum { LONGEST_WITHIN = 256 };

spx_path spx_folder_scenes(const spx_folder *folder) {
    return spx_path_join(folder->path.text, "/scenes/");
}

static bool is_draft(const char *file) {
    const char *last_dot = strrchr(file, '.');
    return last_dot && strncmp(last_dot, SPX_DRAFT_SUFFIX, strlen(SPX_DRAFT_SUFFIX)) == 0;
}

/* After a crash: frees the room that drafts take, and makes what is there stay there. */
static void tidy(const spx_folder *folder) {
    spx_path scenes = spx_folder_scenes(folder);
    spx_fs_sync_path(scenes.text);
    spx_listing *listing = spx_listing_open(scenes.text);
    if (!listing) {
        return;
    }
    for (const char *file; (file = spx_listing_next(listing));) {
        if (is_draft(file)) {
            spx_fs_remove(spx_path_join(scenes.text, file).text);
        }
    }
    spx_listing_close(listing);
}

spx_err spx_folder_at(spx_folder *folder, const char *path, spx_problem *problem) {
    *folder = (spx_folder){spx_path_join(path, ""), -1};
    if (!*path || strlen(path) > sizeof folder->path.text - LONGEST_WITHIN) {
        return SPX_FAIL(problem, STORAGE,
                        "The data folder's path is empty or too long. Choose another.");
    }
    return SPX_OK;
}

spx_err spx_folder_open(spx_folder *folder, const char *path, spx_problem *problem) {
    SPX_TRY(spx_folder_at(folder, path, problem));
    spx_path scenes = spx_folder_scenes(folder);
    if (!spx_fs_make_folders(scenes.text, SPX_FOLDER_DURABLE)) {
        return spx_file_refuse("make the data folder", path, problem);
    }
    folder->lock = spx_fs_open(spx_path_join(path, "/lock").text, SPX_FS_LOCK);
    if (folder->lock < 0) {
        return spx_file_refuse("write in the data folder", path, problem);
    }
    if (spx_fs_try_record_lock(folder->lock)) {
        tidy(folder);
        return SPX_OK;
    }
    if (errno != EWOULDBLOCK) {
        return spx_file_refuse("lock the data folder", path, problem);
    }
    return SPX_FAIL(
        problem, CONFLICT,
        "Another spinifexd is using the data folder '%.200s'. Stop it, or give another --data.",
        path);
}

void spx_folder_close(spx_folder *folder) {
    spx_fs_close(folder->lock);
    folder->lock = -1;
}

spx_path spx_folder_library(const spx_folder *folder) {
    return spx_path_join(folder->path.text, "/library.db");
}

static spx_path named(const spx_folder *folder, const char *start, const char *name) {
    spx_path path = spx_path_join(folder->path.text, start);
    char *end = path.text + strlen(path.text);
    for (size_t i = 0; name[i] && i < SPX_NAME_LENGTH; i++) {
        if (isupper((unsigned char)name[i])) {
            *end++ = '+';
        }
        *end++ = (char)tolower((unsigned char)name[i]);
    }
    memcpy(end, SUFFIX, sizeof SUFFIX);
    return path;
}

spx_path spx_folder_scene(const spx_folder *folder, const char *name) {
    return named(folder, "/scenes/" PREFIX, name);
}

spx_path spx_folder_wind(const spx_folder *folder, const char *name) {
    return named(folder, "/scenes/" WIND_PREFIX, name);
}

bool spx_folder_has_scene(const spx_folder *folder, const char *name) {
    return spx_file_exists(spx_folder_scene(folder, name).text);
}

/* Empty unless it is a scene's file. */
static spx_name scene_of_file(const spx_folder *folder, const char *file) {
    spx_name name = {{0}};
    size_t length = strlen(file), used = 0;
    for (size_t i = strlen(PREFIX); i + strlen(SUFFIX) < length && used < SPX_NAME_LENGTH; i++) {
        name.text[used++] = (char)(file[i] == '+' ? toupper((unsigned char)file[++i]) : file[i]);
    }
    spx_path path = spx_folder_scene(folder, name.text);
    return spx_name_is_valid(name.text) && strcmp(strrchr(path.text, '/') + 1, file) == 0
               ? name
               : (spx_name){{0}};
}

spx_err spx_folder_list_scenes(const spx_folder *folder, spx_names *out, spx_problem *problem) {
    spx_listing *listing = spx_listing_open(spx_folder_scenes(folder).text);
    if (!listing) {
        return spx_file_refuse("list", "scenes", problem);
    }
    bool done = true;
    for (const char *file; done && (file = spx_listing_next(listing));) {
        spx_name name = scene_of_file(folder, file);
        done = !name.text[0] || SPX_PUSH(out, name);
    }
    spx_listing_close(listing);
    spx_names_sort(out->items, out->count);
    return done ? SPX_OK : spx_no_memory(problem);
}

void spx_folder_clear_wind(const spx_folder *folder, const char *name) {
    spx_file_clear(spx_folder_wind(folder, name).text);
}

spx_path spx_folder_clear_draft(const spx_folder *folder, const char *name) {
    return spx_file_clear_draft(spx_folder_scene(folder, name).text);
}

spx_err spx_folder_publish_draft(const spx_folder *folder, const char *name, spx_problem *problem) {
    return spx_file_publish_draft(spx_folder_scene(folder, name).text)
               ? SPX_OK
               : spx_file_refuse("store the scene", name, problem);
}

static int lock_scenes(const spx_folder *folder, spx_lock_kind kind) {
    int scenes = spx_fs_open_folder_lock(spx_folder_scenes(folder).text);
    if (scenes >= 0 && !spx_fs_lock(scenes, kind)) {
        spx_folder_unlock_scenes(folder, scenes);
        return -1;
    }
    return scenes;
}

int spx_folder_hold_scenes(const spx_folder *folder) {
    return lock_scenes(folder, SPX_LOCK_SHARED);
}

int spx_folder_lock_scenes(const spx_folder *folder) {
    return lock_scenes(folder, SPX_LOCK_EXCLUSIVE);
}

void spx_folder_unlock_scenes(const spx_folder *folder, int lock) {
    spx_fs_close_folder_lock(spx_folder_scenes(folder).text, lock);
}

spx_err spx_folder_delete_scene(const spx_folder *folder, const char *name, spx_problem *problem) {
    int lock = spx_folder_lock_scenes(folder);
    spx_err err = spx_file_withdraw(spx_folder_scene(folder, name).text)
                      ? SPX_OK
                      : spx_file_refuse("delete the scene", name, problem);
    if (!err) {
        spx_folder_clear_wind(folder, name);
    }
    spx_folder_unlock_scenes(folder, lock);
    return err;
}
