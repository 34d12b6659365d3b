/* The data folder: library.db, two files for each scene under scenes/, and a lock. */
#ifndef SPX_STORE_FOLDER_H
#define SPX_STORE_FOLDER_H

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "server/store/files.h"

typedef struct spx_folder {
    spx_path path;
    int lock; /* a file descriptor, or -1 */
} spx_folder;

typedef SPX_ARRAY(spx_name) spx_names;

/* Makes it if need be, and refuses one that another process has open. Close it either way. */
spx_err spx_folder_open(spx_folder *folder, const char *path, spx_problem *problem);
void spx_folder_close(spx_folder *folder);

/* The paths alone, of a folder that another process may have open. It needs no closing. */
spx_err spx_folder_at(spx_folder *folder, const char *path, spx_problem *problem);

/* Keeps every other process from deleting a scene, and so from replacing one, until it is
 * unlocked. -1 on a file system that has no such locks. */
int spx_folder_hold_scenes(const spx_folder *folder);

/* For the process that deletes: waits until no other holds the scenes. */
int spx_folder_lock_scenes(const spx_folder *folder);
void spx_folder_unlock_scenes(const spx_folder *folder, int lock);

spx_path spx_folder_library(const spx_folder *folder);
spx_path spx_folder_scenes(const spx_folder *folder); /* with a slash at its end */

/* Scenes whose names differ in case, or are reserved somewhere, get files of their own on any
 * file system. */
spx_path spx_folder_scene(const spx_folder *folder, const char *name);
spx_path spx_folder_wind(const spx_folder *folder, const char *name);
bool spx_folder_has_scene(const spx_folder *folder, const char *name);

/* Sorted. */
spx_err spx_folder_list_scenes(const spx_folder *folder, spx_names *out, spx_problem *problem);

/* A scene is made in a draft file, and appears whole or not at all when that is published. Clearing
 * gives a draft's path with nothing at it. Each of these needs the files closed, and publishing
 * needs the draft flushed. */
spx_path spx_folder_clear_draft(const spx_folder *folder, const char *name);
spx_err spx_folder_publish_draft(const spx_folder *folder, const char *name, spx_problem *problem);
spx_err spx_folder_delete_scene(const spx_folder *folder, const char *name, spx_problem *problem);

/* A wind file counts only beside a scene's. So it is made before that is published and deleted
 * after it, and one that a crash has left alone is cleared when its name is next used. */
void spx_folder_clear_wind(const spx_folder *folder, const char *name);

#endif
