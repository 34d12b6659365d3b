/* A request's body as it arrives: in memory up to SPX_MAX_JSON_BYTES, and past that in a spool.
 * Private to this folder.
 *
 * A body is charged to the budget as it arrives, so a promise that is not kept costs others
 * nothing. One of up to SPX_SMALL_BODY_BYTES is not charged at all. */
#ifndef SPX_HTTP_BODY_H
#define SPX_HTTP_BODY_H

#include "server/http/spool.h"

/* What all bodies of one server share. */
typedef struct spx_body_store {
    uv_loop_t *loop;
    const char *spool_folder;
    size_t free_bytes; /* what is left of the memory budget */
} spx_body_store;

typedef struct spx_body_def {
    spx_body_store *store;
    void (*on_progress)(void *user); /* the answer of a function below may have changed */
    void *user;
} spx_body_def;

typedef struct spx_body {
    spx_body_def def;
    size_t max_bytes; /* the owner sets it once the head has arrived */

    size_t size;
    size_t expected_bytes; /* 0 if unknown */
    size_t charged_bytes;  /* against the budget */
    spx_buffer memory;
    spx_spool *spool;
} spx_body;

/* An empty one, which may not grow until `max_bytes` is set. */
spx_body spx_body_of(spx_body_def def);

/* For a body whose size is known: refuses it before it is sent, if it would not fit as things are.
 */
spx_err spx_body_expect(spx_body *body, uint64_t size, spx_problem *problem);
spx_err spx_body_add(spx_body *body, const void *data, size_t size, spx_problem *problem);

/* Whether the disk is behind, so that no more should be read for now. */
bool spx_body_is_full(const spx_body *body);

/* Reports a failure of the disk. */
spx_err spx_body_status(const spx_body *body, spx_problem *problem);

/* No more will be added. From then on, spx_body_content is NULL only while the disk is behind. */
void spx_body_finish(spx_body *body);
const uint8_t *spx_body_content(const spx_body *body);

/* Leaves it empty. */
void spx_body_free(spx_body *body);

#endif
