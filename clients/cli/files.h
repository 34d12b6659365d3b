/* Files in and out. "-" is standard input or output.
 * An output is written under a temporary name beside its own, and renamed once it is whole and on
 * the disk. So whatever ends the run, the name holds the old file or the new one. */
#ifndef SPX_CLI_FILES_H
#define SPX_CLI_FILES_H

#include <stdio.h>

#include "platform/paths.h"
#include "run.h"

/* What every temporary file's name starts with. */
#define CLI_TEMPORARY_PREFIX ".spinifex-"

/* The path as messages name it. */
const char *cli_input_name(const char *path);

/* A file that can be read again from its start, even if `path` is a pipe. */
cli_status cli_input_open(const char *path, FILE **out);

/* Appends the whole file. The caller frees `out` either way. */
cli_status cli_read_file(const char *path, size_t most_bytes, spx_buffer *out);

/* Only one may be open at a time. */
typedef struct cli_output {
    char path[SPX_PATH_BYTES];
    FILE *file;
    int lock; /* on the temporary file, to show that its writer lives; or -1 */
    uint64_t size_bytes;
    bool is_direct;  /* a pipe or a device, which cannot be replaced or begun again */
    bool is_in_bulk; /* the caller will finish its sync */
} cli_output;

/* It also removes what a run that was killed left of the same file. */
cli_status cli_output_open(const char *path, cli_output *out);

/* For one of many files, which the caller will tidy up after, and sync with spx_fs_finish_sync. */
cli_status cli_output_open_in_bulk(const char *path, cli_output *out);

cli_status cli_output_write(cli_output *output, const void *data, size_t size);

/* Empties it, if that can be done. */
bool cli_output_rewind(cli_output *output);

/* Gives it its name if `status` is CLI_OK, and else drops it. Returns how it all went. */
cli_status cli_output_close(cli_output *output, cli_status status);

cli_status cli_write_file(const char *path, const void *data, size_t size);

/* Makes the folder and those above it. */
cli_status cli_make_folder(const char *path);

/* What follows the last dot of the file's name, in lower case; "" if nothing does. */
const char *cli_extension(const char *path);

#endif
