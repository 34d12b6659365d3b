/* library.db, and the biomes in it that were PUT over HTTP. It also has server/store/versions.h,
 * server/store/replies.h and server/store/retry_intents.h. */
#ifndef SPX_STORE_LIBRARY_FILE_H
#define SPX_STORE_LIBRARY_FILE_H

#include "server/store/db.h"

/* The first makes it if need be. The second is for a process that only reads. */
spx_err spx_library_file_open(const char *path, spx_db **out, spx_problem *problem);
spx_err spx_library_file_read(const char *path, spx_db **out, spx_problem *problem);

typedef spx_err (*spx_biome_row_visitor)(void *user, const char *name, const char *json);
spx_err spx_library_file_visit(spx_db *db, spx_biome_row_visitor visit, void *user,
                               spx_problem *problem);

/* NULL `json` deletes. */
spx_err spx_library_file_put(spx_db *db, const char *name, const char *json, spx_problem *problem);

#endif
