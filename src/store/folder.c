#include "store/folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A scene's file is PREFIX, its name with a '+' before each capital, and SUFFIX. */
#define PREFIX "scene-"
#define WIND_PREFIX "wind-"
#define SUFFIX ".db"

enum { LONGEST_WITHIN = 256 };

static spx_path joined(const char *start, const char *end) {
    spx_path path;
    snprintf(path.text, sizeof path.text, "%s%s", start, end);
    return path;
}

static spx_err refuse(const char *action, const char *what, spx_problem *problem) {
    if (errno == ENOSPC || errno == EDQUOT) {
        return SPX_FAIL(problem, DISK_FULL,
                        "There is no room on the disk to %s '%.200s'. Free some.", action, what);
    }
    return SPX_FAIL(problem, STORAGE,
                    "Cannot %s '%.200s': %s. Check the data folder and its permissions.", action,
                    what, strerror(errno));
}

static bool sync_path(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool done = file >= 0 && fsync(file) == 0;
    if (file >= 0) {
        close(file);
    }
    return done;
}

static bool make_folders(spx_path path) {
    for (char *slash = path.text + 1; (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        if (mkdir(path.text, 0777) == 0) {
            sync_path(joined(path.text, "/..").text);
        } else if (errno != EEXIST) {
            return false;
        }
        *slash = '/';
    }
    return true;
}

spx_err spx_folder_open(spx_folder *folder, const char *path, spx_problem *problem) {
    *folder = (spx_folder){joined(path, ""), -1};
    if (!*path || strlen(path) > sizeof folder->path.text - LONGEST_WITHIN) {
        return SPX_FAIL(problem, STORAGE,
                        "The data folder's path is empty or too long. Choose another.");
    }
    if (!make_folders(joined(path, "/scenes/"))) {
        return refuse("make the data folder", path, problem);
    }
    folder->lock = open(joined(path, "/lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0) {
        return refuse("write in the data folder", path, problem);
    }
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(folder->lock, F_SETLK, &whole) == 0) {
        return SPX_OK;
    }
    if (errno != EAGAIN && errno != EACCES) {
        return refuse("lock the data folder", path, problem);
    }
    return SPX_FAIL(
        problem, CONFLICT,
        "Another spinifexd is using the data folder '%.200s'. Stop it, or give another --data.",
        path);
}

void spx_folder_close(spx_folder *folder) {
    if (folder->lock >= 0) {
        close(folder->lock);
    }
    folder->lock = -1;
}

spx_path spx_folder_library(const spx_folder *folder) {
    return joined(folder->path.text, "/library.db");
}

static spx_path named(const spx_folder *folder, const char *start, const char *name) {
    spx_path path = joined(folder->path.text, start);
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
    return access(spx_folder_scene(folder, name).text, F_OK) == 0 || errno != ENOENT;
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
    DIR *listing = opendir(joined(folder->path.text, "/scenes").text);
    if (!listing) {
        return refuse("list", "scenes", problem);
    }
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(listing));) {
        spx_name name = scene_of_file(folder, entry->d_name);
        done = !name.text[0] || SPX_PUSH(out, name);
    }
    closedir(listing);
    spx_names_sort(out->items, out->count);
    return done ? SPX_OK : spx_no_memory(problem);
}

/* SQLite would take a log left by an earlier file of this name for the new file's. */
static void delete_companions(const spx_path *file) {
    unlink(joined(file->text, "-wal").text);
    unlink(joined(file->text, "-shm").text);
    unlink(joined(file->text, "-journal").text);
}

void spx_folder_clear_wind(const spx_folder *folder, const char *name) {
    spx_path file = spx_folder_wind(folder, name);
    unlink(file.text);
    delete_companions(&file);
}

static spx_path draft_path(const spx_folder *folder, const char *name) {
    return joined(spx_folder_scene(folder, name).text, ".draft");
}

spx_path spx_folder_clear_draft(const spx_folder *folder, const char *name) {
    spx_path draft = draft_path(folder, name);
    unlink(draft.text);
    delete_companions(&draft);
    return draft;
}

spx_err spx_folder_publish_draft(const spx_folder *folder, const char *name, spx_problem *problem) {
    spx_path draft = draft_path(folder, name), file = spx_folder_scene(folder, name);
    if (access(joined(draft.text, "-wal").text, F_OK) == 0) {
        errno = ENOSPC; /* closing moves the log into the file, unless there is no room */
        return refuse("store the scene", name, problem);
    }
    delete_companions(&file);
    bool done = sync_path(draft.text) && rename(draft.text, file.text) == 0 &&
                sync_path(joined(folder->path.text, "/scenes").text);
    return done ? SPX_OK : refuse("store the scene", name, problem);
}

spx_err spx_folder_delete_scene(const spx_folder *folder, const char *name, spx_problem *problem) {
    spx_path file = spx_folder_scene(folder, name);
    if (unlink(file.text) != 0) {
        return refuse("delete the scene", name, problem);
    }
    delete_companions(&file);
    spx_folder_clear_wind(folder, name);
    return sync_path(joined(folder->path.text, "/scenes").text)
               ? SPX_OK
               : refuse("delete the scene", name, problem);
}
