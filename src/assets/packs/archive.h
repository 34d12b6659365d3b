/* The container of a pack, as proto/pack.md lays it out: named, compressed files under one
 * checksum. */
#ifndef SPX_PACKS_ARCHIVE_H
#define SPX_PACKS_ARCHIVE_H

#include "core/base/buffer.h"

#define SPX_ARCHIVE_MAGIC "\x89SPX\r\n\x1a\n"
enum {
    SPX_ARCHIVE_VERSION = 1,

    /* Offsets in the header. The checksum is of all that follows it. */
    SPX_ARCHIVE_VERSION_AT = 8,
    SPX_ARCHIVE_SIZE_AT = 16,
    SPX_ARCHIVE_CHECKSUM_AT = 24,
    SPX_ARCHIVE_COUNT_AT = 32,
    SPX_ARCHIVE_HEADER_BYTES = 40,

    /* An entry is a name, and then the offset and size of a Zstandard frame. */
    SPX_ARCHIVE_NAME_BYTES = 160,
    SPX_ARCHIVE_ENTRY_BYTES = SPX_ARCHIVE_NAME_BYTES + 16,
};

/* It borrows its bytes. */
typedef struct spx_archive {
    const uint8_t *data;
    size_t count;
} spx_archive;

/* Checks the header, the checksum and every entry. */
spx_err spx_archive_open(const void *data, size_t size, spx_archive *out, spx_problem *problem);

/* In place of the buffer's content. Fails with SPX_ERR_NOT_FOUND if it has no such file. */
spx_err spx_archive_read(const spx_archive *archive, const char *name, spx_buffer *out,
                         spx_problem *problem);

/* Fails with SPX_ERR_DAMAGED, saying how. */
spx_err spx_archive_refuse(const char *cause, spx_problem *problem);

typedef struct spx_archive_file {
    char name[SPX_ARCHIVE_NAME_BYTES];
    const spx_bytes *content;
} spx_archive_file;

/* Into an empty buffer. It sorts the files, whose names differ. Equal ones are stored once. */
spx_err spx_archive_write(spx_archive_file *files, size_t count, spx_buffer *out,
                          spx_problem *problem);

#endif
