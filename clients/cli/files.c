#include "files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/hash.h"
#include "terminal.h"

enum { CHUNK_BYTES = 1 << 16 };

/* A temporary file's name ends in hex digits: these many for its output's name, and as many random.
 */
enum { HALF_DIGITS = 8 };

/* The open output's temporary file, for whatever ends the run to remove. */
static char temporary[PATH_MAX + 64];
static volatile sig_atomic_t has_temporary;

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *cli_input_name(const char *path) {
    return is_standard(path) ? "standard input" : path;
}

static cli_status fail_to_read(const char *path) {
    return CLI_FAIL(REFUSED, "%s cannot be read: %s.", cli_input_name(path), strerror(errno));
}

static cli_status fail_to_write(const char *path) {
    return CLI_FAIL(FAILED, "%s cannot be written: %s.",
                    is_standard(path) ? "Standard output" : path, strerror(errno));
}

static cli_status spool(const char *path, FILE *from, FILE **out) {
    char chunk[CHUNK_BYTES];
    FILE *copy = tmpfile();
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
    struct stat about;
    FILE *file = fopen(path, "rb");
    if (!file) {
        return fail_to_read(path);
    }
    if (fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode)) {
        *out = file;
        return CLI_OK;
    }
    cli_status status = spool(path, file, out);
    fclose(file);
    return status;
}

cli_status cli_read_file(const char *path, size_t most_bytes, spx_buffer *out) {
    FILE *file = is_standard(path) ? stdin : fopen(path, "rb");
    if (!file) {
        return fail_to_read(path);
    }
    char chunk[CHUNK_BYTES];
    for (size_t size; out->size <= most_bytes && (size = fread(chunk, 1, sizeof chunk, file));) {
        spx_buffer_add(out, chunk, size);
        cli_need(!out->failed);
    }
    cli_status status = ferror(file) ? fail_to_read(path) : CLI_OK;
    if (file != stdin) {
        fclose(file);
    }
    return !status && out->size > most_bytes
               ? CLI_FAIL(REFUSED, "%s is over the limit of %zu MiB. Is it the right file?",
                          cli_input_name(path), most_bytes >> 20)
               : status;
}

static void drop_temporary(void) {
    if (has_temporary) {
        unlink(temporary);
    }
    has_temporary = false;
}

static void on_signal(int number) {
    drop_temporary();
    signal(number, SIG_DFL);
    raise(number);
}

static void guard_temporaries(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    static bool is_guarded;
    if (is_guarded) {
        return;
    }
    is_guarded = true;
    atexit(drop_temporary);
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like any other */
    for (size_t i = 0; i < SPX_COUNT(endings); i++) {
        if (signal(endings[i], on_signal) == SIG_IGN) { /* as under nohup */
            signal(endings[i], SIG_IGN);
        }
    }
}

static const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* `old` is the file that it will replace, whose permissions it takes; or NULL. */
static FILE *open_temporary(const char *path, const struct stat *old) {
    const char *name = name_of(path);
    guard_temporaries();
    snprintf(temporary, sizeof temporary, "%.*s" CLI_TEMPORARY_PREFIX "%.*s%.*s",
             (int)(name - path), path, HALF_DIGITS, spx_hash_hex(spx_hash_text(0, name)).text,
             HALF_DIGITS, spx_hash_hex(cli_random()).text);
    has_temporary = true;
    FILE *file = fopen(temporary, "wbx");
    if (file && old) {
        fchmod(fileno(file), old->st_mode & 0777);
    }
    has_temporary = file != NULL;
    return file;
}

/* Removes the same output's other temporary files, unless a running writer has locked them. */
static void drop_orphans(void) {
    const char *ours = name_of(temporary);
    size_t length = strlen(ours);
    DIR *listing = opendir(cli_format("%.*s.", (int)(ours - temporary), temporary));
    if (!listing) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strlen(name) != length || strncmp(name, ours, length - HALF_DIGITS) != 0 ||
            strcmp(name, ours) == 0) {
            continue;
        }
        int file = openat(dirfd(listing), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (file >= 0) {
            if (flock(file, LOCK_SH | LOCK_NB) == 0) {
                unlinkat(dirfd(listing), name, 0);
            }
            close(file);
        }
    }
    closedir(listing);
}

cli_status cli_output_open_in_bulk(const char *path, cli_output *out) {
    struct stat old;
    bool exists = !is_standard(path) && stat(path, &old) == 0;
    *out = (cli_output){.lock = -1,
                        .is_direct = is_standard(path) || (exists && !S_ISREG(old.st_mode)),
                        .skips_sync = true};
    /* Through a link, it is the file that is replaced. */
    bool is_link = exists && !out->is_direct && realpath(path, out->path);
    if (!is_link && snprintf(out->path, sizeof out->path, "%s", path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
    } else if (out->is_direct) {
        out->file = is_standard(path) ? stdout : fopen(path, "wb");
    } else {
        out->file = open_temporary(out->path, exists ? &old : NULL);
    }
    return out->file ? CLI_OK : fail_to_write(path);
}

cli_status cli_output_open(const char *path, cli_output *out) {
    CLI_TRY(cli_output_open_in_bulk(path, out));
    out->skips_sync = false;
    if (!out->is_direct) {
        out->lock = dup(fileno(out->file)); /* it outlasts the file's closing, until the rename */
        if (out->lock >= 0 && flock(out->lock, LOCK_EX) == 0) {
            drop_orphans();
        }
    }
    return CLI_OK;
}

cli_status cli_output_write(cli_output *output, const void *data, size_t size) {
    output->size_bytes += size;
    if (!size || fwrite(data, 1, size, output->file) == size) {
        return CLI_OK;
    }
    if (output->file == stdout) {
        cli_flush();
    }
    return fail_to_write(output->path);
}

bool cli_output_rewind(cli_output *output) {
    if (output->size_bytes && (output->is_direct || fseek(output->file, 0, SEEK_SET) != 0 ||
                               ftruncate(fileno(output->file), 0) != 0)) {
        return false;
    }
    output->size_bytes = 0;
    return true;
}

cli_status cli_output_close(cli_output *output, cli_status status) {
    bool must_sync = !output->is_direct && !output->skips_sync;
    if (!status && (fflush(output->file) != 0 || (must_sync && fsync(fileno(output->file)) != 0))) {
        status = fail_to_write(output->path);
    }
    if (output->file != stdout && fclose(output->file) != 0 && !status) {
        status = fail_to_write(output->path);
    }
    if (!status && !output->is_direct && rename(temporary, output->path) != 0) {
        status = fail_to_write(output->path);
    }
    drop_temporary();
    if (output->lock >= 0) {
        close(output->lock);
    }
    return status;
}

cli_status cli_write_file(const char *path, const void *data, size_t size) {
    cli_output output;
    CLI_TRY(cli_output_open(path, &output));
    return cli_output_close(&output, cli_output_write(&output, data, size));
}

cli_status cli_make_folder(const char *path) {
    char part[PATH_MAX];
    size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++) {
        if (end == length || path[end] == '/') {
            snprintf(part, sizeof part, "%.*s", (int)end, path);
            if (mkdir(part, 0777) != 0 && errno != EEXIST) {
                return fail_to_write(part);
            }
        }
    }
    return CLI_OK;
}

const char *cli_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    char *extension = cli_format("%s", dot && !strchr(dot, '/') ? dot + 1 : "");
    for (char *c = extension; *c; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    return extension;
}
