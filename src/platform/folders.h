/* Making, removing and listing folders. These wait and fail as those of platform/files.h do. */
#ifndef SPX_PLATFORM_FOLDERS_H
#define SPX_PLATFORM_FOLDERS_H

#include <stdbool.h>

typedef enum spx_folder_kind {
    SPX_FOLDER_PLAIN,
    SPX_FOLDER_PRIVATE, /* only its owner may look in; on Windows, whoever may in its parent */
    SPX_FOLDER_DURABLE, /* its parent is synced, so that a power cut leaves it there */
} spx_folder_kind;

/* Makes the folder and those above it, unless they are there. If it fails, `path` is left cut short
 * at the one that could not be made. */
bool spx_fs_make_folders(char *path, spx_folder_kind kind);

/* Makes a private one, whose name replaces the XXXXXX at the end of `path`. */
bool spx_fs_make_unique_folder(char *path);

/* Only if it is empty. */
bool spx_fs_remove_folder(const char *path);

/* The names that a folder held when it was listed, without "." and "..". */
typedef struct spx_listing spx_listing;

/* NULL if it fails. */
spx_listing *spx_listing_open(const char *path);

/* NULL after the last. A name holds until the next call. */
const char *spx_listing_next(spx_listing *listing);
void spx_listing_close(spx_listing *listing);

#endif
