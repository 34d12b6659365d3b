/* The replies that requests with an Idempotency-Key were given in the last day. A scene's file has
 * those of its edits, its wind file those of its wind, and the library's those that made or deleted
 * a scene, a biome or a model. */
#ifndef SPX_STORE_REPLIES_H
#define SPX_STORE_REPLIES_H

#include "core/base/hash.h"
#include "server/store/db.h"

#define SPX_REPLIES_SCHEMA                                                              \
    "CREATE TABLE replies (key TEXT PRIMARY KEY, request NOT NULL, time REAL NOT NULL," \
    " json TEXT NOT NULL) WITHOUT ROWID;"                                               \
    "CREATE INDEX replies_by_time ON replies (time);"

/* Adds nothing to `out` if the key is new, and fails if it was another request's. */
spx_err spx_replies_find(spx_db *db, const char *key, spx_digest request, double now_s,
                         spx_buffer *out, spx_problem *problem);

/* Also forgets those that are too old. */
spx_err spx_replies_keep(spx_db *db, const char *key, spx_digest request, double now_s,
                         const char *json, spx_problem *problem);

#endif
