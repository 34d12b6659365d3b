#include "files.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "core/base/hash.h"
#include "platform/file_locks.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/signals.h"
#include "platform/whole_file.h"
#include "terminal.h"

enum { CHUNK_BYTES = 1 << 16 };

/* A temporary file's name ends in hex digits: these many for its output's name, and as many random.
 */
enum { HALF_DIGITS = 8 };

/* The open output's temporary file, for whatever ends the run to remove. */
static char temporary[SPX_PATH_BYTES + 64];

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *cli_input_name(const char *path) {
    return is_standard(path) ? "standard input" : path;
}

static cli_status fail_to_read(const char *path) {
    return CLI_FAIL(REFUSED, "%s cannot be read: %s.", cli_input_name(path),
                    spx_errno_describe(errno).text);
}

static cli_status fail_to_write(const char *path) {
    return CLI_FAIL(FAILED, "%s cannot be written: %s.",
                    is_standard(path) ? "Standard output" : path, spx_errno_describe(errno).text);
}

static cli_status spool(const char *path, FILE *from, FILE **out) {
    char chunk[CHUNK_BYTES];
    FILE *copy = spx_fs_open_temporary_stream();
    for (size_t size; copy && !ferror(copy) && (size = fread(chunk, 1, sizeof chunk, from));) {
        fwrite(chunk, 1, size, copy);
    }
    cli_status status = ferror(from) ? fail_to_read(path) : CLI_OK;
    if (!status && (!copy || fflush(copy) != 0 || ferror(copy))) {
        status = fail_to_write("A temporary file");
    }
    if (!status) {
        rewind(copy);
        *out = copy;
    } else if (copy) {
        fclose(copy);
    }
    return status;
}

cli_status cli_input_open(const char *path, FILE **out) {
    if (is_standard(path)) {
        return spool(path, stdin, out);
    }
    spx_fs_info info;
    FILE *file = spx_fs_open_stream(path, SPX_FS_READ);
    if (!file) {
        return fail_to_read(path);
    }
    if (spx_fs_stat_open(spx_fs_descriptor_of(file), &info) && info.is_file) {
        *out = file;
        return CLI_OK;
    }
    cli_status status = spool(path, file, out);
    fclose(file);
    return status;
}

cli_status cli_read_file(const char *path, size_t most_bytes, spx_buffer *out) {
    bool is_read = is_standard(path) ? spx_read_whole_stream(stdin, most_bytes, out)
                                     : spx_read_whole_file(path, most_bytes, out);
    cli_need(!out->failed);
    CLI_TRY(is_read ? CLI_OK : fail_to_read(path));
    return out->size > most_bytes
               ? CLI_FAIL(REFUSED, "%s is over the limit of %zu MiB. Is it the right file?",
                          cli_input_name(path), most_bytes >> 20)
               : CLI_OK;
}

/* `old` is the file that it will replace, whose permissions it takes; or NULL. */
static FILE *open_temporary(const char *path, const spx_fs_info *old) {
    const char *name = spx_path_name(path);
    spx_signals_ignore_file_size_limit();
    snprintf(temporary, sizeof temporary, "%.*s" CLI_TEMPORARY_PREFIX "%.*s%.*s",
             (int)(name - path), path, HALF_DIGITS, spx_hash_hex(spx_hash_text(0, name)).text,
             HALF_DIGITS, spx_hash_hex(cli_random()).text);
    spx_remove_at_exit(temporary);
    FILE *file = spx_fs_open_stream(temporary, SPX_FS_NEW);
    if (!file) {
        spx_remove_at_exit(NULL);
    } else if (old) {
        spx_fs_set_permissions(spx_fs_descriptor_of(file), old->permissions);
    }
    return file;
}

/* Removes the same output's other temporary files, unless a running writer has locked them. */
static void drop_orphans(void) {
    const char *ours = spx_path_name(temporary);
    size_t length = strlen(ours);
    const char *folder = cli_format("%.*s", (int)(ours - temporary), temporary);
    spx_listing *listing = spx_listing_open(*folder ? folder : ".");
    if (!listing) {
        return;
    }
    for (const char *name; (name = spx_listing_next(listing));) {
        if (strlen(name) != length || strncmp(name, ours, length - HALF_DIGITS) != 0 ||
            strcmp(name, ours) == 0) {
            continue;
        }
        const char *path = cli_format("%s%s", folder, name);
        int file = spx_fs_open(path, SPX_FS_UNKNOWN);
        if (file >= 0 && spx_fs_try_lock(file, SPX_LOCK_SHARED)) {
            spx_fs_remove(path);
        }
        spx_fs_close(file);
    }
    spx_listing_close(listing);
}

cli_status cli_output_open_in_bulk(const char *path, cli_output *out) {
    spx_fs_info old;
    bool exists = !is_standard(path) && spx_fs_stat(path, &old);
    *out = (cli_output){
        .lock = -1, .is_direct = is_standard(path) || (exists && !old.is_file), .is_in_bulk = true};
    /* Through a link, it is the file that is replaced. */
    bool is_link = exists && !out->is_direct && spx_fs_real_path(path, out->path, sizeof out->path);
    if (!is_link && snprintf(out->path, sizeof out->path, "%s", path) >= SPX_PATH_BYTES) {
        errno = ENAMETOOLONG;
    } else if (out->is_direct) {
        out->file = is_standard(path) ? stdout : spx_fs_open_stream(path, SPX_FS_DEVICE);
    } else {
        out->file = open_temporary(out->path, exists ? &old : NULL);
    }
    return out->file ? CLI_OK : fail_to_write(path);
}

cli_status cli_output_open(const char *path, cli_output *out) {
    CLI_TRY(cli_output_open_in_bulk(path, out));
    out->is_in_bulk = false;
    if (!out->is_direct) {
        /* A duplicate outlasts the file's closing, until the rename. */
        out->lock = spx_fs_duplicate(spx_fs_descriptor_of(out->file));
        if (out->lock >= 0 && spx_fs_lock(out->lock, SPX_LOCK_EXCLUSIVE)) {
            drop_orphans();
        }
    }
    return CLI_OK;
}

static cli_status fail_to_output(const cli_output *output) {
    if (output->file == stdout) {
        cli_flush();
    }
    return fail_to_write(output->path);
}

cli_status cli_output_write(cli_output *output, const void *data, size_t size) {
    output->size_bytes += size;
    return !size || fwrite(data, 1, size, output->file) == size ? CLI_OK : fail_to_output(output);
}

bool cli_output_rewind(cli_output *output) {
    if (output->size_bytes && (output->is_direct || fseek(output->file, 0, SEEK_SET) != 0 ||
                               !spx_fs_empty(spx_fs_descriptor_of(output->file)))) {
        return false;
    }
    output->size_bytes = 0;
    return true;
}

static bool sync_output(const cli_output *output) {
    int file = spx_fs_descriptor_of(output->file);
    return output->is_direct || (output->is_in_bulk ? spx_fs_add_to_sync(file) : spx_fs_sync(file));
}

cli_status cli_output_close(cli_output *output, cli_status status) {
    if (!status && (fflush(output->file) != 0 || !sync_output(output))) {
        status = fail_to_output(output);
    }
    if (output->file != stdout && fclose(output->file) != 0 && !status) {
        status = fail_to_write(output->path);
    }
    if (!status && !output->is_direct && !spx_fs_rename(temporary, output->path)) {
        status = fail_to_write(output->path);
    }
    if (status && !output->is_direct) {
        spx_fs_remove(temporary);
    }
    spx_remove_at_exit(NULL);
    spx_fs_close(output->lock);
    return status;
}

cli_status cli_write_file(const char *path, const void *data, size_t size) {
    cli_output output;
    CLI_TRY(cli_output_open(path, &output));
    return cli_output_close(&output, cli_output_write(&output, data, size));
}

cli_status cli_make_folder(const char *path) {
    char *part = cli_format("%s", path);
    return spx_fs_make_folders(part, SPX_FOLDER_PLAIN) ? CLI_OK : fail_to_write(part);
}

const char *cli_extension(const char *path) {
    const char *dot = strrchr(spx_path_name(path), '.');
    char *extension = cli_format("%s", dot ? dot + 1 : "");
    for (char *c = extension; *c; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    return extension;
}
