/* The files of a bake, from a folder or through the caller. No path leads out of the bake. */
#ifndef SPX_CLIENT_FILES_H
#define SPX_CLIENT_FILES_H

#include "abi.h"
#include "core/base/buffer.h"

#define SPX_BAKE_INDEX "bake.json"

typedef struct spx_files {
    spx_bake_def_t def; /* its folder is our own copy */
    spx_buffer content; /* of the file last read from the folder */
} spx_files;

typedef struct spx_file_path {
    char text[40];
} spx_file_path;

spx_file_path spx_file_path_of(uint64_t hash, const char *ending);

/* Close `files` whether or not it succeeds. */
spx_result_t spx_files_open(spx_files *files, const spx_bake_def_t *def);
void spx_files_close(spx_files *files);

/* The index, or a file that has the hash in its name. The bytes hold until the next read. */
spx_result_t spx_files_read(spx_files *files, const char *path, const void **out_data,
                            size_t *out_size);

#endif
