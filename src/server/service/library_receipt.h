/* The Idempotency-Key of a request that makes or deletes a whole scene, biome or model. It is kept
 * in the library database, so that it outlives that thing. Invariant: after any crash, a retry
 * finds the reply if and only if the act was done. Everything here waits. */
#ifndef SPX_SERVICE_LIBRARY_RECEIPT_H
#define SPX_SERVICE_LIBRARY_RECEIPT_H

#include "core/base/hash.h"
#include "server/service/library_db.h"

typedef struct spx_receipt {
    const char *scene; /* or NULL */
    const char *key;
    spx_digest request;
    double time_s;
    spx_buffer *reply; /* written before the act; it may be empty */
} spx_receipt;

/* Writes the reply that the key has had. If there is none it holds the key, until it is dropped. */
spx_err spx_receipt_hold(spx_library_db *library_db, const spx_receipt *receipt,
                         spx_problem *problem);
void spx_receipt_drop(spx_library_db *library_db, const spx_receipt *receipt);

/* The rest take NULL for a request with no key. */

/* For a biome or a model: commits the receipt with the locked library database's transaction. */
spx_err spx_receipt_commit(spx_library_db *library_db, const spx_receipt *receipt,
                           spx_problem *problem);

/* Around the making of a scene that is not there, or the deleting of one that is, by a thread that
 * has its name to itself. If the first fails, do not go on. A request that found nothing to do
 * needs only the second, and need not have the name. */
spx_err spx_receipt_intend(spx_library_db *library_db, const char *scene,
                           const spx_receipt *receipt, spx_problem *problem);
void spx_receipt_conclude(spx_library_db *library_db, const spx_receipt *receipt, bool was_done);

#endif
