/* A scene is made or deleted by a rename, which no commit can include. So the request's reply is
 * first written to library.db as an intent, which is settled afterwards, at the latest before the
 * scene is next made or deleted. Until then, whether the scene is there tells if the act was done.
 */
#ifndef SPX_STORE_RETRY_INTENTS_H
#define SPX_STORE_RETRY_INTENTS_H

#include "core/base/hash.h"
#include "core/base/text.h"
#include "server/store/db.h"

#define SPX_INTENTS_SCHEMA                                                                     \
    "CREATE TABLE intents (scene TEXT PRIMARY KEY, makes INTEGER NOT NULL, key TEXT NOT NULL," \
    " request NOT NULL, time REAL NOT NULL, json TEXT NOT NULL);"

typedef struct spx_intent {
    const char *scene;
    bool makes; /* or deletes */

    /* As in server/store/replies.h. */
    const char *key;
    spx_digest request;
    double time_s;
    const char *json;
} spx_intent;

/* The scene has none yet. */
spx_err spx_intents_add(spx_db *db, const spx_intent *intent, spx_problem *problem);

/* Whether the scene has one: with this key, or with NULL any. */
bool spx_intents_has(spx_db *db, const char *scene, const char *key, spx_problem *problem);

/* The scene that has one with this key; empty if none has. */
spx_name spx_intents_scene(spx_db *db, const char *key, spx_problem *problem);

/* Deletes the scene's intent, and keeps it as a reply if its act was done. */
spx_err spx_intents_settle(spx_db *db, const char *scene, bool is_there, spx_problem *problem);

#endif
