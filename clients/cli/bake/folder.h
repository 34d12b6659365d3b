/* A bake's folder, as proto/bake.md lays it out.
 * Files are added first, then the index is replaced, and only then is anything removed. So at every
 * moment the index leads to a whole bake. */
#ifndef SPX_CLI_BAKE_FOLDER_H
#define SPX_CLI_BAKE_FOLDER_H

#include "core/base/hash.h"
#include "json.h"

typedef struct cli_folder {
    const char *path;
    int lock;         /* of one being written */
    int made_folders; /* how many folders of its path had to be made */
    cJSON *index;     /* as it was found, or NULL */
    uint64_t files, written, written_bytes, removed;
} cli_folder;

/* Close `out` either way. One opened to write is made if need be, and is kept from other writers.
 */
cli_status cli_folder_open(const char *path, bool is_to_write, cli_folder *out);

/* One that was made and is still empty is removed. */
void cli_folder_close(cli_folder *folder);

/* Whether the file is there, with the bytes that its name stands for. */
bool cli_folder_has(const cli_folder *folder, const char *hash, const char *ending);

/* Writes the file, unless it is there. */
cli_status cli_folder_put(cli_folder *folder, const void *data, size_t size, const char *ending,
                          spx_hex *out_hash);

/* Fails if the file is missing or damaged. The caller deletes *out. */
cli_status cli_folder_get_json(const cli_folder *folder, const char *hash, cJSON **out);

/* Copies each file that the index leads to, from whichever of the folders has it. */
cli_status cli_folder_gather(cli_folder *folder, const char *index, const cli_folder *parts,
                             size_t part_count);

/* Replaces the index, and then removes those files of a bake that it does not lead to. */
cli_status cli_folder_publish(cli_folder *folder, const char *index);

#endif
