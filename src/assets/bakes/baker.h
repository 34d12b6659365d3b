/* Writing a scene as the files of proto/bake.md, a region at a time, so that memory does not grow
 * with the scene. The bytes depend only on what the provider gives.
 *
 * Start the index from the provider's scene, write the head, and then write any regions. The caller
 * stores the index's text last. */
#ifndef SPX_BAKES_BAKER_H
#define SPX_BAKES_BAKER_H

#include "assets/bakes/index.h"
#include "assets/bakes/provider.h"

/* Where a bake's files go. Each is named by the hash of its bytes and an ending such as ".bin". */
typedef struct spx_bake_store {
    void *user;
    bool (*has)(void *user, const char *hash, const char *ending);
    spx_err (*put)(void *user, const void *data, size_t size, const char *ending, spx_hex *out_hash,
                   spx_problem *problem);
} spx_bake_store;

typedef struct spx_baker {
    spx_bake_provider provider;
    spx_bake_store store;
    spx_bake_index *index;
    double ground_px_per_m; /* 0 leaves regions' ground out */
    spx_problem *problem;
} spx_baker;

/* Stores what is of the whole scene: its document, models, wind and overview. A bake of part of it
 * also records its source, for combining. */
spx_err spx_baker_write_head(const spx_baker *baker, bool is_partial);

/* Stores one of the index's regions, and covers it. */
spx_err spx_baker_write_region(const spx_baker *baker, int32_t x, int32_t z);

#endif
