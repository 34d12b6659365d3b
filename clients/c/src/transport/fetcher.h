/* Keeps the caller's scene and bins current. It asks for one thing at a time, and takes the scene,
 * the manifest and a bundle in turn, so that a moving camera or a busy editor starves none.
 * Invariant: a step leaves the view only as it is posted, so a broken line loses nothing. */
#ifndef SPX_CLIENT_FETCHER_H
#define SPX_CLIENT_FETCHER_H

#include "transport/line.h"

typedef enum spx_fetch { SPX_FETCH_SCENE, SPX_FETCH_MANIFEST, SPX_FETCH_BUNDLE } spx_fetch;

/* Zeroed, with a view, is ready. */
typedef struct spx_fetcher {
    spx_view_t *view;
    spx_transfer transfer;
    spx_fetch turn;
    bool is_scene_stale, is_manifest_stale; /* the stream sets these */
    bool has_manifest;                      /* the server did not refuse the last camera */
    uint64_t aim;                           /* the last that was asked about */
    uint32_t bundle_count;
    double asked_s[SPX_FETCH_BUNDLE];
} spx_fetcher;

/* Drops what is under way, and takes everything as stale. */
void spx_fetcher_restart(spx_fetcher *fetcher, spx_line *line);

void spx_fetcher_step(spx_fetcher *fetcher, spx_line *line);

#endif
