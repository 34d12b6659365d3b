#include "server/store/trash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/files.h"
#include "platform/folders.h"

/* A scene's own file is trash~UID~TIME~NAME~MOVING_AS~.db, where MOVING_AS is empty unless it
 * moves. The ending keeps a name from being taken for a draft's, or losing its last dot on Windows.
 * Its others are trash~UID~TIME and one of these. */
static const char *const others[] = {".wal", ".wind", ".wind-wal"};

static spx_path path_of(const spx_folder *folder, const spx_trashed *scene, const char *end) {
    char file[256];
    snprintf(file, sizeof file, "trash~%s~%" PRId64 "%s", scene->uid.text, scene->deleted_ms, end);
    return spx_path_join(spx_folder_scenes(folder).text, file);
}

static spx_path own_path(const spx_folder *folder, const spx_trashed *scene) {
    char end[2 * sizeof(spx_name) + sizeof "~~~.db"];
    snprintf(end, sizeof end, "~%s~%s~.db", scene->name.text, scene->moving_as.text);
    return path_of(folder, scene, end);
}

/* In the order of `others`. */
static spx_path live_path(const spx_folder *folder, const char *name, size_t other) {
    spx_path file = other == 0 ? spx_folder_scene(folder, name) : spx_folder_wind(folder, name);
    return spx_path_join(file.text, other == 1 ? "" : "-wal");
}

static bool read_file_name(const char *file, spx_trashed *out) {
    char time[16];
    *out = (spx_trashed){0};
    if (sscanf(file, "trash~%16[0-9a-f]~%15[0-9]~%64[^~]~%64[^~]", out->uid.text, time,
               out->name.text, out->moving_as.text) < 3) {
        return false;
    }
    out->deleted_ms = strtoll(time, NULL, 10);
    return spx_name_is_valid(out->name.text);
}

static uint64_t size_of(spx_path path) {
    spx_fs_info info;
    return spx_fs_stat(path.text, &info) ? info.size_bytes : 0;
}

static int compare_newest(const void *a, const void *b) {
    return SPX_COMPARE(((const spx_trashed *)b)->deleted_ms, ((const spx_trashed *)a)->deleted_ms);
}

spx_err spx_trash_list_all(const spx_folder *folder, spx_trash_list *out, spx_problem *problem) {
    spx_listing *listing = spx_listing_open(spx_folder_scenes(folder).text);
    if (!listing) {
        return spx_file_refuse("list", "the trash", problem);
    }
    bool done = true;
    spx_trashed scene;
    for (const char *file; done && (file = spx_listing_next(listing));) {
        if (read_file_name(file, &scene)) {
            scene.size_bytes = size_of(own_path(folder, &scene));
            for (size_t i = 0; i < SPX_COUNT(others); i++) {
                scene.size_bytes += size_of(path_of(folder, &scene, others[i]));
            }
            done = SPX_PUSH(out, scene);
        }
    }
    spx_listing_close(listing);
    spx_sort(out->items, out->count, sizeof *out->items, compare_newest);
    return done ? SPX_OK : spx_no_memory(problem);
}

static bool move_others(const spx_folder *folder, const spx_trashed *scene, bool is_leaving) {
    for (size_t i = 0; i < SPX_COUNT(others); i++) {
        spx_path live = live_path(folder, scene->moving_as.text, i);
        spx_path trashed = path_of(folder, scene, others[i]);
        bool is_moved = is_leaving ? spx_fs_rename(live.text, trashed.text)
                                   : spx_fs_rename(trashed.text, live.text);
        if (!is_moved && errno != ENOENT) {
            return false;
        }
    }
    return spx_fs_sync_path(spx_folder_scenes(folder).text);
}

static void clear_name(const spx_folder *folder, const char *name) {
    spx_file_clear_companions(spx_folder_scene(folder, name).text);
    spx_folder_clear_wind(folder, name);
}

static bool settle(const spx_folder *folder, spx_trashed scene) {
    spx_path moving = own_path(folder, &scene);
    /* If someone has copied a scene in since, the files under that name are that one's. */
    if (!spx_folder_has_scene(folder, scene.moving_as.text)) {
        if (!move_others(folder, &scene, true)) {
            return false;
        }
        clear_name(folder, scene.moving_as.text);
    }
    scene.moving_as = (spx_name){""};
    return spx_file_move(moving.text, own_path(folder, &scene).text);
}

spx_err spx_trash_settle(const spx_folder *folder, spx_problem *problem) {
    spx_trash_list trash = {0};
    spx_trash_list_all(folder, &trash, problem);
    for (size_t i = 0; i < trash.count && !problem->code; i++) {
        if (*trash.items[i].moving_as.text && !settle(folder, trash.items[i])) {
            spx_file_refuse("finish deleting the scene", trash.items[i].name.text, problem);
        }
    }
    spx_free(trash.items);
    return problem->code;
}

spx_err spx_trash_put(const spx_folder *folder, spx_trashed scene, bool *out_is_settled,
                      spx_problem *problem) {
    scene.moving_as = scene.name;
    int lock = spx_folder_lock_scenes(folder);
    bool done = spx_file_move(spx_folder_scene(folder, scene.name.text).text,
                              own_path(folder, &scene).text);
    spx_err err = done ? SPX_OK : spx_file_refuse("delete the scene", scene.name.text, problem);
    *out_is_settled = done && settle(folder, scene);
    spx_folder_unlock_scenes(folder, lock);
    return err;
}

spx_err spx_trash_restore(const spx_folder *folder, spx_trashed scene, const char *name,
                          spx_problem *problem) {
    spx_path resting = own_path(folder, &scene);
    scene.moving_as = spx_name_of(name);
    spx_path moving = own_path(folder, &scene);
    clear_name(folder, name);
    bool done = spx_fs_sync_path(spx_folder_scenes(folder).text) &&
                spx_file_move(resting.text, moving.text) && move_others(folder, &scene, false) &&
                spx_file_move(moving.text, spx_folder_scene(folder, name).text);
    return done ? SPX_OK : spx_file_refuse("restore the scene", name, problem);
}

/* Its own file becomes a draft, which the next start deletes if a crash comes between. */
spx_err spx_trash_delete(const spx_folder *folder, spx_trashed scene, spx_problem *problem) {
    spx_path draft = path_of(folder, &scene, SPX_DRAFT_SUFFIX);
    if (!spx_file_move(own_path(folder, &scene).text, draft.text)) {
        return spx_file_refuse("delete the scene", scene.name.text, problem);
    }
    for (size_t i = 0; i < SPX_COUNT(others); i++) {
        spx_fs_remove(path_of(folder, &scene, others[i]).text);
    }
    spx_fs_remove(draft.text);
    return SPX_OK;
}
