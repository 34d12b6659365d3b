/* The source files that a scene has lately given or taken, each as its inventory. */
#ifndef SPX_STORE_SOURCE_FILES_H
#define SPX_STORE_SOURCE_FILES_H

#include "server/store/db.h"

typedef struct spx_source_file_row {
    uint64_t revision;    /* of the scene when it was equal to the file */
    const char *importer; /* NULL for an export */
    const spx_bytes *items;
    bool is_first; /* there has been none before it */
} spx_source_file_row;

/* Does nothing if it is the latest already. Forgets the oldest past a budget. */
spx_err spx_source_files_add(spx_db *db, const spx_source_file_row *row, spx_problem *problem);

/* Oldest first. The visitor may retain `items`. */
spx_err spx_source_files_visit(spx_db *db,
                               void (*visit)(void *user, const spx_source_file_row *row),
                               void *user, spx_problem *problem);

#endif
