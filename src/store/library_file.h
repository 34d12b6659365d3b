/* library.db: the biomes that were PUT over HTTP. */
#ifndef SPX_STORE_LIBRARY_FILE_H
#define SPX_STORE_LIBRARY_FILE_H

#include "store/db.h"

spx_err spx_library_file_open(const char *path, spx_db **out, spx_problem *problem);

typedef spx_err (*spx_biome_row_visitor)(void *user, const char *name, const char *json);
spx_err spx_library_file_visit(spx_db *db, spx_biome_row_visitor visit, void *user,
                               spx_problem *problem);

/* Durable on return. NULL `json` deletes. */
spx_err spx_library_file_put(spx_db *db, const char *name, const char *json, spx_problem *problem);

#endif
